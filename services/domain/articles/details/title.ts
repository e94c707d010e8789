import { head } from "../../feed/text/clean.ts";
import { declaredText, documentTitle, isThing } from "../../html/declared.ts";
import type { Element } from "../../html/nodes.ts";
import type { Page } from "../../html/page.ts";
import { textOf } from "../../html/text.ts";
import type { Declarations } from "./declarations.ts";

const LONGEST_TITLE = 500;
const MOST_HEADINGS = 40;
const SEPARATORS = / (?:[–—·•»«/-]|::) | ?[|｜] ?/g;
const PUNCTUATION = /[\s!-/:-@[-`{-~\u00a1-\u00bf\u200b-\u2027]+/g;

const lettersOf = (text: string) => text.toLowerCase().replace(PUNCTUATION, "");

export interface Title {
  title: string | null;
  /** Where the page shows it. The article follows. */
  headline: Element | undefined;
}

/** The heading that agrees with what the page declares, else the declared title without the site's name. */
export function titleOf(page: Page, declared: Declarations): Title {
  const [publisher] = declared.values("publisher");
  const site = lettersOf(
    declared.meta("og:site_name") ?? declaredText(isThing(publisher) ? publisher.name : null) ?? "",
  );
  const stated = [declared.property("headline"), declared.meta("og:title", "twitter:title"), documentTitle(page)]
    .flatMap((title) => (title ? withoutSite(head(title, LONGEST_TITLE), site) : []))
    .filter((title) => lettersOf(title) !== site);
  const statedLetters = stated.map(lettersOf);

  let longest: Title | undefined;
  for (const name of ["h1", "h2"]) {
    for (const headline of page.all(name).slice(0, MOST_HEADINGS)) {
      const title = head(textOf(headline, LONGEST_TITLE), LONGEST_TITLE);
      const letters = lettersOf(title);
      if (letters === "" || letters === site || linksHome(page, headline)) continue;
      const agrees = statedLetters.some((other) => isMostOf(letters, other) || isMostOf(other, letters));
      // A subheading may well repeat the title that was written for search engines.
      if (agrees && !(name === "h2" && longest && isHeadlineLength(longest))) return { title, headline };
      if (name === "h1" && title.length > (longest?.title?.length ?? 0)) longest = { title, headline };
    }
  }
  if (longest && isHeadlineLength(longest) && sharesWords(longest.title ?? "", stated.join(" "))) return longest;
  return { title: stated[0] ?? longest?.title ?? null, headline: longest?.headline };
}

const isMostOf = (part: string, whole: string) => part.length > 0.4 * whole.length && whole.includes(part);

/** A site's name is often its `<h1>`, and then links to the home page. */
function linksHome(page: Page, heading: Element): boolean {
  const link = [heading.parent, page.elements[Math.min(heading.index + 1, heading.last)]].find(
    (one) => one?.name === "a",
  );
  return /^(?:(?:https?:)?\/\/[^/?#]+\/?|\/)$/.test(link?.rawAttribute("href") ?? "");
}

function sharesWords(title: string, other: string): boolean {
  const words = title
    .toLowerCase()
    .split(PUNCTUATION)
    .filter((word) => word.length > 3);
  const text = other.toLowerCase();
  return words.filter((word) => text.includes(word)).length >= words.length / 3;
}

/** A shorter `<h1>` is often the name of the site or of a section. */
const isHeadlineLength = ({ title }: Title) => (title?.length ?? 0) > 30;

function withoutSite(title: string, site: string): string {
  const separators = [...title.matchAll(SEPARATORS)];
  const [first, last] = [separators[0], separators.at(-1)];
  if (!first || !last) return title;
  if (lettersOf(title.slice(0, first.index)) === site) return title.slice(first.index + first[0].length);
  const end = title.slice(last.index + last[0].length);
  const mayBeSite = (site === "" || /[|｜]/.test(last[0])) && end.length < last.index;
  return lettersOf(end) === site || mayBeSite ? title.slice(0, last.index) : title;
}
