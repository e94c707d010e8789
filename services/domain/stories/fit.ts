import type { Report, Story } from "./story.ts";
import { MOST_TERMS } from "./terms.ts";
import { TUNING } from "./tuning.ts";
import { areNear } from "./window.ts";

const weights = new Int32Array(MOST_TERMS);

/** Whether the report could join the story, whatever its words. */
export function isOpenTo(story: Story, report: Report): boolean {
  const { latest } = story;
  if (!latest || !areNear(latest.date, report.date)) return false;
  return story.reports.length > 1 || latest.outlet !== report.outlet;
}

/** How strongly the story draws the report, by the cosine between them; 0 if they are not alike enough. */
export function fitOf(story: Story, report: Report, query: Float64Array, threshold: number): number {
  story.weigh(report.terms, report.outlet, weights);
  let shared = 0;
  let greatest = 0;
  let count = 0;
  for (let at = 0; at < report.terms.length; at++) {
    const product = (query[at] ?? 0) * (weights[at] ?? 0);
    shared += product;
    if (product > 0) count++;
    greatest = Math.max(greatest, product);
  }
  const size = story.reports.length;
  if (count < 2 && size < TUNING.namedFrom) return 0;
  const likeness = (shared - TUNING.chance * greatest) / Math.sqrt(story.squares);
  const needed = threshold * (TUNING.floor + (1 - TUNING.floor) / size);
  return likeness > needed ? likeness * size ** TUNING.pull : 0;
}
