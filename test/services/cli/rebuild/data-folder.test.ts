import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readRunning } from "../../../../infra/local/state.ts";
import { runCli, spawnCli } from "../../../support/cli.ts";
import { apiAt, until } from "../../../support/pipeline.ts";
import { dumpDatabase } from "../../../support/programs.ts";
import { rss, startFeedServer } from "../../../support/web.ts";

test("a data folder that has lost its database is rebuilt on its own servers, with a dump or without", {
  timeout: 400_000,
}, async () => {
  const data = mkdtempSync(join(tmpdir(), "freshet-rebuild-"));
  const web = await startFeedServer();
  const url = web.set("/feed.xml", rss([{ id: "a" }, { id: "b" }]));
  let up;
  onTestFinished(async () => {
    await Promise.all([up?.kill("SIGTERM"), web.stop()]);
    rmSync(data, { recursive: true, force: true });
  });
  const freshet = (...args) => runCli([...args, "--data", data]);
  async function itemsOnceUp(...args) {
    up = spawnCli(["up", "--data", data, "--port", "0", ...args]);
    const { httpUrl, apiKey } = await until(() => readRunning(data));
    return until(async () => {
      const items = (await apiAt(httpUrl, apiKey)("GET", "/api/v1/items")).body.data;
      return items.length === 2 && items;
    });
  }

  expect((await freshet("rebuild")).stderr).toMatch(/holds no freshet data/);
  const before = await itemsOnceUp(url);
  await until(async () => (await freshet("rebuild", "--check")).stdout.includes("1 source and 2 items"));
  expect((await freshet("rebuild")).stderr).toMatch(/Stop `freshet up` first/);
  await freshet("rules", "add", "Weirs", "--query", "weir");
  const dump = join(data, "freshet.dump");
  const { database_url } = JSON.parse((await freshet("status", "--json")).stdout);
  await dumpDatabase(database_url, dump);
  await up.kill("SIGTERM");

  rmSync(join(data, "postgres"), { recursive: true });
  expect(await freshet("rebuild")).toMatchObject({ code: 0, stdout: expect.stringMatching(/1 source and 2 items/) });
  expect(await itemsOnceUp()).toEqual(before);
  await up.kill("SIGTERM");

  rmSync(join(data, "postgres"), { recursive: true });
  expect(await freshet("rebuild", "--backup", dump)).toMatchObject({ code: 0 });
  expect(await itemsOnceUp()).toEqual(before);
  expect((await freshet("rules", "list")).stdout).toContain("Weirs");
});
