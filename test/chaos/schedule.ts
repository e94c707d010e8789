import type { Fault } from "./faults.ts";
import { createRandom } from "./random.ts";

/** The seconds of a round in which the feeds change and the faults happen. */
export const STORM_SECONDS = 20;

/** Deals the faults into rounds from a shuffled deck, so that every kind comes up once before any comes up twice. */
export function planRounds(kinds: Fault[], { seed, faults, overlap }) {
  const random = createRandom(`schedule ${seed}`);
  const waiting: Fault[] = [];
  while (waiting.length < faults) waiting.push(...random.shuffled(kinds).slice(0, faults - waiting.length));

  const rounds: { fault: Fault; atSeconds: number; forSeconds: number }[][] = [];
  for (const fault of waiting) {
    const hasRoom = (round) => round.length < overlap && round.every((other) => other.fault.target !== fault.target);
    if (!rounds.some(hasRoom)) rounds.push([]);
    const forSeconds = random.between(...fault.seconds);
    const round = rounds.find(hasRoom)!;
    const latest = STORM_SECONDS - forSeconds;
    // Recovery is timed from the storm's end, so one fault always lasts until then.
    round.push({ fault, forSeconds, atSeconds: round.length === 0 ? latest : random.between(0, latest) });
  }
  return rounds;
}
