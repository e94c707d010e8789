import { isRecord } from "../../json.ts";
import type { ByteString } from "../byte-view.ts";
import { FeedError } from "../feed-error.ts";
import type { Span } from "../format.ts";
import { checkEntryCount, FEED_LIMITS } from "../limits.ts";

export type JsonObject = Record<string, unknown>;

export interface JsonSplit {
  /** The document's members; `items`, if it is there, is empty. */
  head: JsonObject;
  /** The whole objects in `items`. */
  items: Span[];
  cutOff: boolean;
}

export const objectsOf = (value: unknown) => (Array.isArray(value) ? value.filter(isRecord) : []);

/** Finds the objects of a document's `items` array without parsing them. Null if the document is not an object. */
export function splitJson(bytes: Buffer): JsonSplit | null {
  const view = bytes.toString("latin1");
  if (/^[\s\xef\xbb\xbf]*\[\s*[[\]{"\d]/.test(view)) return null;
  const start = view.search(/\{\s*"/);
  if (start < 0) return null;
  const items: Span[] = [];
  let list: Span | undefined;
  let inList = false;
  let depth = 0;
  let itemStart = 0;
  let lastString = 0;
  let lastMemberEnd = start + 1;
  let end = -1;
  for (let i = start; i < view.length && end < 0; i++) {
    const character = view[i];
    if (character === '"') {
      lastString = i;
      i = closingQuote(view, i);
    } else if (character === "{" || character === "[") {
      if (++depth > FEED_LIMITS.nesting) {
        throw new FeedError("too_deep", `The JSON nests more than ${FEED_LIMITS.nesting} deep.`);
      }
      if (depth === 3) itemStart = i;
      // PHP writes a list that has lost an element as an object whose keys are numbers.
      const isList = depth === 2 && (character === "[" || /^\{\s*"\d+"/.test(view.slice(i, i + 100)));
      if (isList && !list && view.startsWith('"items"', lastString)) {
        list = { start: i, end: view.length };
        inList = true;
      }
    } else if (character === "}" || character === "]") {
      depth--;
      if (inList && depth === 2 && character === "}") checkEntryCount(items.push({ start: itemStart, end: i + 1 }));
      if (inList && depth === 1 && list) [list.end, inList] = [i + 1, false];
      if (depth === 1) lastMemberEnd = i + 1;
      if (depth === 0) end = i;
    } else if (character === "," && depth === 1) lastMemberEnd = i;
  }
  const text = (from: number, to: number) => bytes.toString("utf8", from, to);
  const headEnd = end < 0 ? lastMemberEnd : end;
  const members = list ? `${text(start, list.start)}[]${text(list.end, headEnd)}` : text(start, headEnd);
  return { head: parseObject(`${members}}`), items, cutOff: end < 0 };
}

function closingQuote(view: ByteString, opening: number): number {
  for (let at = view.indexOf('"', opening + 1); at >= 0; at = view.indexOf('"', at + 1)) {
    let before = at - 1;
    while (view[before] === "\\") before--;
    if ((at - before) % 2 === 1) return at;
  }
  return view.length;
}

/** Parses an object, forgiving the faults of JSON made from templates: raw line breaks, stray backslashes, a last comma. */
export function parseObject(text: string): JsonObject {
  try {
    return JSON.parse(text);
  } catch {
    try {
      return JSON.parse(rewrite(text, repairString, (between) => between.replace(/,(?=\s*[\]}])/g, "")));
    } catch (error) {
      const reason = (error as Error).message.replace(/[^ -~]/g, "?").replace(/(?: in JSON)? at position.*/, "");
      throw new FeedError("malformed", `The JSON cannot be read: ${reason}`);
    }
  }
}

/** The same JSON with every number in quotes, so that none is rounded. */
export function quoteNumbers(text: string): string {
  return rewrite(text, repairString, (between) => between.replace(/-?\d[\d.eE+-]*/g, '"$&"'));
}

const repairString = (literal: string) =>
  literal.replace(/(\\(?:["\\/bfnrt]|u[\da-fA-F]{4}))|\\'|\\|[^ -\uffff]/g, (found, valid) => {
    return valid ?? (found === "\\'" ? "'" : JSON.stringify(found).slice(1, -1));
  });

function rewrite(text: string, strings: (literal: string) => string, rest: (between: string) => string): string {
  let result = "";
  let from = 0;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', from)) {
    const end = closingQuote(text, at) + 1;
    result += rest(text.slice(from, at)) + strings(text.slice(at, end));
    from = end;
  }
  return result + rest(text.slice(from));
}
