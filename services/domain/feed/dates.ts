import { type Day, parseDay } from "./dates/day.ts";
import { MONTHS } from "./dates/words.ts";
import { fixedOffset, offsetAt } from "./dates/zones.ts";
import { remembering } from "./remembering.ts";

const LONGEST_DATE = 100;
const ISO = /^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)$/;
const RFC_822 = /^(?:\w{3}, +)?(\d\d?) (\w{3,9}) (\d{4}) (\d\d?):(\d\d):(\d\d) (?![AP]M)([A-Z]{3,4}|[+-]\d\d:?\d\d)$/;
const TIME =
  /(?<![\d:+]|\d-\d\d-\d\d-(?=\d\d:[03]0$))(\d\d?)[:h](\d\d?)(?::(\d\d?)(?:[.,:]\d+)?)?(?: ?([ap])\.?m\b\.?)?/;
const ZONE_AT_END = /(?:(?<=\d)z| [a-z]{2,4}| ?\+\d\d:?\d\d| -\d\d:?\d\d|-\d\d:\d\d)$/;
/** What software prints when it has no date: the first day of Unix's, Windows', SQL Server's or Excel's calendar. */
const ZERO_DAY = /^(?:1970-01-01|1969-12-31|1601-01-01|1753-01-01|1900-01-01|1899-12-3)/;
/** In a feed, such a year is of the Islamic, Persian or Buddhist calendar. */
const OTHER_ERA = /^(?:1[0-5]|2[56])/;

const monthOf = remembering((name) => MONTHS.get(name.toLowerCase()) ?? 0);
const offsetOf = remembering((zone) => fixedOffset(zone.toLowerCase()));

/** A date as `YYYY-MM-DDTHH:MM:SSZ`, or null if it cannot be read for sure. No zone means UTC. */
export function parseDate(text: string): string | null {
  if (text === "" || text.length > LONGEST_DATE) return null;
  const rfc = RFC_822.exec(text);
  if (rfc) return withTime([Number(rfc[3]), monthOf(rfc[2] ?? ""), Number(rfc[1])], rfc);
  const iso = ISO.exec(text);
  if (iso) return withTime([Number(iso[1]), Number(iso[2]), Number(iso[3])], iso);
  return parseLoosely(simplify(text));
}

/** `parseDate` for what a publisher wrote, which may look like a date and mean none. */
export function parseFeedDate(text: string): string | null {
  const date = parseDate(text);
  return date === null || date.startsWith("20") || !(ZERO_DAY.test(date) || OTHER_ERA.test(date)) ? date : null;
}

function withTime(day: Day, parts: RegExpExecArray): string | null {
  return toStamp(wallTime(day, Number(parts[4]), Number(parts[5]), Number(parts[6])), offsetOf(parts[7] ?? ""));
}

/** The text in lower case, without accents and comments, and with its time of day written with colons. */
function simplify(written: string): string {
  return (
    written
      .replace(/(?:上午|午前|오전) ?([\d:]+)/, " $1 am")
      .replace(/(?:下午|午後|오후) ?([\d:]+)/, " $1 pm")
      .replace(/(\d)[時时시] ?(\d+)[分분](?: ?\d+[秒초])?/, (time) => time.replace(/\D+/g, ":").slice(0, -1))
      .toLowerCase()
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/\u2212/g, "-")
      .replace(/\s+/g, " ")
      .trim()
      // Brackets hold a comment, unless they hold the only zone.
      .replace(/(?<=[ t]\d\d?:[\d:.]+(?: ?[ap]m)?) ?[([]([^()[\]]*)[)\]]$/, " $1")
      .replace(/ ?\([^()]*\)| ?\[[^[\]]*\]/g, "")
      .replace(/^(\d{4})(\d\d)(\d\d)t?(\d\d)(\d\d)(\d\d)(?!\d)/, "$1-$2-$3 $4:$5:$6")
      .replace(/(?<=\d{4}(?:-\d\d-\d\d)?[ t]\d\d?)\.(\d\d)\.(\d\d)/, ":$1:$2")
      .replace(/(?<= \d\d?) ?(?=[ap]m\b)/, ":00")
      .replace(/^(\d\d?:[\d:]+(?: ?[ap]m)?),? (.*\d{4})/, "$2 $1")
  );
}

function parseLoosely(text: string): string | null {
  if (/^1\d{9}(?:\d{3})?$/.test(text)) return toStamp(Number(text.slice(0, 10)) * 1000, 0);
  const time = TIME.exec(text);
  if (!time) {
    const zone = ZONE_AT_END.exec(text)?.[0] ?? "";
    const offset = fixedOffset(zone.trim());
    const day = parseDay(offset === null ? text : text.slice(0, text.length - zone.length));
    return day && toStamp(wallTime(day, 0, 0, 0), offset ?? 0);
  }
  let date = text.slice(0, time.index).replace(/(?<=\d)t$/, "");
  let zone = text.slice(time.index + time[0].length).replace(/^[ ,]+|\b(?:uhr|hrs?|h)$/g, "");
  // C's ctime and its kin put the year last.
  const lastYear = /\d{4}/.test(date) ? null : /(?:^| )(\d{4})(?= |$)/.exec(zone);
  if (lastYear) [date, zone] = [`${date} ${lastYear[1]}`, zone.replace(lastYear[0], "")];
  const day = parseDay(date);
  if (!day) return null;
  const [, hours, minutes, seconds = 0, half] = time;
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
  const wall = wallTime(day, hour, Number(minutes), Number(seconds));
  return toStamp(wall, offsetAt(zone.trim(), wall));
}

/** The time as if it were in UTC, or NaN if there is no such time. */
function wallTime([year, month, day]: Day, hour: number, minute: number, second: number): number {
  const isDay =
    month >= 1 && month <= 12 && day >= 1 && (day <= 28 || Date.UTC(year, month - 1, day) < Date.UTC(year, month, 1));
  const isTime = minute <= 59 && second <= 60 && hour * 3600 + minute * 60 + second <= 86_400;
  if (year < 1000 || !isDay || !isTime) return Number.NaN;
  return Date.UTC(year, month - 1, day, hour, minute, Math.min(second, 59));
}

const TWO_DIGITS = Array.from({ length: 60 }, (_, number) => String(number).padStart(2, "0"));

function toStamp(wall: number, offsetMinutes: number | null): string | null {
  if (offsetMinutes === null) return null;
  const date = new Date(wall - offsetMinutes * 60_000);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  if (!(year >= 1000 && year <= 9999)) return null;
  const time = `${TWO_DIGITS[date.getUTCHours()]}:${TWO_DIGITS[date.getUTCMinutes()]}:${TWO_DIGITS[date.getUTCSeconds()]}`;
  return `${year}-${TWO_DIGITS[month]}-${TWO_DIGITS[day]}T${time}Z`;
}
