// What freshet needs from kafkajs 2.2.4 beyond its public API. The version is pinned for this file's sake.
import { createRequire } from "node:module";
import type { KafkaMessage } from "kafkajs";

const require = createRequire(import.meta.url);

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
) => {
  messages: KafkaMessage[];
  rawMessages: KafkaMessage[];
  lastOffset(): string;
} = require("kafkajs/src/consumer/batch");
