import { plainText } from "../feed/text/plain-text.ts";
import { isRecord, jsonIn } from "../json.ts";
import { DECLARED_LIMITS } from "./limits.ts";
import { type Element, Text } from "./nodes.ts";
import type { Page } from "./page.ts";
import { textOf } from "./text.ts";

/** Something that a page declares, in the terms of schema.org. Its values are the page's own, and may be anything. */
export type Thing = Record<string, unknown>;

const DEEPEST_THING = 16;
const LONGEST_PROPERTY = 1000;

export const isThing: (value: unknown) => value is Thing = isRecord;

/** Any property may hold one value or several. */
export const valuesOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : value == null ? [] : [value]);

/** Such as `NewsArticle`, without the vocabulary's address. */
export function typesOf(thing: Thing): string[] {
  return valuesOf(thing["@type"]).flatMap((type) =>
    typeof type === "string" ? (type.split(/[/:#]/).pop() ?? []) : [],
  );
}

/** A property's first text, as one clean line, or null. */
export function declaredText(value: unknown): string | null {
  const [first] = valuesOf(value);
  const text = isThing(first) ? first["@value"] : first;
  return (typeof text === "string" && plainText(text, "unsure")) || null;
}

/** Every object in the page's JSON-LD, the outer before the inner. A script that is not JSON is passed over. */
export function jsonLd(page: Page): Thing[] {
  const things: Thing[] = [];
  const collect = (value: unknown, depth: number) => {
    if (typeof value !== "object" || value === null || depth > DEEPEST_THING) return;
    if (isThing(value)) things.push(value);
    for (const inner of Object.values(value)) collect(inner, depth + 1);
  };
  const scripts = page.all("script").filter((script) => /ld\+json/i.test(script.rawAttribute("type")));
  let room = DECLARED_LIMITS.jsonBytes;
  for (const script of scripts.slice(0, DECLARED_LIMITS.scripts)) {
    const [content] = script.children;
    if (!(content instanceof Text) || content.end - content.start > room) continue;
    room -= content.end - content.start;
    collect(parseJson(content.text), 0);
  }
  return things;
}

/** Templates wrap the JSON in comments or CDATA, and leave line breaks in its strings. */
function parseJson(script: string): unknown {
  const start = script.search(/\{|\[\s*\{/);
  const end = script.lastIndexOf("}") + 1;
  const json = script.slice(start, end) + (script[start] === "[" ? "]" : "");
  return jsonIn(json) ?? jsonIn(json.replace(/[\t\r\n]/g, " ")) ?? null;
}

/** The page's microdata in the shape of JSON-LD, the outer before the inner. Long texts are cut. */
export function microdata(page: Page): Thing[] {
  const things: Thing[] = [];
  const open: { scope: Element; thing: Thing }[] = [];
  let room = DECLARED_LIMITS.properties;
  for (const element of page.elements) {
    const names = element.rawAttribute("itemprop").slice(0, LONGEST_PROPERTY);
    const isScope = element.has("itemscope");
    if (!names && !isScope) continue;
    if (room-- === 0) break;
    while (open.at(-1)?.scope.contains(element) === false) open.pop();
    const owner = open.at(-1)?.thing;
    let thing: Thing | undefined;
    if (isScope) {
      thing = Object.assign(Object.create(null), { "@type": element.attribute("itemtype")?.split(/\s+/) }) as Thing;
      things.push(thing);
      open.push({ scope: element, thing });
    }
    if (!owner || !names) continue;
    const value = thing ?? propertyOf(element);
    for (const name of names.match(/\w+/g) ?? []) {
      owner[name] ??= [];
      (owner[name] as unknown[]).push(value);
    }
  }
  return things;
}

function propertyOf(element: Element): string {
  const stated = element.attribute("content") ?? element.attribute("datetime");
  return stated ?? element.attribute("href") ?? element.attribute("src") ?? textOf(element, LONGEST_PROPERTY);
}

/** The first content of each `<meta>`, by its name, property or http-equiv in lower case. */
export function metaTags(page: Page): Map<string, string> {
  const tags = new Map<string, string>();
  for (const meta of page.all("meta")) {
    for (const attribute of ["property", "name", "http-equiv"]) {
      const name = meta.rawAttribute(attribute).toLowerCase();
      const content = name && !tags.has(name) && meta.attribute("content")?.trim();
      if (content) tags.set(name, content);
    }
  }
  return tags;
}

/** The text of `<title>`, or "". */
export function documentTitle(page: Page): string {
  const title = page.all("title").find((element) => element.parent?.name !== "svg");
  return title ? textOf(title) : "";
}
