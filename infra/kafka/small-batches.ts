import { payloadBytes } from "../../schemas/topics.ts";
import type { Fetched } from "./fetch.ts";

/** Below this, a batch costs mostly its round trips. Above it, partitions gain more from being handled side by side. */
const SMALL_BYTES = 128 * 1024;

const bytesOf = ({ records }: Fetched) =>
  records.reduce((bytes, record) => bytes + (record.key?.length ?? 0) + payloadBytes(record), 0);

/** Groups partitions' batches, so that the small ones of one fetch are handled as one. */
export function joinSmallBatches(batches: Fetched[]): Fetched[][] {
  const small: Fetched[] = [];
  const large: Fetched[][] = [];
  for (const batch of batches) {
    if (bytesOf(batch) < SMALL_BYTES) small.push(batch);
    else large.push([batch]);
  }
  return small.length > 0 ? [small, ...large] : large;
}
