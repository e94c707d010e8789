import { startPipeline } from "../../support/pipeline.ts";
import { fill } from "../console/fill.ts";
import { timePages } from "../console/time-pages.ts";
import { sampleEntries, vocabularyOf } from "../matching/entries.ts";

export const about = "How long each page of the console takes in Chromium, with a million items and 100,000 sources";

const pagesFor = (word) => [
  ...["/", "/?range=month", "/items", `/items?q=${word}`, "/items/10"],
  ...[
    "/sources",
    "/sources?sort=drift&direction=descending",
    "/sources?condition=failing",
    "/sources?q=abc",
    "/sources/1",
  ],
  ...["/rules", "/rules/1", "/alerts", "/alerts/1", "/channels/1", "/operations/dead-letters"],
];

export async function run({ feeds, scale = 1 }: { feeds?: string; scale?: number }) {
  const entries = sampleEntries(feeds);
  const words = vocabularyOf(entries).words.slice(100, 120);
  const freshet = await startPipeline({ services: ["api"] });
  try {
    await fill(freshet, {
      entries,
      words,
      sources: Math.ceil(100_000 * scale),
      items: Math.ceil(1_000_000 * scale),
    });
    return await timePages(freshet.httpUrl, freshet.key, pagesFor(words[0]));
  } finally {
    await freshet.stop();
  }
}
