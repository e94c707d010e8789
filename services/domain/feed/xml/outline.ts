import type { ByteString } from "../byte-view.ts";
import { FeedError } from "../feed-error.ts";
import { FEED_LIMITS } from "../limits.ts";
import { type Attributes, attributesOf } from "./attributes.ts";
import type { ResolvedName, Scope } from "./namespaces.ts";
import type { StartTag } from "./tags.ts";
import { startTagAt, TagFinder } from "./tags.ts";

/** The elements to read, by resolved name: `text` for character data, or the vocabulary of their children. */
export type Vocabulary = ReadonlyMap<string, Vocabulary | "text">;

export function vocabulary(textNames: string, parents: Record<string, Vocabulary> = {}): Vocabulary {
  const texts = textNames.split(/\s+/).map((name) => [name, "text"] as const);
  return new Map<string, Vocabulary | "text">([...texts, ...Object.entries(parents)]);
}

export interface Element {
  name: string;
  /** The usual prefix of its namespace. */
  namespace: string;
  attributes: Attributes;
  content: ByteString;
  children: readonly Element[];
}

/** How many elements have been read of one entry. */
interface Tally {
  fields: number;
}

const NO_CHILDREN: readonly Element[] = [];

/** Reads an element from its start tag and content, keeping the descendants that the vocabulary names. */
export function readElement(tag: StartTag, content: ByteString, scope: Scope, wanted: Vocabulary): Element {
  return elementOf({ fields: 0 }, tag, scope.resolve(tag.name), content, scope, wanted);
}

function elementOf(
  tally: Tally,
  tag: StartTag,
  { name, namespace }: ResolvedName,
  content: ByteString,
  scope: Scope,
  wanted: Vocabulary | "text",
): Element {
  if (++tally.fields > FEED_LIMITS.fields) {
    throw new FeedError("too_large", `An entry has more than ${FEED_LIMITS.fields} fields.`);
  }
  const children = wanted !== "text" && content.includes("<") ? childrenOf(tally, content, scope, wanted) : NO_CHILDREN;
  return { name, namespace, attributes: attributesOf(tag), content, children };
}

function childrenOf(tally: Tally, view: ByteString, outer: Scope, wanted: Vocabulary): Element[] {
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
    if (children) elements.push(elementOf(tally, tag, resolved, view.slice(tag.end, end), scope, children));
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
