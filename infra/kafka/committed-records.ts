import type { KafkaMessage } from "kafkajs";
import type { FetchedMessages } from "./patches/fetched-batches.ts";

export interface FetchedPartition {
  partition: number;
  /** In the order in which they ended. */
  abortedTransactions: { producerId: string; firstOffset: string }[];
  messages: FetchedMessages;
}

/**
 * Leaves out the markers of transactions, the records of aborted ones, and those before the offset asked for. kafkajs's
 * own filter lets an aborted record through where two transactions overlap.
 */
export function committedFrom(offset: number, { messages, abortedTransactions }: FetchedPartition): KafkaMessage[] {
  const toBegin = abortedTransactions.toSorted((a, b) => Number(b.firstOffset) - Number(a.firstOffset));
  const aborting = new Set<string | undefined>();
  return messages.filter((message) => {
    const at = Number(message.offset);
    while (Number(toBegin.at(-1)?.firstOffset ?? Infinity) <= at) aborting.add(toBegin.pop()?.producerId);
    const { producerId, inTransaction } = message.batchContext;
    if (message.isControlRecord) aborting.delete(producerId);
    return at >= offset && !message.isControlRecord && !(inTransaction && aborting.has(producerId));
  });
}
