import { escapeHtml, type Markup } from "../markup.ts";

const TAGS = "b strong i em u ins s strike del span tg-spoiler tg-emoji a code pre blockquote".split(" ");

/** Telegram allows 4,096 characters without markup, and 100 links or styled spans. */
const LIMITS = { characters: 4096, spans: 100 };

/** Why Telegram would refuse a message's HTML. */
export function faultInHtml(html: string): string | undefined {
  const open: string[] = [];
  for (const [found, closes, name = ""] of html.toLowerCase().matchAll(/<(\/?)([a-z-]+)[^<>]*>|</g)) {
    if (found === "<") return "a < that starts no tag must be written &lt;";
    if (!TAGS.includes(name)) return `Telegram has no <${name}> tag`;
    if (!closes) open.push(name);
    else if (open.pop() !== name) return `</${name}> does not match the tag before it`;
  }
  if (open.length > 0) return `<${open.at(-1)}> is not closed`;
  if (html.split("</").length - 1 > LIMITS.spans) return `it has over ${LIMITS.spans} tags`;
  const shown = html.replace(/<[^>]*>/g, "").replace(/&(lt|gt|amp|quot);/g, "&");
  if (html && !shown.trim()) return "it shows no text";
  return shown.length > LIMITS.characters ? `it gives over ${LIMITS.characters} characters` : undefined;
}

export const telegramMarkup: Markup = {
  name: "Telegram's HTML, such as <b> and <a href>",
  escape: escapeHtml,
  // With its markup a message may have 32,768 bytes, and only 4,096 of its characters can be wider than a byte.
  longest: 24_000,
  faultIn: faultInHtml,
};
