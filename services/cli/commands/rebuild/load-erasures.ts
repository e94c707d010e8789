import type { Queryable } from "../../../../db/database.ts";
import { findMarks } from "../../../../db/erasure/marks.ts";
import { restoreMarks } from "../../../../db/rebuild/erasures.ts";
import type { Erasure, Source } from "../../../../schemas/records.ts";
import type { LogReader } from "./log-reader.ts";

/** Comes before the changes, since a mark is all that tells their items' events from those of an item that is kept. */
export async function loadErasures(tx: Queryable, log: LogReader, sources: Map<number, Source>) {
  const loaded = { seq: 0, itemId: 0 };
  for await (const records of log.batches("erasures")) {
    const logged = new Map<number, Erasure>();
    for (const { value } of records) {
      const mark = await log.decode("erasure", value);
      if (!mark) continue;
      loaded.seq = Math.max(loaded.seq, mark.seq);
      loaded.itemId = Math.max(loaded.itemId, mark.item_id);
      if (sources.has(mark.source_id)) logged.set(mark.item_id, mark);
    }
    const stored = await findMarks(tx, [...logged.keys()]);
    await restoreMarks(
      tx,
      [...logged.values()].filter(({ item_id }) => !stored.has(item_id)),
    );
  }
  return loaded;
}
