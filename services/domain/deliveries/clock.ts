import { Temporal } from "temporal-polyfill";
import { DAYS, type QuietHours, type Schedule } from "../channels/timing.ts";

const dayAt = (ms: number, zone: string) =>
  Temporal.Instant.fromEpochMilliseconds(ms).toZonedDateTimeISO(zone).toPlainDate();

/** A time that a change of clocks skips falls later by the length of the gap. One that it repeats counts the first time. */
const momentOf = (day: Temporal.PlainDate, plainTime: string, timeZone: string) =>
  day.toZonedDateTime({ timeZone, plainTime }).epochMilliseconds;

/** The first briefing after a moment. Moments are in milliseconds. */
export function nextBriefing({ at, days, time_zone }: Schedule, after: number): number {
  for (let day = dayAt(after, time_zone); ; day = day.add({ days: 1 })) {
    if (!days.some((name) => DAYS.indexOf(name) + 1 === day.dayOfWeek)) continue;
    const moments = [at].flat().map((time) => momentOf(day, time, time_zone));
    const ahead = moments.filter((moment) => moment > after);
    if (ahead.length > 0) return Math.min(...ahead);
  }
}

const PERIODS_START = Date.UTC(2000, 0, 1);

export function endOfPeriod(minutes: number, after: number): number {
  return after + minutes * 60_000 - ((after - PERIODS_START) % (minutes * 60_000));
}

/** When the quiet hours that hold at a moment end, or undefined outside them. */
export function endOfQuiet({ from, until, time_zone }: QuietHours, now: number): number | undefined {
  const today = dayAt(now, time_zone);
  for (const day of [today.subtract({ days: 1 }), today]) {
    const end = momentOf(from < until ? day : day.add({ days: 1 }), until, time_zone);
    if (momentOf(day, from, time_zone) <= now && now < end) return end;
  }
  return undefined;
}
