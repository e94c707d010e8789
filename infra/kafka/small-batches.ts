import type { Fetched } from "./fetch.ts";

/** Below this, a batch costs mostly its round trips. Above it, partitions gain more from being handled side by side. */
const SMALL_BYTES = 128 * 1024;

function bytesOf({ records }: Fetched): number {
  let bytes = 0;
  for (const { key, value, headers } of records) {
    bytes += (key?.length ?? 0) + (value?.length ?? 0);
    for (const name in headers) bytes += headers[name]?.length ?? 0;
  }
  return bytes;
}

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
