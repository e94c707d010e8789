const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

/** Such as "+42 ms" or "+1.5 min". */
export function elapsedLabel(ms: number | null): string {
  if (ms === null) return "";
  const unit = UNITS.find(([, size]) => ms >= size);
  return unit ? `+${(ms / unit[1]).toFixed(1)} ${unit[0]}` : `+${ms} ms`;
}
