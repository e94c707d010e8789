// What freshet needs from kafkajs 2.2.4 beyond its public API. The version is pinned for this file's sake.
import { createRequire } from "node:module";
import type { KafkaMessage } from "kafkajs";

const require = createRequire(import.meta.url);

export class OffsetOutsideLog extends Error {
  /** Tells kafkajs not to try again. */
  readonly retriable = false;
  readonly partition: number;

  constructor(partition: number) {
    super(`The offset of partition ${partition} is outside the log`);
    this.partition = partition;
  }
}

// kafkajs would commit a new offset and carry on, skipping lost records in silence.
require("kafkajs/src/consumer/consumerGroup").prototype.recoverFromOffsetOutOfRange = (error: {
  partition: number;
}) => {
  throw new OffsetOutsideLog(error.partition);
};

// An idle connection would re-arm this timer every millisecond, at 3% of a core.
const queuePrototype = require("kafkajs/src/network/requestQueue").prototype;
const scheduleCheck = queuePrototype.scheduleCheckPendingRequests;
queuePrototype.scheduleCheckPendingRequests = function (this: { pending: unknown[] }) {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

/** Filters one partition's fetch response down to the committed records at or after the fetched offset. */
export const FetchedBatch: new (
  topic: string,
  fetchedOffset: string,
  partitionData: unknown,
) => { messages: KafkaMessage[]; messagesWithinOffset: KafkaMessage[] } = require("kafkajs/src/consumer/batch");
