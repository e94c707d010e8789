import { SingleBar } from "cli-progress";

/** Shows one line while the work runs. No installer knows its total beforehand, so `{value}` in the label counts up. */
export async function withProgress<Result>(
  label: string,
  work: (count: () => void) => Promise<Result>,
): Promise<Result> {
  const format = `${label}, {duration_formatted}`;
  const line = new SingleBar({ format, noTTYOutput: true, notTTYSchedule: 15_000, linewrap: true });
  line.start(Number.MAX_SAFE_INTEGER, 0);
  return work(() => line.increment()).finally(() => line.stop());
}
