import type { Queryable } from "../../db/database.ts";
import { messageOf, sortError } from "../../infra/runtime/errors.ts";
import type { Codec } from "../../schemas/codec.ts";
import { type DecodedItemRecord, decodeItemRecord, type ItemRecord } from "../../schemas/item-record.ts";
import type { IncomingRecord } from "../../schemas/topics.ts";
import type { Rejection } from "../stage.ts";

async function isExternal(db: Queryable, sourceId: number): Promise<boolean> {
  return (await db.query("SELECT FROM sources WHERE id = $1 AND type = 'external'", [sourceId])).length > 0;
}

/** An outside producer's record has no stamp, so it takes the broker's append time. */
function stamped(record: DecodedItemRecord, observedAt: number): ItemRecord {
  return {
    ...record,
    provenance: {
      observed_at: observedAt,
      replay: 0,
      origin: "live",
      snapshot: null,
      ends_diff: false,
      condition: "always",
    },
  };
}

/** Decodes one partition's records, and sets aside those that cannot be stored. */
export async function admit(
  db: Queryable,
  codec: Codec,
  records: IncomingRecord[],
): Promise<{ admitted: ItemRecord[]; rejected: Rejection[] }> {
  const admitted: ItemRecord[] = [];
  const rejected: Rejection[] = [];
  const external = new Map<number, boolean>();
  for (const record of records) {
    try {
      const decoded = await decodeItemRecord(codec, record);
      const { provenance, sourceId } = decoded;
      if (provenance) {
        admitted.push({ ...decoded, provenance });
        continue;
      }
      if (!external.has(sourceId)) external.set(sourceId, await isExternal(db, sourceId));
      if (!external.get(sourceId)) throw new Error(`Source ${sourceId} is not a source of type external`);
      admitted.push(stamped(decoded, record.timestamp * 1000));
    } catch (error) {
      if (sortError(error) !== "dead-letter") throw error;
      rejected.push({ record, error: messageOf(error) });
    }
  }
  return { admitted, rejected };
}
