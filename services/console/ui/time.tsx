import { exactTime, relativeTime } from "../format/time.ts";
import { createStore } from "./store.ts";

const TICK_MS = 5000;

const ticks = createStore(0);
setInterval(() => ticks.set(ticks.get() + 1), TICK_MS);

export function Time({ at, otherwise = "–" }: { at: string | null; otherwise?: string }) {
  ticks.useValue();
  if (!at) return <span className="muted">{otherwise}</span>;
  return (
    <time dateTime={at} title={exactTime(at)}>
      {relativeTime(Date.parse(at), Date.now())}
    </time>
  );
}
