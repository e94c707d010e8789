import { append } from "../../keyed-lists.ts";
import type { Prose } from "./prose.ts";

/** Words that two texts have in a row, and where they start in each. */
export interface Run {
  later: number;
  earlier: number;
  length: number;
}

const LEAST_RUN = 6;
/** These two keep the work in step with the length, even for a text that repeats itself. */
const PLACES_TRIED = 8;
const MOST_RUNS = 200;

function runThrough(later: Prose, earlier: Prose, at: number, place: number): Run {
  const agree = (step: number) =>
    later.words[at + step] !== undefined && later.words[at + step] === earlier.words[place + step];
  let [back, on] = [0, 0];
  while (agree(-back - 1)) back++;
  while (agree(on)) on++;
  return { later: at - back, earlier: place - back, length: back + on };
}

function findRuns(later: Prose, earlier: Prose): Run[] {
  const fromStart = runThrough(later, earlier, 0, 0);
  if (fromStart.length === later.length) return [fromStart];
  const places = new Map<number, number[]>();
  for (let at = 0; at + LEAST_RUN <= earlier.length; at++) append(places, earlier.phrase(at, LEAST_RUN), at);
  const runs: Run[] = [];
  for (let at = 0; at + LEAST_RUN <= later.length && runs.length < MOST_RUNS; at++) {
    const found = places.get(later.phrase(at, LEAST_RUN))?.slice(0, PLACES_TRIED);
    const [longest] = found?.map((place) => runThrough(later, earlier, at, place)).sort(byLength) ?? [];
    if (!longest || longest.length < LEAST_RUN) continue;
    runs.push(longest);
    // The next run may begin with this one's last words.
    at = Math.max(at, longest.later + longest.length - LEAST_RUN);
  }
  return runs;
}

const byLength = (a: Run, b: Run) => b.length - a.length;

const overlapOf = (first: Run, next: Run) =>
  Math.max(0, first.later + first.length - next.later, first.earlier + first.length - next.earlier);

const canFollow = (first: Run, next: Run) => 2 * overlapOf(first, next) < Math.min(first.length, next.length);

/** Words that would fit either run, as when two sentences begin alike, are parted where a sentence ends. */
function part(first: Run, next: Run, earlier: Prose): void {
  const overlap = overlapOf(first, next);
  let given = overlap;
  while (given > 0 && !earlier.isEdge(first.earlier + first.length - given)) given--;
  first.length -= given;
  next.later += overlap - given;
  next.earlier += overlap - given;
  next.length -= overlap - given;
}

/** A text may break off in the middle of a word. */
function takeCutWord(run: Run, later: Prose, earlier: Prose): void {
  const [at, place] = [run.later + run.length, run.earlier + run.length];
  if (at >= later.length || place >= earlier.length) return;
  const [own, other] = [later.tokens.word(at), earlier.tokens.word(place)];
  if (own === other) return;
  const isCut = (prose: Prose, index: number) => prose.breaksOff(index + 1) && (prose.looksCut || !/\d/.test(own));
  if ((other.startsWith(own) && isCut(later, at)) || (own.startsWith(other) && isCut(earlier, place))) run.length++;
}

/** The runs that both texts have in the same order. Where two disagree about the order, the longer stays. */
export function align(later: Prose, earlier: Prose): Run[] {
  const kept: Run[] = [];
  for (const run of findRuns(later, earlier).sort(byLength)) {
    if (kept.every((other) => canFollow(other, run) || canFollow(run, other))) kept.push(run);
  }
  kept.sort((a, b) => a.later - b.later);
  for (const [index, run] of kept.entries()) {
    const next = kept[index + 1];
    if (next) part(run, next, earlier);
    else takeCutWord(run, later, earlier);
  }
  return kept;
}
