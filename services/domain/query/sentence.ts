// The locale is fixed so that the host's never changes a message.
const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });
/** A sentence is cut this far from the match, on each side. */
const REACH = 240;
/** The segmenter takes these for a sentence's end when a capital follows. */
const ABBREVIATION = /(?<![\p{L}\d])(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|Mt|Gen|Gov|Sen|Rep|Lt|Col|Sgt|vs)\. $/u;

/** The sentence that holds the text from `start` to `end`, on one line. */
export function sentenceAround(text: string, start: number, matchEnd: number): string {
  const end = Math.min(matchEnd, start + REACH);
  const [windowStart, windowEnd] = [Math.max(0, start - REACH), Math.min(text.length, end + REACH)];
  const breaks = Array.from(segmenter.segment(text.slice(windowStart, windowEnd)), ({ index }) => windowStart + index)
    .slice(1)
    .filter((at) => !ABBREVIATION.test(text.slice(Math.max(0, at - 8), at)));
  const [from, to] = [breaks.findLast((at) => at <= start), breaks.find((at) => at >= end)];
  let [before, after] = [text.slice(from ?? windowStart, start), text.slice(end, to ?? windowEnd)];
  if (from === undefined && windowStart > 0) before = `…${before.replace(/^\S*\s/, "")}`;
  if (to === undefined && windowEnd < text.length) after = `${after.replace(/\s\S*$/, "")}…`;
  return (before + text.slice(start, end) + after).replace(/\s+/g, " ").trim().toWellFormed();
}
