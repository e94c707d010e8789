import type { ByteString } from "../byte-view.ts";
import { FeedError } from "../feed-error.ts";
import { rawParser } from "./parser.ts";
import type { StartTag } from "./tags.ts";

/** Names and undecoded values, in turn. A tag has so few that searching them is faster than making a map. */
export type Attributes = readonly ByteString[];

const NO_ATTRIBUTES: Attributes = [];

/** Nearly every tag is written so. The parser would give these values as they stand, and take ten times as long. */
const PLAIN = /^(?:[ \t\r\n]+(?!constructor=|prototype=)[a-zA-Z][\w:.-]*="[^"\r]*"){0,50}[ \t\r\n]*$/;
const SPACE = 0x20;

export function attributesOf(tag: StartTag): Attributes {
  if (tag.attributes === "") return NO_ATTRIBUTES;
  return tag.wellQuoted && PLAIN.test(tag.attributes) ? splitPlain(tag.attributes) : parseOdd(tag);
}

/** Of two with one name, the last counts. */
export function rawValue(attributes: Attributes, name: string): ByteString | undefined {
  for (let at = attributes.length - 2; at >= 0; at -= 2) if (attributes[at] === name) return attributes[at + 1];
  return undefined;
}

export const namesOf = (attributes: Attributes) => attributes.filter((_, at) => at % 2 === 0);

function splitPlain(text: ByteString): Attributes {
  const attributes: ByteString[] = [];
  for (let from = 0, open = text.indexOf('"'); open >= 0; open = text.indexOf('"', from)) {
    while (text.charCodeAt(from) <= SPACE) from++;
    const close = text.indexOf('"', open + 1);
    attributes.push(text.slice(from, open - 1), text.slice(open + 1, close));
    from = close + 1;
  }
  return attributes;
}

const parse = rawParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  // Without one of these the parser builds its own at every call, even though it decodes nothing.
  entityDecoder: { decode: String, reset() {}, setXmlVersion() {}, addInputEntities() {}, setExternalEntities() {} },
});

function parseOdd(tag: StartTag): Attributes {
  try {
    return Object.entries<ByteString>(parse(`<e${safeAttributes(tag)}/>`)[0][":@"] ?? {}).flat();
  } catch (error) {
    throw new FeedError("malformed", `The XML cannot be read: ${(error as Error).message.slice(0, 100)}`);
  }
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
