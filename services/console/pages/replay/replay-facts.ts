import type { Replay } from "../../api/types.ts";
import { counted } from "../../format/numbers.ts";
import { exactTime } from "../../format/time.ts";

export const isRunning = ({ state }: Replay) => ["queued", "reading", "applying"].includes(state);

export const replayName = ({ id, apply }: Replay) => `${apply ? "Replay" : "Preview"} ${id}`;

export function replayScope({ source_ids, every_tenant, since, until, prune }: Replay): string {
  const sources = source_ids
    ? counted(source_ids.length, "source")
    : every_tenant
      ? "Every tenant's feeds"
      : "Every feed";
  return [sources, since && `since ${exactTime(since)}`, until && `until ${exactTime(until)}`, prune && "with pruning"]
    .filter(Boolean)
    .join(", ");
}
