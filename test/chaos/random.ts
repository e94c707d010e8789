import { hash } from "node:crypto";

/** The same seed gives the same choices. */
export function createRandom(seed: string) {
  let drawn = 0;
  const fraction = () => Number.parseInt(hash("sha256", `${seed} ${drawn++}`).slice(0, 12), 16) / 2 ** 48;
  const between = (low, high) => low + fraction() * (high - low);
  return {
    between,
    chance: (probability) => fraction() < probability,
    pick: (choices) => choices[Math.floor(between(0, choices.length))],
    shuffled: (values) =>
      values
        .map((value) => ({ value, place: fraction() }))
        .sort((a, b) => a.place - b.place)
        .map(({ value }) => value),
  };
}
