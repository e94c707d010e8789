import { decodeHTMLStrict } from "entities";
import { readAddressList } from "./address-list.ts";
import { cleanTitle, MAX_TAG_LENGTH } from "./labels.ts";
import { ListError, type Outline } from "./outline.ts";
import { OTHERS_SETTING, settingsOfOutline } from "./outline-settings.ts";

const MAX_OUTLINES = 250_000;
const MAX_DEPTH = 50;
const LONGEST_VALUE = 4096;
const LONGEST_LINE = 1_000_000;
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

const decoded = (value = "") => decodeHTMLStrict(value.slice(0, LONGEST_VALUE)).trim();

function attributesOf(tag: string) {
  const attributes = new Map<string, string>();
  const settings: [string, string][] = [];
  for (const [, name = "", , value = ""] of tag.matchAll(ATTRIBUTE)) {
    if (OTHERS_SETTING.test(name)) settings.push([name, decoded(value)]);
    else attributes.set(name.toLowerCase(), value);
  }
  return { attributes, settings };
}

function readOpml(xml: string): Outline[] {
  const outlines: Outline[] = [];
  const folders: (string | null)[] = [];
  for (const tag of partsOf(xml.replace(COMMENT, ""), BEFORE_TAG)) {
    if (/^<\/outline/i.test(tag)) folders.pop();
    if (!/^<outline/i.test(tag)) continue;
    const { attributes, settings } = attributesOf(tag);
    const read = (name: string) => decoded(attributes.get(name)) || null;
    const type = read("type")?.toLowerCase();
    const title = read("text") ?? read("title");
    const address = read("xmlurl") ?? (type === "rss" || type === "link" ? (read("url") ?? read("htmlurl")) : null);
    // Liferea writes its saved searches as outlines.
    if (address && type !== "vfolder") {
      const tags = [...folders, ...(read("category")?.split(/[,/]/) ?? [])];
      const carried = settings.length > 0 || type?.includes("+") ? settingsOfOutline(type ?? "", settings) : undefined;
      outlines.push({ address, title, tags: tags.filter((name) => name !== null), ...carried });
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

function linesOf(text: string): string[] {
  partsOf(text, /:\/\//);
  const lines = partsOf(text, /[\r\n]+/);
  if (lines.some((line) => line.length > LONGEST_LINE)) {
    throw new ListError(`A line can have at most ${LONGEST_LINE} characters. Put each address on its own line`);
  }
  return lines;
}

/** Bytes that are not in the file's encoding would give another address or tag. A title can be left to the feed. */
function withoutGarbledText(outline: Outline): Outline {
  const garbled = [outline.address, ...outline.tags].find((text) => text.includes("\ufffd"));
  if (garbled) throw new ListError(`The file is not in UTF-8, as "${cleanTitle(garbled)}" shows. Save it as UTF-8`);
  return outline.title?.includes("\ufffd") ? { ...outline, title: null } : outline;
}

/** Reads OPML, a plain list of addresses, or a spreadsheet with a column of them. */
export function readSubscriptionList(text: string): Outline[] {
  const isOpml = /<(?:opml|outline)[\s>]/i.test(text);
  if (!isOpml && /^\s*(?:<(?!https?:)|[{[]\s*["{[])|\0/.test(text)) {
    throw new ListError("The file is neither OPML nor a list of addresses, one on each line");
  }
  if (isOpml && !/<\/(?:body|opml)\s*>|<body\s*\/>/i.test(text)) {
    throw new ListError("The OPML file is cut off: it has no </body> or </opml>");
  }
  const outlines = isOpml ? readOpml(text) : readAddressList(linesOf(text));
  if (outlines.length === 0) throw new ListError("The file lists no feed");
  if (outlines.length > MAX_OUTLINES) throw new ListError(TOO_MANY);
  return outlines.map(withoutGarbledText);
}
