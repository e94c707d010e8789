import { displayName } from "../../feed/author.ts";
import { parseFeedDate } from "../../feed/dates.ts";
import { cut } from "../../feed/text/clean.ts";
import { declaredText, isThing } from "../../html/declared.ts";
import type { Element } from "../../html/nodes.ts";
import type { Page } from "../../html/page.ts";
import { textOf } from "../../html/text.ts";
import { namesIn, SAYS } from "../body/names.ts";
import { APART, roleOf } from "../body/roles.ts";
import type { Declarations } from "./declarations.ts";

/** A byline stands among this many elements before and after the headline. Others belong to other articles. */
const NEAR_HEADLINE = { before: 15, after: 100 };
const BARE_DATE_WITHIN = 40;
const MOST_MARKED = 20;
const LONGEST_BYLINE = 80;
const LONGEST_AUTHORS = 500;

const AUTHOR_TAGS = ["author", "article:author", "parsely-author", "sailthru.author", "dc.creator", "citation_author"];
const DATE_TAGS = `article:published_time og:published_time og:article:published_time datepublished parsely-pub-date
  sailthru.date dc.date.issued dcterms.issued dcterms.created dc.date citation_publication_date citation_date pubdate
  publishdate publish-date publish_date date`.split(/\s+/);
const BY =
  /^(?:(?:written|posted|words|story|articles?) )?(?:by|von|par|por|di|door|av|af|author|autor|auteur|автор)(?::\s*|\s+|$)/i;
const AFTER_NAME = / (?:[|·•–—/-]|on|am|le|updated|published) |[|·•]/i;
const UPDATED = /update|modifi|aktualis|mis à jour|actualiz|atualiz|aggiorn/i;
const PUBLISHED =
  /^(?:(?:first )?published|posted|veröffentlicht|publié|publicado|pubblicato)(?: (?:on|am|le|el|em|il))?:? /i;

/** The elements where a byline may be, those after the headline first. */
export function bylineArea(page: Page, headline: Element | undefined): Element[] {
  if (!headline) return [];
  const after = page.elements.slice(headline.last + 1, headline.last + NEAR_HEADLINE.after);
  const before = page.elements.slice(Math.max(0, headline.index - NEAR_HEADLINE.before), headline.index);
  const comments = after.findIndex((element) => element.last - element.index > 20 && roleOf(element) === APART);
  return [...(comments < 0 ? after : after.slice(0, comments)), ...before];
}

export function authorOf(declared: Declarations, area: () => Element[]): string | null {
  const stated = declared.values("author").flatMap((one) => nameIn(declaredText(isThing(one) ? one.name : one)) ?? []);
  if (stated.length > 0) return cut([...new Set(stated)].join(", "), LONGEST_AUTHORS);
  const tagged = firstOf(AUTHOR_TAGS, (tag) => nameIn(declared.meta(tag)));
  if (tagged) return cut(tagged, LONGEST_AUTHORS);

  const marked = area().filter(marksAuthor).slice(0, MOST_MARKED);
  const innermost = marked.filter(
    (outer) => !marked.some((inner) => inner !== outer && outer.contains(inner) && textOf(inner, 1)),
  );
  return firstOf(innermost, (element) => {
    const name = nameIn(textOf(element, 2 * LONGEST_BYLINE).split(AFTER_NAME)[0] ?? "");
    return name && name.length <= LONGEST_BYLINE && !/\d|:$/.test(name) ? name : null;
  });
}

const marksAuthor = (element: Element) =>
  (namesIn(element, "class") & SAYS.author) !== 0 ||
  (element.rawAttribute("rel") + element.rawAttribute("itemprop")).includes("author") ||
  (element.name === "a" && /\/(?:authors?|autor(?:en)?|auteur)\/./.test(element.rawAttribute("href")));

const nameIn = (text: string | null) => displayName(text?.replace(BY, "").trim() ?? null);

/** When the article was first published. The date of an update is not that. */
export function dateOf(declared: Declarations, area: () => Element[]): string | null {
  const read = (text: string | null | undefined) => (text ? parseFeedDate(text.trim()) : null);
  const marked = (element: Element) => {
    const saysDate = namesIn(element, "class") & SAYS.date || element.rawAttribute("itemprop") === "datePublished";
    if (element.name !== "time" && !saysDate) return null;
    return isUpdate(element)
      ? null
      : (read(element.attribute("datetime") ?? element.attribute("content")) ?? shownDate(element));
  };
  const bare = (element: Element) =>
    element.last === element.index &&
    !element.tag.isHeading &&
    !element.tag.isUnseen &&
    element.name !== "a" &&
    !isUpdate(element)
      ? shownDate(element)
      : null;
  return (
    read(declared.property("datePublished")) ??
    firstOf(DATE_TAGS, (tag) => read(declared.meta(tag))) ??
    read(declared.property("dateCreated")) ??
    firstOf(area(), marked) ??
    firstOf(area().slice(0, BARE_DATE_WITHIN), bare)
  );
}

const namesOf = (element: Element) => element.rawAttribute("class") + element.rawAttribute("itemprop");
const isUpdate = (element: Element) => UPDATED.test(namesOf(element)) && !/publish/i.test(namesOf(element));

/** A date that stands alone, or between separators. One within a sentence is what the article is about. */
function shownDate(element: Element): string | null {
  const text = textOf(element, LONGEST_BYLINE);
  if (text.length > LONGEST_BYLINE || !/\d{4}/.test(text)) return null;
  return firstOf(text.split(/[|·•・∙]| [–—-] (?=\D)/), (part) => {
    const date = part.trim().replace(PUBLISHED, "");
    const words = date.match(/\p{L}{4,}/gu) ?? [];
    return words.length > 2 || UPDATED.test(date) ? null : parseFeedDate(date);
  });
}

function firstOf<T>(candidates: T[], read: (candidate: T) => string | null): string | null {
  for (const candidate of candidates) {
    const found = read(candidate);
    if (found) return found;
  }
  return null;
}
