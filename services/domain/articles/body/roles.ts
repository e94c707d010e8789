import type { Element } from "../../html/nodes.ts";
import { namesIn, SAYS } from "./names.ts";

/** What an element's name and attributes say that it is. Its shape may overrule them. */
export const PLAIN = 0;
/** It says that it holds the article's text. */
export const BODY = 1;
/** Clutter if it is short, though pages also wrap paragraphs in it. */
export const DOUBTFUL = 2;
/** Navigation, advertising and the like. */
export const CLUTTER = 3;
/** Clutter that may be longer than the article and look just like it: comments, footers, notices about cookies. */
export const APART = 4;

/** A longer id is made from the words of a heading. */
const LONGEST_ID = 30;

const tagRoles = (role: number, names: string) => names.split(" ").map((name) => [name, role] as const);
const TAG_ROLES = new Map([
  ...tagRoles(CLUTTER, "aside button dialog figcaption menu nav noscript"),
  ...tagRoles(APART, "footer"),
  ...tagRoles(DOUBTFUL, "figure form header label"),
]);
/** Their classes tell of the whole page. */
const FRAMES = new Set(["html", "body", "main"]);
/** Their ids are made from their words, for links to point at. */
const ANCHORS = new Set(["h1", "h2", "h3", "h4", "h5", "h6", "span", "a", "p"]);
const LANDMARKS = /^(?:navigation|complementary|contentinfo|banner|search|(?:alert)?dialog|menu|tooltip|toolbar)/;

export function roleOf(element: Element): number {
  const byTag = TAG_ROLES.get(element.name) ?? PLAIN;
  if (!element.hasAttributes || FRAMES.has(element.name)) return byTag;
  if (element.rawAttribute("itemprop").includes("articleBody")) return BODY;
  const id = element.rawAttribute("id");
  const hasOwnId = id !== "" && id.length < LONGEST_ID && !ANCHORS.has(element.name);
  const said = namesIn(element, "class") | (hasOwnId ? namesIn(element, "id") : 0);
  if (byTag === APART || said & SAYS.apart) return APART;
  if (byTag === CLUTTER) return CLUTTER;
  if (said & SAYS.body) return BODY;
  const landmark = element.rawAttribute("role");
  if (said & SAYS.clutter || isHidden(element) || (landmark !== "" && LANDMARKS.test(landmark))) return CLUTTER;
  return said & SAYS.doubtful ? DOUBTFUL : byTag;
}

export function isHidden(element: Element): boolean {
  // React sends the late parts of a page hidden, with ids such as `S:1`, and a script shows them.
  if (element.has("hidden")) return !element.rawAttribute("id").startsWith("S:");
  const style = element.rawAttribute("style");
  return style !== "" && /display\s*:\s*none|visibility\s*:\s*hidden/i.test(style);
}

export const isForScreenReaders = (element: Element) => (namesIn(element, "class") & SAYS.forScreenReaders) !== 0;
