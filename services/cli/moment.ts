import { InvalidArgumentError } from "commander";
import { parseDate } from "../domain/feed/dates.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const AGO = /^(\d{1,6}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$/i;

/** An option that names a time, or how long ago it was. A time without a zone is in UTC. */
export function moment(text: string): Date {
  const [, amount, unit = ""] = AGO.exec(text.trim()) ?? [];
  if (amount) return new Date(Date.now() - Number(amount) * (UNIT_MS[unit.charAt(0).toLowerCase()] ?? 0));
  const parsed = parseDate(text);
  if (parsed) return new Date(parsed);
  throw new InvalidArgumentError(
    "Expected a time such as 2026-03-01 or 2026-03-01T09:30:00Z, or an age such as 15m or 2d.",
  );
}
