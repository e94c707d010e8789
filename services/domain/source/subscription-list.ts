import { decodeHTMLStrict } from "entities";
import { MAX_TAG_LENGTH } from "./labels.ts";

/** A feed that a file lists. */
export interface Outline {
  address: string;
  title: string | null;
  tags: string[];
}

/** A file that is neither OPML nor a list of addresses. The message says why. */
export class ListError extends Error {
  override readonly name = "ListError";
}

export const MAX_OUTLINES = 250_000;
const MAX_DEPTH = 50;
const LONGEST_VALUE = 4096;
const TOO_MANY = `A file can list at most ${MAX_OUTLINES} feeds`;

/** Refuses early, since a file of tiny parts would take far more memory than its own size. */
function partsOf(text: string, separator: RegExp): string[] {
  const most = 4 * MAX_OUTLINES;
  const parts = text.split(separator, most);
  if (parts.length === most) throw new ListError(TOO_MANY);
  return parts;
}

// Exporters leave quotes, ampersands and whole links unescaped in descriptions, which XML parsers refuse or misread.
// So a tag reaches to the next outline tag, and a value to a quote that another attribute or the tag's end follows.
const COMMENT = /<!--.*?(?:-->|$)/gs;
const BEFORE_TAG = /(?=<\/?(?:outline|body)[\s/>])/i;
const ATTRIBUTE = /(?<=[\s"'])([\w:-]{1,40})\s?=\s?(["'])(.*?)(?:\2(?=\s*(?:[\w:-]{1,40}\s?=\s?["']|\/?>))|$)/gs;

function attributesOf(tag: string): Map<string, string> {
  const attributes = new Map<string, string>();
  for (const [, name = "", , value = ""] of tag.matchAll(ATTRIBUTE)) attributes.set(name.toLowerCase(), value);
  return attributes;
}

function readOpml(xml: string): Outline[] {
  const outlines: Outline[] = [];
  const folders: (string | null)[] = [];
  for (const tag of partsOf(xml.replace(COMMENT, ""), BEFORE_TAG)) {
    if (/^<\/outline/i.test(tag)) folders.pop();
    if (!/^<outline/i.test(tag)) continue;
    const attributes = attributesOf(tag);
    const read = (name: string) => decodeHTMLStrict(attributes.get(name)?.slice(0, LONGEST_VALUE) ?? "").trim() || null;
    const type = read("type")?.toLowerCase();
    const title = read("text") ?? read("title");
    const address = read("xmlurl") ?? (type === "rss" || type === "link" ? (read("url") ?? read("htmlurl")) : null);
    // Liferea writes its saved searches as outlines.
    if (address && type !== "vfolder") {
      const tags = [...folders, ...(read("category")?.split(/[,/]/) ?? [])];
      outlines.push({ address, title, tags: tags.filter((name) => name !== null) });
    }
    if (tag[tag.lastIndexOf(">") - 1] === "/") continue;
    if (folders.push(address ? null : (title?.slice(0, MAX_TAG_LENGTH) ?? null)) > MAX_DEPTH && !address) {
      throw new ListError(`The file has folders more than ${MAX_DEPTH} deep`);
    }
    // Feeds that are never closed must not pile up.
    if (folders.length > MAX_DEPTH) folders.pop();
  }
  return outlines;
}

/** The address in a line, which may be a row of a spreadsheet or have a remark after it. */
function addressIn(line: string): string {
  const match = /(^|[\s,;"'<(])((?:https?|feed):\/\/[^\s"<>]+)/i.exec(line);
  if (!match) return line;
  const [, before = "", address = ""] = match;
  const closer = before === "(" ? ")" : before.trim();
  return (closer ? (address.split(closer)[0] ?? address) : address).replace(/[,;]$/, "");
}

function readLines(text: string): Outline[] {
  return partsOf(text, /[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => /[^,;]/.test(line) && !line.startsWith("#"))
    .map((line) => ({ address: addressIn(line), title: null, tags: [] }));
}

/** Reads OPML, or a plain list with an address on each line. */
export function readSubscriptionList(text: string): Outline[] {
  const isOpml = /<(?:opml|outline)[\s>]/i.test(text);
  if (!isOpml && /^\s*(?:<(?!https?:)|[{[]\s*["{[])|\0/.test(text)) {
    throw new ListError("The file is neither OPML nor a list of addresses, one on each line");
  }
  if (isOpml && !/<\/(?:body|opml)\s*>|<body\s*\/>/i.test(text)) {
    throw new ListError("The OPML file is cut off: it has no </body> or </opml>");
  }
  const outlines = isOpml ? readOpml(text) : readLines(text);
  if (outlines.length === 0) throw new ListError("The file lists no feed");
  if (outlines.length > MAX_OUTLINES) throw new ListError(TOO_MANY);
  return outlines;
}
