import { nameOrHandle } from "../author.ts";
import { withLocalZone } from "../dates/zones.ts";
import { parseFeedDate } from "../dates.ts";
import { plainText, type TextType } from "../text/plain-text.ts";
import { webUrl } from "../urls.ts";
import { decodeText, decodeValue } from "./character-data.ts";
import { attribute, baseOf, firstOf } from "./element.ts";
import { type Element, vocabulary } from "./outline.ts";

export const PERSON = vocabulary("name", { "rdf:description": vocabulary("rdf:value") });

export const valueIn = (element: Element) => decodeValue(element.content);
export const labelIn = (element: Element) => textIn(element, "unsure");

export function dateIn(element: Element, language: string | null): string | null {
  const value = valueIn(element);
  const written = /[<&]/.test(value) ? (attributeInMarkup(value, "datetime") ?? labelIn(element)) : value;
  return parseFeedDate(withLocalZone(written, language));
}

/** No real address has `&amp;` in it, but one that was escaped and then put in CDATA does. */
const unescapeAgain = (address: string) => (address.includes("&") ? address.replaceAll("&amp;", "&") : address);

function addressIn(link: Element): string {
  const value = valueIn(link);
  return value.startsWith("<") ? (attributeInMarkup(value, "href") ?? labelIn(link)) : value;
}

/** Drupal fills a field with the markup that it would put on a page: `<time>` for a date, `<a>` for a link. */
function attributeInMarkup(markup: string, name: string): string | undefined {
  const value = new RegExp(`\\s${name}="([^"]*)"`).exec(markup)?.[1];
  return value && plainText(value, "html");
}

/** An element's text, read as its `type` attribute says, or else as such elements are usually filled. */
export function textIn(element: Element, usual: TextType): string {
  if (element.attributes.length === 0) return decodeText(element.content, usual);
  const type = attribute(element, "type").toLowerCase();
  const mode = attribute(element, "mode");
  if (type.includes("/") && !/^text\/|xml|multipart/.test(type)) return "";
  const raw = mode === "base64" ? Buffer.from(element.content, "base64").toString("latin1") : element.content;
  if (type.includes("xhtml") && mode !== "escaped") return decodeText(raw, raw.includes("<") ? "xhtml" : "html");
  if (type.includes("html")) return decodeText(raw, "html");
  return decodeText(raw, /^(?:text|plain|text\/plain)$/.test(type) ? "plain" : usual);
}

/** The names and handles in the parent's children that have these names, in the order of those. */
export function peopleIn(parent: Element, names: readonly string[]): string[] {
  const people: string[] = [];
  for (const name of names) {
    for (const person of parent.children) {
      if (person.name !== name) continue;
      // Atom's person has children; RSS has text in an element of the same name.
      const hasParts = person.children.length > 0 || /<(?:\w+:)?(?:email|uri)[\s>]/.test(person.content);
      const found = nameOrHandle(hasParts ? firstOf(person, ["name"], labelIn) : labelIn(person));
      if (found) people.push(found);
    }
  }
  return people;
}

/** The address of the parent's link with this relation, preferring one to a web page. */
export function linkOf(parent: Element, relation: string, base: string | null): string | null {
  let other: string | null = null;
  for (const link of parent.children) {
    if (link.name !== "link" || (attribute(link, "rel").toLowerCase() || "alternate") !== relation) continue;
    const href = attribute(link, "href");
    const url = webUrl(unescapeAgain(href || addressIn(link)), baseOf(link, base));
    const type = attribute(link, "type");
    const isNative = !href || link.namespace === parent.namespace;
    if (url && isNative && (type === "" || type.includes("html"))) return url;
    other ??= url;
  }
  return other;
}
