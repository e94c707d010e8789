import { align, type Run } from "./alignment.ts";
import { type Matter, matterOf, type Names } from "./furniture.ts";
import type { Prose } from "./prose.ts";
import { LEAST_SHARED_WORDS } from "./signature.ts";

export interface Side {
  prose: Prose;
  names: Names;
}

/** The words that one text has between two shared runs, or before the first, or after the last. */
interface Gap extends Side {
  from: number;
  to: number;
}

/** Fewer words than this, left out of the middle, are a difference and not an abridgement. */
const LEAST_ABRIDGED = 12;
/** How much further one text may reach than the other, where both were cut: what a byline would displace. */
const MOST_OVERHANG = 20;
/** A notice that the cut has left too short to know, in words. */
const MOST_STUB = 3;
const MOST_WIDENED = 40;

const sizeOf = ({ prose, from, to }: Gap) => prose.countWords(from, to);
function matterIn({ prose, names, from, to }: Gap): Matter {
  const matter = matterOf(prose.slice(from, to), names);
  // "This article is" may begin any sentence.
  return matter === "aside" && !prose.isEdge(to) ? "news" : matter;
}

const isFurniture = (gap: Gap) => ["nothing", "furniture"].includes(matterIn(gap));
const isWholeSentences = ({ prose, from, to }: Gap) => prose.isEdge(from) && prose.isEdge(to);

function widen(gap: Gap): Gap {
  let { from, to } = gap;
  while (!gap.prose.isEdge(from) && gap.from - from < MOST_WIDENED) from--;
  while (!gap.prose.isEdge(to) && to - gap.to < MOST_WIDENED) to++;
  return { ...gap, from, to };
}

/** Two notices may differ in only a name, so each is read as a whole sentence. */
function areLikeNotices(added: Gap, dropped: Gap): boolean {
  const isEnd = added.to === added.prose.length && dropped.to === dropped.prose.length;
  return sizeOf(dropped) > 0 && matterIn(widen(added)) === "furniture" && (isEnd || isFurniture(widen(dropped)));
}

/** A label passes only where the other text has no label in its place. */
function areBothFurniture(added: Matter, dropped: Matter): boolean {
  return added !== "news" && dropped !== "news" && !(added === "label" && dropped === "label");
}

const isHarmlessStart = (added: Gap, dropped: Gap) => areBothFurniture(matterIn(added), matterIn(dropped));

function isHarmlessMiddle(added: Gap, dropped: Gap): boolean {
  const isAbridged = isWholeSentences(dropped) && sizeOf(dropped) >= LEAST_ABRIDGED;
  return isFurniture(added) && (isAbridged || isFurniture(dropped));
}

function isHarmlessEnd(added: Gap, dropped: Gap): boolean {
  const matter = matterIn(added);
  // Version 1.2 is not version 1.2.3 cut short.
  if (/^[.,]$/.test(dropped.prose.tokens.gapBefore(dropped.from)) && sizeOf(dropped) > 0 && !added.prose.looksCut)
    return false;
  if (matter !== "news" && matter !== "label") return true;
  if (sizeOf(dropped) === 0 && dropped.prose.looksCut && added.prose.looksCut) return sizeOf(added) <= MOST_OVERHANG;
  if (!added.prose.isEdge(added.from)) return false;
  if (added.prose.looksCut && sizeOf(added) <= MOST_STUB && sizeOf(dropped) === 0) return true;
  // A name that follows other bare names makes a list longer.
  if (matterIn(widen({ ...added, from: added.from - 1, to: added.from })) === "label") return false;
  return matter === "label" && (sizeOf(dropped) >= LEAST_ABRIDGED || areBothFurniture(matter, matterIn(dropped)));
}

/** Whether the later text is the earlier one, whole or shortened, with nothing added but furniture. */
export function isSameText(later: Side, earlier: Side): boolean {
  const runs = align(later.prose, earlier.prose);
  const shared = runs.reduce((sum, run) => sum + later.prose.countWords(run.later, run.later + run.length), 0);
  if (shared < LEAST_SHARED_WORDS) return false;
  const end: Run = { later: later.prose.length, earlier: earlier.prose.length, length: 0 };
  return [...runs, end].every((run, index) => {
    const last = runs[index - 1] ?? { later: 0, earlier: 0, length: 0 };
    const added = { ...later, from: last.later + last.length, to: run.later };
    const dropped = { ...earlier, from: last.earlier + last.length, to: run.earlier };
    const isHarmless = index === 0 ? isHarmlessStart : run === end ? isHarmlessEnd : isHarmlessMiddle;
    return isHarmless(added, dropped) || areLikeNotices(added, dropped);
  });
}
