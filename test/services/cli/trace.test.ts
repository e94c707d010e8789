import { expect, onTestFinished, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { startPipeline, until } from "../../support/pipeline.ts";
import { rss, startFeedServer, startReceiver } from "../../support/web.ts";

test("a trace follows an item from its poll to each delivery, and shows where it waits", async () => {
  const pipeline = await startPipeline({ services: ["api", "fetcher", "normalizer", "sink", "notifier"] });
  const [web, receiver] = await Promise.all([startFeedServer(), startReceiver()]);
  onTestFinished(async () => void (await Promise.all([pipeline.stop(), web.stop(), receiver.stop()])));
  const { api, db, env, sandbox } = pipeline;
  await api("POST", "/api/v1/channels", { type: "webhook", name: "Desk", url: receiver.url });
  const { body: night } = await api("POST", "/api/v1/channels", {
    type: "webhook",
    name: "Night",
    url: `${receiver.url}?night`,
  });
  await api("PATCH", `/api/v1/channels/${night.id}`, { status: "paused" });
  await api("POST", "/api/v1/rules", { name: "Floods", include_keywords: ["flood"] });
  const old = { id: "old", title: "Old flood" };
  await api("POST", "/api/v1/sources", { url: web.set("/feed.xml", rss([old])) });
  const idOf = (name) =>
    until(async () => (await db.query("SELECT id FROM item_heads WHERE external_id = $1", [name]))[0]?.id);
  const stepsOf = async (id) => (await api("GET", `/api/v1/items/${id}/trace`)).body.steps;
  const lastOf = async (id) => (await stepsOf(id)).at(-1);
  const backlog = await idOf("old");
  web.set("/feed.xml", rss([{ id: "new", title: "Flood \u009b31m" }, { id: "calm", title: "Calm" }, old]));
  await api("POST", "/api/v1/sources/1/refresh");
  const [news, calm] = [await idOf("new"), await idOf("calm")];
  await expect.poll(() => lastOf(news)).toMatchObject({ step: "waiting", stage: "matcher", at: null });

  const matcher = await startPipeline({ services: ["matcher"], sandbox });
  onTestFinished(matcher.stop);
  await expect
    .poll(async () => (await stepsOf(news)).map(({ step, detail }) => `${step} ${detail}`))
    .toEqual([
      expect.stringMatching(/^polled HTTP 200, \d+ bytes in \d+ ms\. Snapshot 1:1\.$/),
      expect.stringMatching(/^stored Change \d: created, live\.$/),
      "matched Alert 1: Floods",
      "queued Desk",
      expect.stringMatching(/^sent Desk, attempt 1, \d+ ms: status 20\d$/),
      "queued Night",
      "waiting Night: the channel is not active",
    ]);
  const way = (await stepsOf(news)).slice(0, 5);
  const elapsed = way.map((step) => step.elapsed_ms);
  expect(elapsed).toEqual(way.map(({ at }) => Date.parse(at) - Date.parse(way[0].at)).sort((a, b) => a - b));
  await expect.poll(() => lastOf(calm)).toMatchObject({ step: "no_alert", detail: "No rule matched." });
  expect(await lastOf(backlog)).toMatchObject({
    step: "no_alert",
    detail: expect.stringContaining("before freshet followed"),
  });

  const { stdout } = await runCli(["trace", String(news)], env);
  expect(stdout).toMatch(/^Item \d+ of source 1: Flood .*\n\nRevision 1\n {2}\S+Z +\+0 ms {2}polled +HTTP 200/);
  expect(stdout).not.toContain("\u009b");
  expect(await runCli(["trace", String(news), "--revision", "2"], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no such revision"),
  });
});
