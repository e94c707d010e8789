import { parseDate } from "../dates.ts";
import { FeedError } from "../feed-error.ts";

/** The `type` of a served item whose content is a frozen item, which a follower takes as it stands. */
export const OWN_TYPE = "freshet.item";

/** In milliseconds. An item's own date has whole seconds, but a live feed's order and age turn on the fraction. */
export function instantOf(value: unknown): number | null {
  const date = typeof value === "string" || typeof value === "number" ? parseDate(`${value}`.trim()) : null;
  if (date === null) return null;
  return Date.parse(date) + Math.round(1000 * Number(/:\d\d(\.\d+)/.exec(`${value}`)?.[1] ?? 0));
}

/** Null for what cannot be an id. */
export function idOf(value: unknown): string | null {
  return typeof value === "string" || Number.isSafeInteger(value) ? `${value}` : null;
}

const ITEM_BYTES = 3_000_000;

/** An item is kept whole or not at all, and with its text it has to fit in one Kafka record. */
export function checkItemSize(bytes: number, name: string): void {
  if (bytes > ITEM_BYTES) {
    throw new FeedError("too_large", `The snapshot's item ${name} is larger than ${ITEM_BYTES / 1e6} MB.`);
  }
}
