import { isPeriodic, type Timing } from "../channels/timing.ts";
import { endOfPeriod, endOfQuiet, nextBriefing } from "./clock.ts";
import type { Delivery } from "./delivery.ts";

export interface Triage {
  /** To be sent now. Those that are `isGathered` go in a digest. */
  ready: Delivery[];
  postponed: { id: number; until: Date }[];
  withdrawn: Delivery[];
}

/** Sorts the deliveries that have fallen due by what the channel's timing allows. */
export function triage(due: Delivery[], timing: Timing, now: number): Triage {
  const { schedule, digest_minutes, quiet } = timing;
  const quietUntil = (quiet && due.length > 0 && endOfQuiet(quiet, now)) || 0;
  // Time zones are slow to work with, and a queue is mostly in order of age.
  let known = { after: 0, briefing: 0 };

  function digestTime({ createdAt }: Delivery): number {
    const after = createdAt.getTime();
    if (!schedule) return endOfPeriod(digest_minutes ?? 1, after);
    if (after < known.after || after >= known.briefing) known = { after, briefing: nextBriefing(schedule, after) };
    return known.briefing;
  }

  const sorted: Triage = { ready: [], postponed: [], withdrawn: [] };
  for (const delivery of due) {
    const { id, content, isGathered, isRetry, breaksQuiet } = delivery;
    const awaitsDigest =
      !isGathered && !isRetry && isPeriodic(timing) && (schedule !== null || content?.type === "alert");
    const until = awaitsDigest && digestTime(delivery) > now ? digestTime(delivery) : breaksQuiet ? 0 : quietUntil;
    if (content === null) sorted.withdrawn.push(delivery);
    else if (until > now) sorted.postponed.push({ id, until: new Date(until) });
    else sorted.ready.push(awaitsDigest ? { ...delivery, isGathered: true } : delivery);
  }
  return sorted;
}
