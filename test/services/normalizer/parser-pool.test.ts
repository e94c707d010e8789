import { expect, onTestFinished, test } from "vitest";
import { createCodec } from "../../../schemas/codec.ts";
import { createParserPool, THREAD_OPTIONS } from "../../../services/normalizer/parser-pool.ts";
import { snapshotValue } from "../../support/records.ts";
import { rss } from "../../support/web.ts";

function taskOf(id, items, url = "https://example.com/"): any {
  const snapshot = { ...snapshotValue(id, rss(items)), url };
  return {
    snapshots: [{ snapshot, position: { partition: 0, offset: id } }],
    sources: [{ id, kind: null, mapping: null, stamp: 0, fingerprints: null, storedItems: null, caughtUp: false }],
  };
}

test("a feed that exhausts its thread's memory fails alone", async () => {
  const context: any = { settings: { FRESHET_NORMALIZER_THREADS: 1 }, bus: { codec: createCodec() } };
  const resourceLimits = { maxOldGenerationSizeMb: 48, maxYoungGenerationSizeMb: 8 };
  const pool = createParserPool(context, { ...THREAD_OPTIONS, resourceLimits });
  onTestFinished(pool.destroy);
  await pool.run(taskOf(1, []));

  // Each short link grows to the length of the feed's own address.
  const links = Array.from({ length: 30_000 }, (_, id) => ({ id, link: id }));
  const greedy = pool.run(taskOf(2, links, `https://example.com/${"a".repeat(8000)}/`));
  expect(await Promise.allSettled([greedy, pool.run(taskOf(3, [{ id: "a" }]))])).toMatchObject([
    { reason: { code: "ERR_WORKER_OUT_OF_MEMORY" } },
    { value: { records: { keys: ["3:a"] } } },
  ]);
});
