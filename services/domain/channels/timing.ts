import { z } from "zod";

export const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;
const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MOST_TIMES = 24;

function isTimeZone(name: string): boolean {
  // Intl also takes offsets and abbreviations, and reads some wrongly: BST is Bangladesh, and EST has no summer.
  if (!/^(UTC|GMT|[a-z]+\/[\w/+-]+)$/i.test(name)) return false;
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

const timeZone = z
  .string()
  .trim()
  .max(64)
  .refine(isTimeZone, "must name a place, such as Europe/Berlin or America/New_York, or be UTC")
  .default("UTC");

const timeOfDay = z
  .string()
  .trim()
  .overwrite((time) => time.replace(/^\d:/, "0$&"))
  .regex(/^([01]\d|2[0-3]):[0-5]\d$/, "must be a time from 00:00 to 23:59");

function shortDay(typed: unknown): unknown {
  const name = String(typed).trim().toLowerCase();
  return (name.length >= 3 && DAYS[DAY_NAMES.findIndex((day) => day.startsWith(name))]) || typed;
}

/** When a channel sends its briefings. */
export const schedule = z.strictObject({
  at: z
    .union([timeOfDay, z.array(timeOfDay).min(1).max(MOST_TIMES)], "must be a time such as 08:00, or a list of times")
    .describe("A time such as 08:00, or a list of times."),
  days: z
    .array(z.preprocess(shortDay, z.enum(DAYS)))
    .min(1)
    .overwrite((days) => DAYS.filter((day) => days.includes(day)))
    .default([...DAYS]),
  time_zone: timeZone,
});

export const quietHours = z
  .strictObject({ from: timeOfDay, until: timeOfDay, time_zone: timeZone })
  .refine(({ from, until }) => from !== until, "from and until must differ");

export type Schedule = z.infer<typeof schedule>;
export type QuietHours = z.infer<typeof quietHours>;

/** When a channel sends. With all three null, it sends at once. */
export interface Timing {
  digest_minutes: number | null;
  schedule: Schedule | null;
  quiet: QuietHours | null;
}

/** Whether all of a channel's alerts go in digests. */
export const isPeriodic = ({ digest_minutes, schedule }: Timing) => Boolean(digest_minutes || schedule);
