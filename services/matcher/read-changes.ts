import avsc from "avsc";
import type { SeenChange } from "../../db/items/change-order.ts";
import { decodeAnnotations } from "../../schemas/annotations.ts";
import { avroType, type Codec, HEADER_BYTES, schemaIdOf } from "../../schemas/codec.ts";
import type { Change } from "../../schemas/records.ts";
import type { IncomingRecord } from "../../schemas/topics.ts";

/** `live` is the whole change, unless it is backlog or replay. */
export type ReadChange = SeenChange & { live: Change | null };

const { fields } = avroType("change") as avsc.types.RecordType;
const opening = avsc.Type.forSchema({
  type: "record",
  name: "Opening",
  fields: fields
    .slice(0, fields.findIndex(({ name }) => name === "revision") + 1)
    .map(({ name, type }) => ({ name, type })),
} as avsc.Schema);

/** The fields before the item, if the value was written with today's schema. */
function openingOf(
  value: Buffer,
  codec: Codec,
): Pick<Change, "seq" | "origin" | "item_id" | "external_id" | "revision"> | undefined {
  return schemaIdOf(value) === codec.ids.change ? opening.decode(value, HEADER_BYTES).value : undefined;
}

/** A first fetch is all backlog, which no rule looks at, so its text is never decoded. */
export async function readChanges(
  records: Pick<IncomingRecord, "value" | "partition" | "offset" | "headers">[],
  codec: Codec,
): Promise<ReadChange[]> {
  const changes: ReadChange[] = [];
  for (const { value, partition, offset, headers } of records) {
    // A record without a value only tells compaction to drop its key.
    if (!value) continue;
    const { seq, origin, item_id, external_id, revision } =
      openingOf(value, codec) ?? (await codec.decode("change", value));
    changes.push({
      partition,
      offset,
      seq,
      item_id,
      external_id,
      revision,
      live:
        origin === "live"
          ? Object.assign(await codec.decode("change", value), await decodeAnnotations(codec, headers))
          : null,
    });
  }
  return changes;
}
