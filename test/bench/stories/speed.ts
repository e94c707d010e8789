import type { Entry } from "../../../schemas/item.ts";
import { seededRandom } from "../matching/entries.ts";

/**
 * Lines of NDJSON, each pieced together from short runs of words in the sample, so that few are alike and the
 * window fills with stories, which is the costly case. One in three tells of an event that a recent item told of.
 */
export function itemsLike(sample: Entry[], count: number) {
  const random = seededRandom();
  const words = sample.map(({ item }) => `${item.title ?? ""} ${item.summary ?? ""}`.split(/ |(?<=[，。])/));
  const some = (most: number) => {
    const own = words[Math.floor(random() * words.length)];
    const start = Math.floor(random() * Math.max(0, own.length - most));
    return own.slice(start, start + most).join(" ");
  };
  const events: string[] = [];
  return Array.from({ length: count }, (_, index) => {
    const isRepeat = index > 0 && random() < 1 / 3;
    events.push(
      isRepeat ? events[index - 1 - Math.floor(random() * Math.min(index, 5000))] : `${some(3)} ${some(2)} ${some(2)}`,
    );
    const summary = Array.from({ length: 16 }, () => some(5)).join(" ");
    const title = `${events[index]} ${some(3)}`.slice(0, 200);
    const source_id = 1 + Math.floor(random() * 2000);
    const url = `https://site${source_id}.example/${index}`;
    const fields = { source_id, external_id: `${index}`, kind: "article", title, url, summary: summary.slice(0, 500) };
    return JSON.stringify({ ...fields, author: null, thumbnail_url: null, published_at: "2025-03-04T09:30:00Z" });
  });
}

const BATCH = 10_000;

/** Items per CPU second, the collector's threads included. Parsing is not timed. */
export function rateOf(lines: string[], work: (item, index: number) => unknown): number {
  let seconds = 0;
  for (let from = 0; from < lines.length; from += BATCH) {
    const items = lines.slice(from, from + BATCH).map((line) => JSON.parse(line));
    const start = process.cpuUsage();
    for (const [index, item] of items.entries()) work(item, from + index);
    const { user, system } = process.cpuUsage(start);
    seconds += (user + system) / 1e6;
  }
  return Math.round(lines.length / seconds);
}
