import { MONTHS, ZONE_MINUTES } from "./date-words.ts";
import { remembering } from "./remembering.ts";

type Day = [year: number, month: number, day: number];

const LONGEST_DATE = 100;
const ISO = /^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)$/;
const RFC_822 = /^(?:\w{3}, +)?(\d\d?) (\w{3,9}) (\d{4}) (\d\d?):(\d\d):(\d\d) (?![AP]M)([A-Z]{1,4}|[+-]\d\d:?\d\d)$/;
const TIME = /(?<![\d:+])(\d\d?)[:h](\d\d?)(?::(\d\d?)(?:[.,]\d+)?)?(?: ?([ap])\.?m\b\.?)?/;
const OFFSET = /^(?:gmt|utc?|z)? ?([+-]) ?(\d\d??)(?::?(\d\d))?(?::00)?(?: ?[a-z]{1,5})?$/;

const monthOf = remembering((name) => MONTHS.get(name.toLowerCase()) ?? 0);
const zoneOf = remembering((zone) => zoneMinutes(zone.toLowerCase()));

/** A date as `YYYY-MM-DDTHH:MM:SSZ`, or null if it cannot be read for sure. No zone means UTC. */
export function parseDate(text: string): string | null {
  if (text === "" || text.length > LONGEST_DATE) return null;
  const rfc = RFC_822.exec(text);
  if (rfc) return withTime([Number(rfc[3]), monthOf(rfc[2] ?? ""), Number(rfc[1])], rfc);
  const iso = ISO.exec(text);
  if (iso) return withTime([Number(iso[1]), Number(iso[2]), Number(iso[3])], iso);
  return parseLoosely(text);
}

function withTime(day: Day, parts: RegExpExecArray): string | null {
  return format(day, Number(parts[4]), Number(parts[5]), Number(parts[6]), zoneOf(parts[7] ?? ""));
}

function parseLoosely(written: string): string | null {
  const text = written
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{M}|\([^()]*\)|\[[^[\]]*\]/gu, "")
    .replace(/\u2212/g, "-")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(\d{4})(\d\d)(\d\d)t?(\d\d)(\d\d)(\d\d)(?!\d)/, "$1-$2-$3 $4:$5:$6");
  if (/^1\d{9}(?:\d{3})?$/.test(text)) return toStamp(Number(text.slice(0, 10)) * 1000);
  const time = TIME.exec(text);
  if (!time) {
    const day = parseDay(text.replace(/(?:z| gmt| utc| \+0000)$/, ""));
    return day && format(day, 0, 0, 0, 0);
  }
  let date = text.slice(0, time.index).replace(/(?<=\d)t$/, "");
  let zone = text.slice(time.index + time[0].length).replace(/^[ ,]+|\b(?:uhr|hrs?|h)$/g, "");
  // C's ctime and its kin put the year last.
  const lastYear = /\d{4}/.test(date) ? null : /(?:^| )(\d{4})(?= |$)/.exec(zone);
  if (lastYear) [date, zone] = [`${date} ${lastYear[1]}`, zone.replace(lastYear[0], "")];
  const day = parseDay(date);
  const [, hours, minutes, seconds = 0, half] = time;
  let hour = Number(hours);
  if (half && hour <= 12) hour = (hour % 12) + (half === "p" ? 12 : 0);
  else if (/下午|午後|오후/.test(written) && hour < 12) hour += 12;
  return day && format(day, hour, Number(minutes), Number(seconds), zoneMinutes(zone.trim()));
}

function parseDay(text: string): Day | null {
  const compact = /^(\d{4})(\d\d)(\d\d)$/.exec(text.trim());
  const numbers = compact?.slice(1) ?? text.match(/\d+/g) ?? [];
  const [first = "", second = "", third = ""] = numbers;
  if (numbers.length === 3) {
    if (first.length === 4) return [Number(first), Number(second), Number(third)];
    const [a, b] = [Number(first), Number(second)];
    // In a mail-style date the month is second, whatever stands for it: "15 7月 2025".
    const isDayFirst = a > 12 || a === b || /\d\. ?\d+\. ?\d|\d \d+ ?月/.test(text);
    if (third.length !== 4 || !(isDayFirst || b > 12)) return null;
    return b > 12 ? [Number(third), a, b] : [Number(third), b, a];
  }
  if (numbers.length !== 2) return null;
  // The last name wins, since a weekday comes first and may look like a month: Italian "mar" is Tuesday.
  const words = text.replace(/^\p{L}+\.?,(?= ?\d+\D+\d)/u, "").match(/\p{L}{3,}/gu) ?? [];
  const afterDay = /\d[ .,/-]*(?:(?:de|of|th|st|nd|rd|er) )*(\p{L}{3,})[ .,/-]*(?:del? )?\d/u.exec(text)?.[1];
  const month = afterDay ? MONTHS.get(afterDay) : words.map((word) => MONTHS.get(word)).findLast(Boolean);
  if (!month) return null;
  if (first.length === 4) return [Number(first), month, Number(second)];
  if (second.length === 2) return [Number(second) + (Number(second) < 70 ? 2000 : 1900), month, Number(first)];
  return [Number(second), month, Number(first)];
}

function zoneMinutes(zone: string): number | null {
  if (zone === "" || zone === "0000") return 0;
  const named = ZONE_MINUTES.get(zone);
  if (named !== undefined) return named;
  const [, sign, hours, minutes = 0] = OFFSET.exec(zone) ?? [];
  if (!sign || Number(hours) > 14 || Number(minutes) > 59) return null;
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

function format([year, month, day]: Day, hour: number, minute: number, second: number, zone: number | null) {
  if (zone === null || year < 1000 || month < 1 || month > 12 || day < 1) return null;
  if (day > 28 && Date.UTC(year, month - 1, day) >= Date.UTC(year, month, 1)) return null;
  if (minute > 59 || second > 60 || hour * 3600 + minute * 60 + second > 86_400) return null;
  return toStamp(Date.UTC(year, month - 1, day, hour, minute - zone, Math.min(second, 59)));
}

const TWO_DIGITS = Array.from({ length: 60 }, (_, number) => String(number).padStart(2, "0"));

function toStamp(time: number): string | null {
  const date = new Date(time);
  const year = date.getUTCFullYear();
  // The start of Unix time is what software prints when it has no date.
  if (time === 0 || !(year >= 1000 && year <= 9999)) return null;
  const day = `${year}-${TWO_DIGITS[date.getUTCMonth() + 1]}-${TWO_DIGITS[date.getUTCDate()]}`;
  return `${day}T${TWO_DIGITS[date.getUTCHours()]}:${TWO_DIGITS[date.getUTCMinutes()]}:${TWO_DIGITS[date.getUTCSeconds()]}Z`;
}
