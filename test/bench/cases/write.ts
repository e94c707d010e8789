import { until } from "../../support/pipeline.ts";
import { insertSource } from "../../support/records.ts";
import { sampleEntries } from "../matching/entries.ts";
import { measure } from "../process-usage.ts";
import { startServed } from "../streams/served.ts";

export const about =
  "Items a second through POST /rest/v1/items, while the sink, the relay and the matcher run beside it";

const BATCH = 1000;
const WRITERS = 2;

const CASES = [
  { name: "new, ignore-duplicates", prefer: "resolution=ignore-duplicates", ids: "a" },
  { name: "new, with the rows returned", prefer: "resolution=ignore-duplicates,return=representation", ids: "b" },
  { name: "all duplicates", prefer: "resolution=ignore-duplicates", ids: "a" },
  { name: "all edits, merge-duplicates", prefer: "resolution=merge-duplicates", ids: "a" },
];

export async function run({ feeds, scale, servers }) {
  const served = await startServed(["api", "sink", "matcher"]);
  const entries = sampleEntries(feeds);
  const batches = Math.ceil(100 * scale);
  try {
    const source_id = await insertSource(served.db, { type: "external" });
    const isPublished = async () =>
      (await served.db.query("SELECT FROM change_counter, relay WHERE last_seq = published_seq")).length > 0;
    const rows: object[] = [];
    for (const { name, prefer, ids } of CASES) {
      const rowAt = (n) => ({ ...entries[n % entries.length].item, source_id, external_id: ids + n, author: name });
      const bodies = Array.from({ length: batches }, (_, batch) =>
        Buffer.from(JSON.stringify(Array.from({ length: BATCH }, (_, n) => rowAt(batch * BATCH + n)))),
      );
      async function write() {
        for (let body = bodies.shift(); body; body = bodies.shift()) {
          await served.request("/rest/v1/items?on_conflict=source_id,external_id", { headers: { prefer }, body });
        }
      }
      const { seconds, usage } = await measure({ freshet: served.pid, ...servers.pids }, () =>
        Promise.all(Array.from({ length: WRITERS }, write)),
      );
      await until(isPublished, { everyMs: 50 });
      const items = batches * BATCH;
      const costs = usage.map(({ name, cpu }) => [`${name} µs/item`, Math.round((cpu * 1e6) / items)]);
      rows.push({ case: name, items, "items/s": Math.round(items / seconds), ...Object.fromEntries(costs) });
    }
    return rows;
  } finally {
    await served.stop();
  }
}
