import type { Fault } from "./faults.ts";
import { createRandom } from "./random.ts";

const SHORTEST_STORM_SECONDS = 10;

/** The seconds of a round in which the feeds change and the faults happen. */
export const stormSeconds = (strikes: { forSeconds: number }[]) =>
  Math.ceil(Math.max(SHORTEST_STORM_SECONDS, ...strikes.map(({ forSeconds }) => forSeconds)));

/** Deals the faults into rounds from a shuffled deck, so that every kind comes up once before any comes up twice. */
export function planRounds(kinds: Fault[], { seed, faults, overlap }) {
  const random = createRandom(`schedule ${seed}`);
  const waiting: Fault[] = [];
  while (waiting.length < faults) waiting.push(...random.shuffled(kinds).slice(0, faults - waiting.length));

  const rounds: { fault: Fault; forSeconds: number }[][] = [];
  for (const fault of waiting) {
    const hasRoom = (round) => round.length < overlap && round.every((other) => other.fault.target !== fault.target);
    if (!rounds.some(hasRoom)) rounds.push([]);
    rounds.find(hasRoom)!.push({ fault, forSeconds: random.between(...fault.seconds) });
  }
  return rounds.map((strikes) =>
    strikes.map((strike, index) => {
      const latest = stormSeconds(strikes) - strike.forSeconds;
      // Recovery is timed from the storm's end, so one fault always lasts until then.
      return { ...strike, atSeconds: index === 0 ? latest : random.between(0, latest) };
    }),
  );
}
