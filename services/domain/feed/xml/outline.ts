import { FeedError } from "../feed-error.ts";
import type { ByteString } from "../format.ts";
import { FEED_LIMITS } from "../limits.ts";
import type { Scope } from "./namespaces.ts";
import { type StartTag, startTagAt, TagFinder } from "./tags.ts";

/** The elements to read, by resolved name: `text` for character data, or the vocabulary of their children. */
export type Vocabulary = ReadonlyMap<string, Vocabulary | "text">;

export function vocabulary(textNames: string, parents: Record<string, Vocabulary> = {}): Vocabulary {
  const texts = textNames.split(/\s+/).map((name) => [name, "text"] as const);
  return new Map<string, Vocabulary | "text">([...texts, ...Object.entries(parents)]);
}

/**
 * What the XML parser is given of an entry: the wanted elements, well nested, under their resolved names. Character
 * data is held back, because the parser copies it a character at a time and loses its place in ill-formed text.
 */
export interface Outline {
  xml: string;
  /** The content of each element, in the order in which they open. */
  contents: ByteString[];
  /** The namespace of each, in the same order. */
  namespaces: string[];
}

export function outlineOf(view: ByteString, scope: Scope, wanted: Vocabulary): Outline {
  const outline = { xml: "", contents: [], namespaces: [] };
  addChildren(outline, view, scope, wanted);
  return outline;
}

/** A start tag's attributes in a form that cannot lead the parser astray. */
export function safeAttributes({ attributes, wellQuoted }: StartTag): ByteString {
  const safe = wellQuoted ? attributes : (attributes.match(/\s[\w:-]+=(?:"[^"]*"|'[^']*')/g) ?? []).join("");
  // The parser takes an unquoted value for a name, and throws on names that JavaScript reserves.
  return /=[^"']|constructor|proto/.test(safe) ? safe.replace(ATTRIBUTE, repairAttribute) : safe;
}

const ATTRIBUTE = /([^\s="']+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s"']+))?|"[^"]*"|'[^']*'/g;

function repairAttribute(_whole: string, name?: string, value?: string): string {
  if (!name || !value || /^(?:constructor|prototype|__proto__)$/.test(name)) return " ";
  return /^["']/.test(value) ? `${name}=${value}` : `${name}="${value}"`;
}

function addChildren(outline: Outline, view: ByteString, outer: Scope, wanted: Vocabulary): void {
  const tags = new TagFinder(view);
  let unclosed: string[] | undefined;
  for (let at = tags.next(0); at >= 0; ) {
    const tag = startTagAt(view, at);
    if (!tag) {
      at = tags.next(at + 1);
      continue;
    }
    const scope = outer.within(tag.attributes);
    const name = scope.resolve(tag.name);
    const children = wanted.get(name);
    let end = tag.selfClosing ? tag.end : unclosed?.includes(tag.name) ? -1 : tags.endOf(tag);
    if (end < 0) {
      unclosed = noteUnclosed(unclosed ?? [], tag.name);
      end = children ? nextWanted(tags, tag.end, outer, wanted) : tag.end;
    }
    if (children) {
      const content = view.slice(tag.end, end);
      if (outline.contents.push(content) > FEED_LIMITS.fields) {
        throw new FeedError("too_large", `An entry has more than ${FEED_LIMITS.fields} fields.`);
      }
      outline.namespaces.push(tag.name === name ? "" : scope.namespaceOf(tag.name));
      const start = tag.attributes === "" ? `<${name}` : `<${name} ${safeAttributes(tag)} `;
      if (children === "text" || !content.includes("<")) outline.xml += `${start}/>`;
      else {
        outline.xml += `${start}>`;
        addChildren(outline, content, scope, children);
        outline.xml += `</${name}>`;
      }
    }
    at = tags.next(end);
  }
}

/** Each new name costs a search to the end of the entry, so their number is limited. */
function noteUnclosed(names: string[], name: string): string[] {
  if (!names.includes(name) && names.push(name) > FEED_LIMITS.nesting) {
    throw new FeedError("too_deep", `An entry leaves more than ${FEED_LIMITS.nesting} kinds of element open.`);
  }
  return names;
}

/** An element that is never closed ends where the next field begins. */
function nextWanted(tags: TagFinder, from: number, scope: Scope, wanted: Vocabulary): number {
  for (let at = tags.next(from); at >= 0; at = tags.next(at + 1)) {
    const tag = startTagAt(tags.view, at);
    if (tag && wanted.has(scope.resolve(tag.name))) return at;
  }
  return tags.view.length;
}
