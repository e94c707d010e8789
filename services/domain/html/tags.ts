import { BLOCK, keyOf, roleOf } from "../feed/text/html-tags.ts";

/** How an element of one name is parsed and laid out. */
export interface Tag {
  name: string;
  /** It begins and ends a line. */
  isBlock: boolean;
  isHeading: boolean;
  /** It has no content and no end tag. */
  isVoid: boolean;
  /** Its content is text, up to its end tag, whatever it looks like. */
  isRaw: boolean;
  /** Its content is not text that a reader sees. */
  isUnseen: boolean;
  /** It may stand in `<head>`. */
  isMetadata: boolean;
  /** Open elements that its start tag ends. */
  ends: readonly string[];
}

const words = (list: string) => list.trim().split(/\s+/);

const VOID = words("area base br col embed frame hr img input link meta param source track wbr");
const RAW = words("iframe noembed noframes script style textarea title");
const UNSEEN = [...RAW, ...words("audio canvas datalist head noscript object rp rt select svg template video")];
const METADATA = words("base link meta noscript script style template title");
/** In a feed's summary these part words, but on a page they stand within a line. */
const IN_LINE = words("area audio button canvas embed iframe img input noscript object param picture select svg video");
const ENDS_PARAGRAPH = words(`address article aside blockquote center details dialog div dl fieldset figcaption figure
  footer form header hgroup hr main menu nav ol p pre section summary table ul`);
const HEADINGS = words("h1 h2 h3 h4 h5 h6");

const ENDS: Record<string, string[]> = {
  ...Object.fromEntries([...ENDS_PARAGRAPH, ...HEADINGS].map((name) => [name, ["p"]])),
  a: ["a"],
  li: ["p", "li"],
  dd: ["p", "dd", "dt"],
  dt: ["p", "dd", "dt"],
  td: ["td", "th"],
  th: ["td", "th"],
  tr: ["tr"],
  tbody: ["thead", "tbody"],
  tfoot: ["thead", "tbody"],
  option: ["option"],
  rp: ["rp", "rt"],
  rt: ["rp", "rt"],
  body: ["head"],
};

export function describeTag(name: string): Tag {
  return {
    name,
    isBlock: roleOf(keyOf(name)) === BLOCK && !IN_LINE.includes(name),
    isHeading: HEADINGS.includes(name),
    isVoid: VOID.includes(name),
    isRaw: RAW.includes(name),
    isUnseen: UNSEEN.includes(name),
    isMetadata: METADATA.includes(name),
    ends: Object.hasOwn(ENDS, name) ? (ENDS[name] as string[]) : [],
  };
}

const COMMON = words("b button code em g html i label path picture small span strong sup time use");

/** By the key that `extendKey` builds, so that a usual tag costs no string. */
export const USUAL_TAGS = new Map(
  [...VOID, ...UNSEEN, ...Object.keys(ENDS), ...COMMON].map((name) => [keyOf(name), describeTag(name)]),
);
