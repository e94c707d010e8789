import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { looksLikeFeed } from "../../../services/domain/feed/index.ts";
import { createScenes, playInMemory, tally } from "../../support/publishers/simulator.ts";
import { reveal } from "../matching/reveal.ts";

export const about =
  "Alerts missed and repeated by the reader and the verdict alone, for simulated publishers and real feeds";

const SCENES_OF_EACH_KIND = 260;
const WINDOWS = { "real feeds, all listed": Number.POSITIVE_INFINITY, "real feeds, ten listed": 10 };

function revealAll(folder: string, publisher: string, window: number) {
  const row = { publisher, events: 0, missed: 0, repeated: 0 };
  for (const file of readdirSync(folder)) {
    const bytes = readFileSync(join(folder, file));
    if (!looksLikeFeed(bytes)) continue;
    const { distinct, missed, repeated } = reveal(bytes, window);
    for (const { title } of missed) console.log(`${publisher}: missed in ${file}: ${title}`);
    for (const { title } of repeated) console.log(`${publisher}: repeated in ${file}: ${title}`);
    row.events += distinct;
    row.missed += missed.length;
    row.repeated += repeated.length;
  }
  return row;
}

export async function run({ feeds, scale }) {
  const scenes = createScenes(Math.ceil(SCENES_OF_EACH_KIND * scale), "bench", Date.UTC(2027, 0, 2, 9, 3));
  const simulated = tally(scenes.map((scene) => ({ ...playInMemory(scene), tenant: null })));
  return [
    ...simulated,
    ...Object.entries(feeds ? WINDOWS : {}).map(([name, window]) => revealAll(feeds, name, window)),
  ];
}
