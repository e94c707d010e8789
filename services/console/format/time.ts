const UNITS = [
  ["y", 31_557_600],
  ["mo", 2_629_800],
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
] as const;

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => Math.round(seconds) >= length) ?? ["s", 1];
  return `${Math.floor(Math.round(seconds) / size)} ${unit}`;
}

export function relativeTime(at: number, now: number): string {
  const seconds = (now - at) / 1000;
  if (Math.abs(seconds) < 5) return "just now";
  return seconds > 0 ? `${duration(seconds)} ago` : `in ${duration(-seconds)}`;
}

export const exactTime = (at: string | number) => exact.format(new Date(at));

/** A mark on an axis whose marks are `stepSeconds` apart. */
export function tickTime(at: number, stepSeconds: number): string {
  const date = new Date(at);
  if (stepSeconds >= 28 * 86_400) return date.toLocaleDateString(undefined, { month: "short", year: "numeric" });
  const isMidnight = date.getHours() + date.getMinutes() + date.getSeconds() === 0;
  if (isMidnight) return date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
  return date.toLocaleTimeString(undefined, { timeStyle: stepSeconds < 60 ? "medium" : "short" });
}
