import { afterAll, beforeAll, expect, test } from "vitest";
import { startPipeline } from "../../support/pipeline.ts";
import { insertSource, sendSnapshot } from "../../support/records.ts";
import { rss } from "../../support/web.ts";
import { jsonFeed } from "../domain/feed/documents.ts";

let pipeline;
beforeAll(async () => {
  pipeline = await startPipeline({ services: ["normalizer", "sink"] });
});
afterAll(() => pipeline.stop());

/** Sends the documents as polls of a new source, and gives its rows once there are `count` of them. */
async function stored(count, ...documents) {
  const source = await insertSource(pipeline.db);
  for (const document of documents) await sendSnapshot(pipeline.bus, source, document);
  const rows = () => pipeline.db.query("SELECT * FROM items WHERE source_id = $1 ORDER BY external_id", [source]);
  await expect.poll(rows).toHaveLength(count);
  return rows();
}

test.each([
  ["XML", rss([{ id: "a\0", title: "Silt\0 survey", description: "&#0;&#xD800;".repeat(600) }, { id: "b" }])],
  [
    "JSON",
    jsonFeed([{ id: "a\0", title: "Silt\0 survey", content_text: "\0\ud800", tags: ["\0\udc00"] }, { id: "b" }]),
  ],
])("a NUL and half a character in %s do not stop the sink", async (_, document) => {
  expect(await stored(2, document)).toMatchObject([{ external_id: "a", title: "Silt survey" }, { external_id: "b" }]);
});

test("an article of 400,000 Han characters is stored, and so is the item after it", async () => {
  const word = (i) => String.fromCharCode(0x4e00 + (i % 20_000), 0x4e00 + ((i * 7919) % 19_997));
  const description = Array.from({ length: 200_000 }, (_, i) => word(i)).join(" ");
  const [long, short] = await stored(2, rss([{ id: "a", description }, { id: "b" }]));
  expect([long.summary, short.title]).toEqual([description.slice(0, 500), "Item b"]);
});

test("an undated item keeps one revision and no date, even when its bytes change", async () => {
  const notice = { id: "n1", title: "Ferry notice" };
  const spaced = { ...notice, title: " Ferry  notice " };
  const [first] = await stored(2, rss([notice]), rss([spaced]), rss([notice, { id: "n2" }]));
  expect(first).toMatchObject({ revision: 1, published_at: null });
});
