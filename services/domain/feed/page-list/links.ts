import type { Element } from "../../html/nodes.ts";
import type { Page } from "../../html/page.ts";
import { textOf } from "../../html/text.ts";
import { cleanText } from "../text/clean.ts";
import { isHeading, Layout } from "./layout.ts";

export const LONGEST_TITLE = 300;

/** An address that the page links to, perhaps several times: from a picture, a headline and "Read more". */
export interface Target {
  id: string;
  url: string;
  /** It leads to a tag, an author, the next page or the like. */
  isIndex: boolean;
  links: Link[];
  /** The link whose words name it best. */
  named: Link;
}

export interface Link {
  element: Element;
  target: Target;
  /** Its heading if it holds one, or else all of its text. */
  words: string;
  isHeadline: boolean;
  /** Its words are too few, or lead elsewhere too, as "Read more" and "PDF" do. */
  isMute: boolean;
  /** How well its words could serve as a title. */
  prominence: number;
}

/**
 * What follows a reader or a position in the list, and so differs from one visit to the next. A `ref` or `source` that
 * is a serial number names the item.
 */
const TRACKING =
  /;jsessionid=[^?#]*|#(?:comments?|respond|more(?:-\d+)?)?$|(?<=[?&])(?:utm_\w+|fbclid|gclid|srsltid|(?:ref|source)(?!=[a-z]{0,5}[-/]?\d)|ref_|ref_src|phpsessid|jsessionid|_pos|_sid|_ss|_fid)=[^&#]*&?/gi;

export const idOfLink = (url: string) =>
  /[?;#]/.test(url) ? url.replace(TRACKING, "").replace(/[?&](?=#|$)/, "") : url;

const INDEX_ADDRESS =
  /\/(?:tags?|categor(?:y|ies)|topics?|authors?|users?|profiles?|login|share[r.]?\w*|intent|search|cart)(?:\/[^/?]*)?\/?(?:\?|$)|\/page\/\d+\/?$/i;
const VIEW_OF_A_LIST = /[?&](?:page|skip|offset|sort|tags?|filter\w*)=/i;
/** Notice boards put the list's page in each item's address too, for the way back. */
const ONE_RECORD = /[?&]\w*(?:id|idx|no|seq)=\d/i;
const isIndexAddress = (url: string) => INDEX_ADDRESS.test(url) || (VIEW_OF_A_LIST.test(url) && !ONE_RECORD.test(url));

const TITLE_NAME = /title|headline|heading|(?:^|[\s_-])(?:hed|name)(?:$|[\s_-])/i;
const NOT_TITLE_NAME = /sub-?(?:title|head)|author|categor|kicker/i;
const TO_MORE =
  /^\W*(?:(?:more|older|newer|all|view all|see all)(?: (?:news|posts|articles|stories|entries|items))+|next|previous)\W*$/i;
const LONGEST_LABEL = 40;
const CALL_TO_ACTION =
  /^(?:(?:read|learn|see|view|find out) (?:more|all|article|story|post)|continue reading|comments?:? \(?\d+|\d+ comments?)\b/i;
/** A file's kind and size, or a reference such as "LR-26284". */
const CODE =
  /^\W*(?:(?:pdf|docx?|xlsx?)\W*)?\d[\d.,]* ?[km][bo]\W*$|^\p{L}{1,4}[-/. ]{0,2}\d+[-/.]\d[\d/.-]*$|^\p{L}{1,4}-\d{4,}$/iu;
const saysNothing = (words: string) =>
  !/\p{L}{2}/u.test(words) || CALL_TO_ACTION.test(words) || CODE.test(words) || /^\w{0,8}:\S+$/.test(words);

/** A headline that is cut short to fit its line is often whole in the link's tooltip. */
function uncut(shown: string, link: Element): string {
  const start = link.has("title") && /^(.+?) ?(?:\.{3}|…+)$/.exec(shown)?.[1];
  const whole = start ? cleanText(link.attribute("title") ?? "") : "";
  return start && whole.startsWith(start) ? whole : shown;
}

function isNamedTitle(element: Element): boolean {
  const names = element.rawAttribute("class");
  return TITLE_NAME.test(names) && !NOT_TITLE_NAME.test(names);
}

/** A page's links to other pages, apart from its menus, header and footer. */
export class Links {
  readonly page: Page;
  readonly layout: Layout;
  /** In document order. */
  readonly all: Link[] = [];
  readonly targets = new Map<string, Target>();
  private readonly byElement = new Map<Element, Link>();

  constructor(page: Page) {
    this.page = page;
    this.layout = new Layout(page);
    const own = page.url && idOfLink(page.url).replace(/\/?(?:#.*)?$/, "");
    const home = page.resolve("/");
    const firstByWords = new Map<string, Target>();
    const repeats = new Map<string, number>();
    for (const element of page.all("a")) {
      const url = this.layout.placeOf(element) < 0 ? null : page.resolve(element.attribute("href") || null);
      const id = url && idOfLink(url);
      if (!url || !id || (own && id.startsWith(own) && /^\/?(?:#|$)/.test(id.slice(own.length)))) continue;
      if (id === home) continue;
      const link = this.add(element, id, url);
      if (!link || link.words.length >= LONGEST_LABEL) continue;
      if (!firstByWords.has(link.words)) firstByWords.set(link.words, link.target);
      else if (firstByWords.get(link.words) !== link.target)
        repeats.set(link.words, (repeats.get(link.words) ?? 0) + 1);
    }
    for (const link of this.all) {
      const { words, target } = link;
      const isCommon = (repeats.get(words) ?? 0) > (link.isHeadline ? 4 : 0);
      const isDate = words.length < 22 && this.layout.dates[link.element.index] !== 0;
      link.isMute = isCommon || isDate || saysNothing(words);
      link.prominence = prominenceOf(link);
      if (link.prominence > target.named.prominence) target.named = link;
    }
  }

  at(element: Element): Link | undefined {
    return this.byElement.get(element);
  }

  /** At most `most` of the links in an element, or the element's own. */
  within({ index, last }: Element, most = 40): Link[] {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.all[middle] as Link).element.index < index) low = middle + 1;
      else high = middle;
    }
    while (high < low + most && (this.all[high]?.element.index ?? Infinity) <= last) high++;
    return this.all.slice(low, high);
  }

  /** The heading in an element, or what is named as its title. */
  titleIn(scope: Element): Element | undefined {
    const { text, headings } = this.layout;
    const isTitle = headings[scope.index] ? isHeading : isNamedTitle;
    let found: Element | undefined;
    for (let index = scope.index + 1; index <= Math.min(scope.last, scope.index + 200); index++) {
      const element = this.page.elements[index] as Element;
      if (!text[index] || !isTitle(element)) continue;
      // Of a label and a headline, the headline is the longer. Of a title's wrapper and the title, the inner is exact.
      const isBetter = !found || found.contains(element) || (text[found.index] as number) < 15;
      if (isBetter && (text[index] as number) >= Math.min(15, text[found?.index ?? -1] ?? 0)) found = element;
    }
    return found;
  }

  private add(element: Element, id: string, url: string): Link | undefined {
    const title = element.last > element.index ? this.titleIn(element) : undefined;
    const shown = this.layout.text[element.index] ? textOf(title ?? element, LONGEST_TITLE) : "";
    const { parent } = element;
    const wrappers = [element, parent, parent?.parent];
    const fills = (outer: Element) =>
      2 * (this.layout.text[element.index] ?? 0) >= (this.layout.text[outer.index] ?? 0);
    const isHeadline =
      shown !== "" &&
      (!!title || wrappers.some((outer) => outer && (isHeading(outer) || (fills(outer) && isNamedTitle(outer)))));
    const words =
      uncut(shown, element) || cleanText(element.attribute("aria-label") ?? element.attribute("title") ?? "");
    if (TO_MORE.test(words)) return undefined;
    const target = this.targets.get(id) ?? ({ id, url, isIndex: isIndexAddress(url), links: [] } as unknown as Target);
    const link = { element, target, words, isHeadline, isMute: false, prominence: 0 };
    target.named ??= link;
    target.links.push(link);
    this.targets.set(id, target);
    this.byElement.set(element, link);
    this.all.push(link);
    return link;
  }
}

/** Chinese, Japanese and Korean say in one character what takes others two or three. */
export const weightOfWords = (words: string) => words.length * (/[\u3040-\ud7af]/.test(words) ? 2.5 : 1);

function prominenceOf({ words, isHeadline, isMute, target }: Link): number {
  return isMute ? 0 : (Math.min(weightOfWords(words), 60) + (isHeadline ? 40 : 0)) * (target.isIndex ? 0.2 : 1);
}
