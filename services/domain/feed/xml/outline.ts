import type { ByteString } from "../byte-view.ts";
import { FeedError } from "../feed-error.ts";
import { FEED_LIMITS } from "../limits.ts";
import type { ResolvedName, Scope } from "./namespaces.ts";
import type { StartTag } from "./tags.ts";
import { startTagAt, TagFinder } from "./tags.ts";

/** The elements to read, by resolved name: `text` for character data, or the vocabulary of their children. */
export type Vocabulary = ReadonlyMap<string, Vocabulary | "text">;

export function vocabulary(textNames: string, parents: Record<string, Vocabulary> = {}): Vocabulary {
  const texts = textNames.split(/\s+/).map((name) => [name, "text"] as const);
  return new Map<string, Vocabulary | "text">([...texts, ...Object.entries(parents)]);
}

export type Attributes = Record<string, ByteString | undefined>;

export interface Element {
  name: string;
  /** The usual prefix of its namespace. */
  namespace: string;
  attributes: Attributes | undefined;
  content: ByteString;
  children: readonly Element[];
}

/**
 * What the XML parser is given of an entry: the wanted elements that have attributes or children, well nested. Character
 * data is held back, because the parser copies it a character at a time and loses its place in ill-formed text.
 */
export interface Outline {
  xml: string;
  /** The elements of `xml` in the order in which they open, still without their attributes. */
  elements: Element[];
  fields: number;
}

/** Every element of an outline has this name: the parser makes a property of each name, which is slow for new ones. */
export const OUTLINE_NAME = "e";
const NO_CHILDREN: readonly Element[] = [];

export function outlineOf(tag: StartTag, content: ByteString, scope: Scope, wanted: Vocabulary) {
  const outline: Outline = { xml: "", elements: [], fields: 0 };
  return { outline, root: addElement(outline, tag, scope.resolve(tag.name), content, scope, wanted) };
}

function addElement(
  outline: Outline,
  tag: StartTag,
  { name, namespace }: ResolvedName,
  content: ByteString,
  scope: Scope,
  wanted: Vocabulary | "text",
): Element {
  if (++outline.fields > FEED_LIMITS.fields) {
    throw new FeedError("too_large", `An entry has more than ${FEED_LIMITS.fields} fields.`);
  }
  const element: Element = { name, namespace, attributes: undefined, content, children: NO_CHILDREN };
  const attributes = tag.attributes && safeAttributes(tag);
  if (wanted !== "text" && content.includes("<")) {
    outline.elements.push(element);
    outline.xml += attributes ? `<${OUTLINE_NAME}${attributes} >` : `<${OUTLINE_NAME}>`;
    element.children = addChildren(outline, content, scope, wanted);
    outline.xml += `</${OUTLINE_NAME}>`;
  } else if (attributes) {
    outline.elements.push(element);
    outline.xml += `<${OUTLINE_NAME}${attributes}/>`;
  }
  return element;
}

/** A start tag's attributes in a form that cannot lead the parser astray. */
function safeAttributes({ attributes, wellQuoted }: StartTag): ByteString {
  if (wellQuoted && !/=[^"']|^[^ ]|constructor|proto/.test(attributes)) return attributes;
  const quoted = wellQuoted ? attributes : (attributes.match(/\s[\w:-]+=(?:"[^"]*"|'[^']*')/g) ?? []).join("");
  // The parser takes an unquoted value for a name, and throws on names that JavaScript reserves.
  return ` ${quoted.replace(ATTRIBUTE, repairAttribute)}`;
}

const ATTRIBUTE = /([^\s="']+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s"']+))?|"[^"]*"|'[^']*'/g;

function repairAttribute(_whole: string, name?: string, value?: string): string {
  if (!name || !value || /^(?:constructor|prototype|__proto__)$/.test(name)) return " ";
  return /^["']/.test(value) ? `${name}=${value}` : `${name}="${value}"`;
}

function addChildren(outline: Outline, view: ByteString, outer: Scope, wanted: Vocabulary): Element[] {
  const elements: Element[] = [];
  const tags = new TagFinder(view);
  let unclosed: string[] | undefined;
  for (let at = tags.next(0); at >= 0; ) {
    const tag = startTagAt(view, at);
    if (!tag) {
      at = tags.next(at + 1);
      continue;
    }
    const scope = outer.within(tag.attributes);
    const resolved = scope.resolve(tag.name);
    const children = wanted.get(resolved.name);
    let end = tag.selfClosing ? tag.end : unclosed?.includes(tag.name) ? -1 : tags.endOf(tag);
    const isClosed = end >= 0 && !tag.selfClosing;
    if (end < 0) {
      unclosed = noteUnclosed(unclosed ?? [], tag.name);
      end = children ? nextWanted(tags, tag.end, outer, wanted) : tag.end;
    }
    if (children) elements.push(addElement(outline, tag, resolved, view.slice(tag.end, end), scope, children));
    at = tags.next(isClosed ? end + 2 : end);
  }
  return elements;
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
    if (tag && wanted.has(scope.resolve(tag.name).name)) return at;
  }
  return tags.view.length;
}
