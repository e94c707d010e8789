import { groupBy } from "../../../services/domain/keyed-lists.ts";
import { createRandom } from "../../chaos/random.ts";

export interface Headline {
  title: string;
  site: string;
  story: number;
  summary?: string;
}

/** Gives the story of each headline, in order. */
export type Group = (headlines: Headline[]) => number[];

export function groupWith(grouper, headlines: Headline[]): number[] {
  const sources = new Map(headlines.map(({ site }, index) => [site, index]));
  return headlines.map(({ title, site, summary = null }, id) => {
    const item = { source_id: sources.get(site), title, summary, url: null, published_at: null };
    return grouper.place({ id, arrivedAt: 0, item });
  });
}

/** B-cubed F1: precision and recall of each item's story against its true one, averaged over the items. */
export function busyScore(headlines: Headline[], group: Group): number {
  const pairs = group(headlines).map((got, index) => ({ got, want: headlines[index].story }));
  const [byGot, byWant] = [groupBy(pairs, ({ got }) => got), groupBy(pairs, ({ want }) => want)];
  let [precision, recall] = [0, 0];
  for (const both of groupBy(pairs, ({ got, want }) => `${got} ${want}`).values()) {
    precision += both.length ** 2 / byGot.get(both[0].got)!.length;
    recall += both.length ** 2 / byWant.get(both[0].want)!.length;
  }
  return (2 * precision * recall) / (precision + recall) / pairs.length;
}

/** Samples with one to three headlines of each story, as a reader of few feeds would meet them. */
export function sparseDraws(headlines: Headline[], count: number): Headline[][] {
  const { pick, shuffled } = createRandom("draws");
  const stories = [...groupBy(headlines, ({ story }) => story).values()];
  const fewOf = (own: Headline[]) => shuffled(own).slice(0, pick([1, 1, 2, 3]));
  return Array.from({ length: count }, () => shuffled(stories.flatMap(fewOf)));
}

/** The share of repeats that got no alert of their own, and the share of stories that got none at all. */
export function sparseScore(draws: Headline[][], group: Group) {
  let [stories, told, repeats, repeatsSent] = [0, 0, 0, 0];
  for (const draw of draws) {
    const firsts = new Map<number, number>();
    for (const [index, got] of group(draw).entries()) if (!firsts.has(got)) firsts.set(got, draw[index].story);
    const [own, ownTold] = [new Set(draw.map(({ story }) => story)).size, new Set(firsts.values()).size];
    stories += own;
    told += ownTold;
    repeats += draw.length - own;
    repeatsSent += firsts.size - ownTold;
  }
  return { joined: 1 - repeatsSent / repeats, hidden: 1 - told / stories };
}
