import { deepEqual } from "node:assert/strict";
import { lastChangeNumber } from "../../../db/items/counters.ts";
import { encodeItemRecord } from "../../../schemas/item-record.ts";
import { payloadBytes } from "../../../schemas/topics.ts";
import { until } from "../../support/pipeline.ts";
import { itemRecord } from "../../support/records.ts";
import { sampleEntries } from "../matching/entries.ts";
import { rowIsLocked } from "./locks.ts";
import type { Workload } from "./race.ts";

/** For each copy, which makes nearly three fetches. */
const PARTITION_BYTES = 5_400_000;
const ITEMS_A_SOURCE = 50;

export const sinks: Workload = {
  stage: "sink",
  roundTripMs: 1000,
  gate: "sources",
  locks: { commit: rowIsLocked("change_counter"), relay: rowIsLocked("relay") },
  async prepare({ db, bus }, { partitions, copies, feeds, scale }) {
    const entries = sampleEntries(feeds);
    const recordAt = (place: number, partition: number) => {
      const { item, details } = entries[(place * 7) % entries.length];
      const source_id = 1 + partition + partitions * Math.floor(place / ITEMS_A_SOURCE);
      const fields = { ...item, details, source_id, external_id: String(place) };
      return encodeItemRecord(bus.codec, itemRecord(source_id, String(place), fields));
    };
    const records: any[] = [];
    let places = 0;
    for (let bytes = 0; bytes < PARTITION_BYTES * copies * scale; places++) {
      for (let partition = 0; partition < partitions; partition++) records.push(recordAt(places, partition));
      bytes += payloadBytes(records.at(-1));
    }
    await db.query("INSERT INTO sources (tenant_id, state) SELECT 'default', 'paused' FROM generate_series(1, $1)", [
      partitions * Math.ceil(places / ITEMS_A_SOURCE),
    ]);
    const total = records.length;
    return {
      openers: records.slice(0, partitions),
      records: records.slice(partitions),
      total,
      done: () => lastChangeNumber(db),
      async check() {
        await until(async () => (await db.query("SELECT FROM relay WHERE published_seq = $1", [total])).length, {
          timeoutMs: 120_000,
        });
        const [stored] = await db.query(
          `SELECT (SELECT count(*) FROM items) AS items, (SELECT count(*) FROM revisions) AS revisions,
                  (SELECT sum(live_items)::bigint FROM source_progress) AS progress`,
        );
        const published = (await bus.admin.ranges("changes")).reduce((sum, { to }) => sum + to, 0);
        deepEqual({ ...stored, published }, { items: total, revisions: total, progress: total, published: total });
      },
    };
  },
};
