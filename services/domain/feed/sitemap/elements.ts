import type { ByteString } from "../byte-view.ts";
import { FeedError } from "../feed-error.ts";
import { checkEntryCount } from "../limits.ts";
import { rawParser } from "../xml/parser.ts";

/** The protocol allows an address of 2,048 characters, with 1,000 pictures. */
const LONGEST_ENTRY = 1_000_000;
const PREFIX = String.raw`(?:[\w.-]{1,40}:)?`;
const FIRST_TAG = new RegExp(String.raw`<!--.*?(?:-->|$)|<${PREFIX}([a-z][\w.-]*)[\s/>]`, "gis");

export type SitemapRoot = "urlset" | "sitemapindex";

/** The kind of sitemap that a document is, by its start. */
export function sitemapRootOf(start: ByteString): SitemapRoot | null {
  for (const [, name] of start.matchAll(FIRST_TAG)) {
    if (name) return name === "urlset" || name === "sitemapindex" ? name : null;
  }
  return null;
}

export function isWhole(xml: ByteString, root: SitemapRoot): boolean {
  const end = Math.max(xml.lastIndexOf(`${root}>`), xml.lastIndexOf(`${root} `));
  const tail = xml.slice(Math.max(0, xml.lastIndexOf("<", end)));
  return end >= 0 && /^<(?:\/|[^<>]*\/>)/.test(tail);
}

/**
 * Gives each whole element of one name, and each processing instruction, as it is written. Only entries that are new
 * need be parsed, and a fault in one spoils no other.
 */
export function* elementsNamed(xml: ByteString, name: string): Generator<ByteString> {
  const marks = new RegExp(String.raw`<(?:(/)?${PREFIX}${name}(?:>|\s[^<>]{0,2000}>)|(!--)|(!\[CDATA\[)|(\?))`, "g");
  let [start, count] = [-1, 0];
  for (let mark = marks.exec(xml); mark; mark = marks.exec(xml)) {
    const closing = mark[2] ? "-->" : mark[3] ? "]]>" : mark[4] && "?>";
    if (closing) {
      const end = xml.indexOf(closing, marks.lastIndex);
      if (end < 0) return;
      marks.lastIndex = end + closing.length;
      if (mark[4]) yield xml.slice(mark.index, marks.lastIndex);
    } else if (!mark[1]) start = mark.index;
    else if (start >= 0) {
      if (marks.lastIndex - start > LONGEST_ENTRY)
        throw new FeedError("too_large", "An entry of the sitemap is larger than 1 MB.");
      checkEntryCount(++count);
      yield xml.slice(start, marks.lastIndex);
      start = -1;
    }
  }
}

const parse = rawParser({ removeNSPrefix: true });

/** An element's children by their local names. One that is ill-formed has none. */
export function parseElement(xml: ByteString, name: string): unknown {
  try {
    return parse(xml)[name];
  } catch {
    return undefined;
  }
}

const BATCH = 64;

/** Parses elements as they are asked for, each with its neighbours, since starting the parser costs more than an entry. */
export function batchParser(elements: ByteString[], name: string): (index: number) => unknown {
  let [first, batch]: [number, unknown[]] = [-1, []];
  return (index) => {
    const start = index - (index % BATCH);
    if (start !== first) {
      const texts = elements.slice(start, start + BATCH);
      const parsed = parseElement(texts.join(""), name);
      // An ill-formed one swallows those after it.
      batch =
        Array.isArray(parsed) && parsed.length === texts.length
          ? parsed
          : texts.map((text) => parseElement(text, name));
      first = start;
    }
    return batch[index - start];
  };
}

/** The undecoded text at the end of some names, taking the first of any that are repeated; or "". */
export function rawAt(element: unknown, ...names: string[]): ByteString {
  let value = element;
  for (const name of names) {
    const child = typeof value === "object" && value !== null ? (value as Record<string, unknown>)[name] : undefined;
    if (child === undefined) return "";
    value = Array.isArray(child) ? child[0] : child;
  }
  return typeof value === "string" ? value : "";
}
