import { isRecord } from "../../json.ts";
import { FeedError } from "../feed-error.ts";
import { quoteNumbers } from "../json/split.ts";
import { FEED_LIMITS } from "../limits.ts";

/** Parsing takes some ten times a document's size in memory. */
const DOCUMENT_BYTES = 32 * 1024 * 1024;
/** A number that a double may round, such as a post's id. */
const LONG_NUMBER = /[:[,]\s*\d{16}/;

export const ROOT_PATH = ".";

export function parseDocument(bytes: Buffer): unknown {
  if (bytes.length > DOCUMENT_BYTES) throw new FeedError("too_large", "The JSON document is larger than 32 MiB.");
  const text = bytes.toString().trim();
  let document: unknown;
  try {
    document = JSON.parse(text);
    if (LONG_NUMBER.test(text)) document = JSON.parse(quoteNumbers(text));
  } catch {
    throw new FeedError(
      "malformed",
      `The document is ${text.startsWith("<") ? "HTML or XML, not" : "not valid"} JSON.`,
    );
  }
  checkNesting(document, 0);
  return document;
}

function checkNesting(value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  if (depth >= FEED_LIMITS.nesting)
    throw new FeedError("too_deep", `The JSON nests more than ${FEED_LIMITS.nesting} deep.`);
  for (const inner of Array.isArray(value) ? value : Object.values(value)) checkNesting(inner, depth + 1);
}

/** Names joined by dots. JSONPath's `$`, `[0]` and a final `[*]` are taken too, since people write them. */
export function valueAt(root: unknown, path: string): unknown {
  const plain = /[$[]/.test(path) ? path.replace(/^\$(?=$|[.[])|\[\*?\]$/g, "").replace(/\[(\d+)\]/g, ".$1") : path;
  let value = root;
  for (const step of plain.split(".")) {
    if (step === "") continue;
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, step)) return undefined;
    value = (value as Record<string, unknown>)[step];
  }
  return value;
}

export function textAt(root: unknown, path: string): string | undefined {
  const value = valueAt(root, path);
  return typeof value === "string" || typeof value === "number" ? `${value}`.trim() || undefined : undefined;
}

/** The members of a list: an array, or an object that holds only objects, under their ids. */
export function membersOf(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value.filter((member) => member !== null);
  return isRecord(value) && Object.values(value).every(isRecord) ? Object.values(value) : undefined;
}

/** A name that a path can hold. */
export const isStep = (name: string) => /^[^.[\]\s\p{Cc}\p{Cs}]{1,40}$/u.test(name) && name !== "$";
