import { type IncomingRecord, payloadBytes } from "../../../schemas/topics.ts";

const WINDOW_BYTES = 8_000_000;

/** Records by their partition. No source is in two of them, so they can be read side by side. */
export type Window = Map<number, IncomingRecord[]>;

/**
 * Cuts up snapshots that come in the order of time. Once partitions have been added, a source's history begins in one
 * and goes on in another, and the later part must wait for the next window.
 */
export async function* inWindows(records: AsyncIterable<IncomingRecord>): AsyncGenerator<Window> {
  let window: Window = new Map();
  let bytes = 0;
  const partitionOf = new Map<string | null, number>();
  for await (const record of records) {
    const { key, partition } = record;
    if (bytes >= WINDOW_BYTES || (partitionOf.get(key) ?? partition) !== partition) {
      yield window;
      [window, bytes] = [new Map(), 0];
      partitionOf.clear();
    }
    const own = window.get(partition) ?? [];
    window.set(partition, own);
    own.push(record);
    partitionOf.set(key, partition);
    bytes += payloadBytes(record);
  }
  if (window.size > 0) yield window;
}
