import { expect, test } from "vitest";
import { createScenes, playInMemory, tally } from "../../../support/publishers/simulator.ts";

const scenes = createScenes(
  Number(process.env.FUZZ_RUNS ?? 5),
  process.env.FUZZ_SEED ?? "1",
  Date.UTC(2027, 0, 2, 9, 3),
);

test("simulated publishers' news all alerts, and 99% of their repeats are held", () => {
  const rows = tally(scenes.map(playInMemory));
  expect(rows.filter((row) => row.events === 0 || row.missed > 0 || row["% held"] < 99)).toEqual([]);
});
