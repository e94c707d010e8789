import { afterAll, beforeAll, expect, test } from "vitest";
import { encodeItemRecord } from "../../../schemas/item-record.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { readTopic, startPipeline, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, sendSnapshot } from "../../support/records.ts";
import { rss } from "../../support/web.ts";

let pipeline;

const send = (...records) =>
  pipeline.bus.send(
    "items",
    records.map((record) => encodeItemRecord(pipeline.bus.codec, record)),
  );

async function tail(...args) {
  const { code, stdout, stderr } = await runCli(["tail", ...args, "--no-follow", "--json"], pipeline.env);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
const keys = async (...args) => (await tail("items", ...args)).map(({ key }) => key);

beforeAll(async () => {
  pipeline = await startPipeline({ services: ["api", "sink", "matcher"] });
  await pipeline.api("POST", "/api/v1/rules", { name: "Floods", query: "flood" });
  const [first, second] = [await insertSource(pipeline.db), await insertSource(pipeline.db)];
  await sendSnapshot(pipeline.bus, first, rss([]));
  await send(itemRecord(first, "old", { title: "Quiet", details: { text: "A flood, in paragraph five" } }));
  await send(...Array.from({ length: 30 }, (_, index) => itemRecord(first, `n${index}`)));
  await until(async () => (await readTopic(pipeline.bus, "alerts")).length);
  await send(itemRecord(second, "new", { title: "Red \u001b[31malert" }), itemRecord(second, "new", null));
});
afterAll(() => pipeline.stop());

test("every topic decodes", async () => {
  const [snapshots, changes, sources, alerts] = await Promise.all(
    ["snapshots", "freshet.changes", "sources", "alerts"].map((topic) => tail(topic, "--from-beginning")),
  );
  expect(snapshots).toMatchObject([{ key: "1", value: { status: 200, body: btoa(rss([])) } }]);
  expect(changes[0]).toMatchObject({ offset: 0, value: { change: "created", item: { title: "Quiet" } } });
  expect(sources.map(({ value }) => value.id).sort()).toEqual([1, 2]);
  expect(alerts).toMatchObject([{ value: { matches: [{ name: "Floods" }] } }]);
});

test("it begins with the last records or at an offset or a time, and filters by source or query", async () => {
  const [last, atOffset, since, bySource, byQuery] = await Promise.all([
    keys("-n", "3"),
    keys("--offset", "1:29", "--limit", "1"),
    keys("--since", "2999-01-01"),
    keys("--since", "1h", "--source", "2"),
    keys("--query", "flood"),
  ]);
  expect(last).toEqual(["1:n29", "2:new", "2:new"]);
  expect(atOffset).toEqual(["1:n28"]);
  expect(since).toEqual([]);
  expect(bySource).toEqual(["2:new", "2:new"]);
  expect(byQuery).toEqual(["1:old"]);
});

test("it follows as a table, shows a bad record, and ends quietly on a closed pipe", async () => {
  const { child, output, exited } = spawnCli(["tail", "items", "--source", "2"], pipeline.env);
  try {
    await expect.poll(() => output.stdout).toMatch(/article +Red {2}\[31malert\n.*withdrawn +new\n/);
    await pipeline.bus.send("items", [{ key: "2:bad", value: Buffer.from("{}") }]);
    await expect.poll(() => output.stdout).toMatch(/0:2 +2 +unreadable +The value is not Avro/);
    child.stdout.destroy();
    await send(itemRecord(2, "unseen"));
    expect(await exited).toMatchObject({ code: 0, stderr: "" });
  } finally {
    child.kill();
  }
});

test("a query is refused on a topic whose records hold no item", async () => {
  const { code, stderr } = await runCli(["tail", "articles", "--query", "flood", "--no-follow"], pipeline.env);
  expect([code, stderr]).toEqual([1, expect.stringContaining("items, changes and alerts")]);
});
