import { CopyFinder } from "../../../services/domain/stories/copies/finder.ts";
import { wordingOf } from "../../../services/domain/stories/copies/verdict.ts";
import { type Article, changesFor, entryOf } from "./made-copies.ts";

/** A change that falls past this, or past the end of a summary, cannot be seen. */
const SUMMARY_SEEN = 480;

/** How many of the articles are joined to what each change makes of them. Each pair has a finder of its own. */
export function tryChanges(
  articles: Article[],
  changes: Record<string, (article: Article) => Article>,
  areCopies,
  isWhole,
) {
  const counts = { pairs: 0, joined: 0 };
  const seen = (text: string) => (isWhole ? text : text.slice(0, SUMMARY_SEEN));
  for (const article of articles) {
    const earlier = wordingOf(entryOf(article, 1, isWhole));
    for (const change of Object.values(changes)) {
      const later = wordingOf(entryOf(change(article), 2, isWhole));
      if (!areCopies && seen(later.text) === seen(earlier.text)) continue;
      const finder = new CopyFinder();
      finder.check(earlier);
      counts.pairs++;
      if (finder.check(later)) counts.joined++;
    }
  }
  return counts;
}

export function copyRows(articles: Article[]) {
  const { copies, others } = changesFor("copies");
  const long = articles.filter(({ text }) => text.split(/\s+/).length > 100);
  return [true, false].map((isWhole) => {
    const [right, wrong] = [tryChanges(long, copies, true, isWhole), tryChanges(long, others, false, isWhole)];
    return {
      measure: `copies, by ${isWhole ? "whole texts" : "summaries"}`,
      result: `${right.joined} of ${right.pairs} joined; ${wrong.joined} of ${wrong.pairs} others joined wrongly`,
    };
  });
}
