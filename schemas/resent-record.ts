import type { IncomingRecord, OutgoingRecord } from "./topics.ts";

const FIRST_APPENDED_HEADER = "freshet.first-appended-at";

/** When a record first reached its topic, in milliseconds, even if it has been sent again as a retried dead letter. */
export function firstAppendedAt({ headers, timestamp }: IncomingRecord): number {
  const claimed = Number(headers[FIRST_APPENDED_HEADER]?.toString());
  return Number.isSafeInteger(claimed) && claimed > 0 ? Math.min(claimed, timestamp) : timestamp;
}

/** An outside producer's record is ordered by its append time, so a copy must not look newer than what followed it. */
export function copyToResend(record: IncomingRecord): OutgoingRecord {
  const headers = { ...record.headers, [FIRST_APPENDED_HEADER]: Buffer.from(String(firstAppendedAt(record))) };
  return { key: record.key ?? "", value: record.value, headers };
}
