import { type Element, Text } from "../../html/nodes.ts";
import type { Page } from "../../html/page.ts";

/** How likely a link is to be what the page is about, by where it stands. */
export const PLACE = { unseen: -2, furniture: -1, margin: 0.45, unmarked: 0.85, main: 1 } as const;

const named = (words: string) => new RegExp(`(?:^|[\\s_-])(?:${words})(?:$|[\\s_-])`, "i");
const FURNITURE_NAME = named(
  "nav|navbar|navigation|subnav|mainnav|menu|menus|submenu|megamenu|dropdown|footer|breadcrumbs?|pagination|pager|cookies?|social|share|modal|drawer|offcanvas",
);
const MARGIN_NAME = named(
  "sidebar|aside|related|popular|trending|most-?read|most-?viewed|recommended|sponsored|ads?|advert|filters?|facets?|references|reflist|ticker",
);
const FURNITURE_ROLE = /^(?:navigation|banner|contentinfo|menu|menubar|dialog|search)$/;
/** A name such as "has-sidebar" on what holds most of the page describes the page. */
const WRAPPER_SHARE = 0.6;

export const isHeading = ({ tag }: Element) => tag.isHeading;

function visibleLength({ parent, start, end }: Text): number {
  const { bytes } = parent.markup;
  let length = 0;
  // The bytes that continue a character are not counted.
  for (let at = start; at < end; at++) if ((bytes[at] as number) > 0x20 && (bytes[at] as number) >> 6 !== 2) length++;
  return length;
}

/** What each element of a page holds and where it stands, by its index. Each is worked out once. */
export class Layout {
  /** Visible characters, without white space. */
  readonly text: Uint32Array;
  /** Those of them that are in no inner element. */
  readonly ownText: Uint32Array;
  /** Those of them that are in links. */
  readonly linkText: Uint32Array;
  readonly headings: Uint32Array;
  readonly images: Uint32Array;
  readonly dates: Uint32Array;
  readonly links: Uint32Array;
  private readonly places: Float64Array;

  constructor({ elements }: Page) {
    const counts = () => new Uint32Array(elements.length);
    const [text, headings, images, dates, links] = [counts(), counts(), counts(), counts(), counts()] as const;
    [this.text, this.headings, this.images, this.dates, this.links] = [text, headings, images, dates, links];
    [this.ownText, this.linkText] = [counts(), counts()];
    this.places = new Float64Array(elements.length);
    for (let index = elements.length - 1; index > 0; index--) {
      const element = elements[index] as Element;
      if (element.tag.isUnseen) continue;
      for (const child of element.children) {
        if (!(child instanceof Text)) continue;
        const length = visibleLength(child);
        add(text, index, length);
        add(this.ownText, index, length);
        if (length >= 6 && length <= 60 && SHOWS_DATE.test(element.markup.view.slice(child.start, child.end))) {
          add(dates, index, 1);
        }
      }
      if (element.name === "a") [links[index], this.linkText[index]] = [1, text[index] as number];
      else if (element.name === "img") add(images, index, 1);
      else if (element.name === "time") add(dates, index, 1);
      else if (isHeading(element)) add(headings, index, 1);
      const parent = (element.parent as Element).index;
      add(text, parent, text[index]);
      add(this.linkText, parent, this.linkText[index]);
      add(headings, parent, headings[index]);
      add(images, parent, images[index]);
      add(dates, parent, dates[index]);
      add(links, parent, links[index]);
    }
  }

  /** One of `PLACE`. */
  placeOf(element: Element): number {
    if (!element.parent) return PLACE.unmarked;
    this.places[element.index] ||= this.judge(element, this.placeOf(element.parent));
    return this.places[element.index] as number;
  }

  private judge(element: Element, outer: number): number {
    const { name, index } = element;
    if (outer === PLACE.unseen || (element.tag.isUnseen && name !== "noscript")) return PLACE.unseen;
    const role = element.rawAttribute("role");
    if (name === "main" || role === "main") return PLACE.main;
    if (name === "nav" || FURNITURE_ROLE.test(role)) return PLACE.furniture;
    const isWrapper = name === "body" || (this.text[index] as number) > WRAPPER_SHARE * (this.text[0] as number);
    // An item has a header and a footer of its own, and they hold few links.
    if (isWrapper || (this.links[index] as number) < 3) return outer;
    const names = `${element.rawAttribute("class")} ${element.rawAttribute("id")}`.replace(NOT_A_PART, "");
    const isPageHeader = name === "header" && outer < PLACE.main && this.headings[index] !== 1;
    if (name === "footer" || isPageHeader || FURNITURE_NAME.test(names)) return PLACE.furniture;
    const isMargin = name === "aside" || role === "complementary" || MARGIN_NAME.test(names);
    return isMargin ? Math.min(outer, PLACE.margin) : outer;
  }
}

/** Classes that tell what an element has or is filed under, not what it is. */
const NOT_A_PART = /(?:^|\s)(?:has|with|no|is|tag|category)-\S*/g;
const GAP = String.raw`(?:\s|&nbsp;|\xc2\xa0)`;
/** It is tried on UTF-8 as it is, where a month's name may take 24 bytes, and ends with the signs 年 and 년. */
const SHOWS_DATE = new RegExp(
  String.raw`\d[./-]\d\d?[./-]\d\d|\b\d\d?(?:st|nd|rd|th|er|\.)?,?${GAP}(?:de )?(?:[^ \n\d]{3,24}${GAP}(?:de )?)?20\d\d\b|\d ?[a-z]+ ago\b|\d ?(?:\xe5\xb9\xb4|\xeb\x85\x84) ?\d|20\d\d ?\xe5\xb9\xb4`,
);

function add(counts: Uint32Array, index: number, amount = 0): void {
  counts[index] = (counts[index] as number) + amount;
}
