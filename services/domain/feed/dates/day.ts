import { MONTHS, WEEKDAYS } from "./words.ts";

export type Day = [year: number, month: number, day: number];

/** The day in a text that is in lower case and has no time of day. */
export function parseDay(text: string): Day | null {
  const compact = /^(\d{4})(\d\d)(\d\d)$/.exec(text.trim());
  const numbers = compact?.slice(1) ?? text.match(/\d+/g) ?? [];
  if (numbers.length === 3) return numericDay(text, numbers);
  return numbers.length === 2 ? dayWithMonthName(text, numbers) : null;
}

function numericDay(text: string, [first = "", second = "", third = ""]: string[]): Day | null {
  const [a, b, c] = [Number(first), Number(second), Number(third)];
  if (first.length === 4) return [a, b, c];
  if (third.length !== 4) return null;
  const dayFirst: Day = [c, b, a];
  const monthFirst: Day = [c, a, b];
  if (b > 12) return monthFirst;
  // In a mail-style date the month is second, whatever stands for it: "15 7月 2025".
  if (a > 12 || a === b || /\d\. ?\d+\. ?\d|\d \d+ ?月/.test(text)) return dayFirst;
  // Drupal writes "Fri, 07/04/2025", and usually only one reading is a Friday.
  const weekday = WEEKDAYS.indexOf(text.slice(0, 3));
  const fitting = [dayFirst, monthFirst].filter(([y, m, d]) => new Date(Date.UTC(y, m - 1, d)).getUTCDay() === weekday);
  return fitting.length === 1 ? (fitting[0] as Day) : null;
}

function dayWithMonthName(text: string, [first = "", second = ""]: string[]): Day | null {
  // The last name wins, since a weekday comes first and may look like a month: Italian "mar" is Tuesday.
  const words = text.replace(/^\p{L}+\.?,(?= ?\d+\D+\d)/u, "").match(/\p{L}{3,}/gu) ?? [];
  const afterDay = /\d[ .,/-]*(?:(?:de|of|th|st|nd|rd|er) )*(\p{L}{3,})[ .,/-]*(?:del? )?\d/u.exec(text)?.[1];
  const month = afterDay ? MONTHS.get(afterDay) : words.map((word) => MONTHS.get(word)).findLast(Boolean);
  if (!month) return null;
  if (first.length === 4) return [Number(first), month, Number(second)];
  if (second.length === 2) return [Number(second) + (Number(second) < 70 ? 2000 : 1900), month, Number(first)];
  return [Number(second), month, Number(first)];
}
