import { authorship } from "../author.ts";
import type { Depth, Draft, Inherited } from "../format.ts";
import { entryKind, isBlueskyId } from "../kind.ts";
import { cleanId } from "../text/clean.ts";
import { isAbsolute, webUrl } from "../urls.ts";
import { namesOf } from "./attributes.ts";
import { attribute, baseOf, firstOf } from "./element.ts";
import { dateIn, labelIn, linkOf, PERSON, peopleIn, textIn, valueIn } from "./fields.ts";
import { MEDIA, type Media, readMedia } from "./media.ts";
import { type Element, vocabulary } from "./outline.ts";

// Each list is in order of preference.
const TITLES = ["title", "dc:title"];
const AUTHORS = ["author", "dc:creator", "itunes:author", "dcterms:creator"];
const BODIES = [
  "summary",
  "description",
  "content:encoded",
  "content",
  "itunes:summary",
  "dc:description",
  "dcterms:abstract",
  "xhtml:body",
  "yandex:full-text",
  "itunes:subtitle",
];
const BODY_RANKS = new Map(BODIES.map((name, rank) => [name, rank]));
const UPDATED = ["updated", "modified", "dcterms:modified"];
const PUBLISHED = ["published", "issued", "pubdate", "dc:date", "dcterms:issued", "dcterms:date", "dcterms:created"];
const DATES = [...PUBLISHED, ...UPDATED, "created"];

export const ENTRY = vocabulary(
  `yt:videoid id guid link category dc:subject dc:language enclosure itunes:image media:thumbnail media:description
  media:title media:player feedburner:origlink ${[...TITLES, ...AUTHORS, ...BODIES, ...DATES].join(" ")}`,
  { ...MEDIA, author: PERSON, "dc:creator": PERSON, source: vocabulary("", { author: PERSON }) },
);

const idIn = (element: Element) => cleanId(valueIn(element));
const firstDate = (entry: Element, names: string[], language: string | null) =>
  firstOf(entry, names, (element) => dateIn(element, language));

export function readEntry(entry: Element, feed: Inherited, depth: Depth): Draft {
  const base = baseOf(entry, feed.base);
  const media = readMedia(entry, base);
  const videoId = firstOf(entry, ["yt:videoid"], idIn);
  const id = videoId ?? firstOf(entry, ["id", "guid"], idIn) ?? (cleanId(aboutOf(entry)) || null);
  const url = linkOf(entry, "alternate", base) ?? permalinkOf(entry, base);
  const title = firstOf(entry, TITLES, labelIn) ?? (media.title ? labelIn(media.title) || null : null);
  const language = attribute(entry, "xml:lang") || (firstOf(entry, ["dc:language"], labelIn) ?? feed.language);
  const published = firstDate(entry, PUBLISHED, language);
  const updated = firstDate(entry, UPDATED, language);
  const people = peopleIn(entry, AUTHORS);
  const ofSource = firstOf(entry, ["source"], (source) => peopleIn(source, ["author"]));
  const { author, authors } = authorship(ofSource ? people.concat(ofSource) : people, feed.authors);
  const isLive = entry.name === "podcast:liveitem" && attribute(entry, "status").toLowerCase() === "live";
  const plainBody = videoId ? "media:description" : isBlueskyId(id) ? "description" : null;
  // An entry with no id or link is known by its text.
  const { summary, text } = readBodies(entry, media, plainBody, depth === "whole" || !(id ?? url));
  return {
    id,
    title,
    url,
    original_url: firstOf(entry, ["feedburner:origlink"], (link) => webUrl(valueIn(link), base)),
    author,
    authors: people.length > 0 ? people : authors,
    summary,
    thumbnail_url: media.thumbnail,
    published_at: published ?? updated ?? firstDate(entry, ["created"], language),
    updated_at: updated,
    isDatedByUpdate: published === null,
    kind: isLive ? "stream" : videoId ? "video" : entryKind({ id, url, title }, feed.kind, media.hasPlayer),
    text,
    categories: depth === "whole" ? categoriesOf(entry) : [],
    enclosures: media.attached.concat(media.contents),
    language,
    structured: null,
  };
}

function aboutOf(entry: Element): string {
  const name = namesOf(entry.attributes).find((key) => /(?:^|:)about$/.test(key));
  return name ? attribute(entry, name) : "";
}

function permalinkOf(entry: Element, base: string | null): string | null {
  return firstOf(entry, ["guid", "id"], (guid) => {
    const claim = (attribute(guid, "isPermaLink") || attribute(guid, "isPermalink")).toLowerCase();
    const value = valueIn(guid);
    // A guid is a permalink by default, but most that are not addresses fail to say so.
    const isLink = isAbsolute(value) ? claim !== "false" : claim === "true" && value.startsWith("/");
    return isLink ? webUrl(value, base) : null;
  });
}

/** The first body that has text, and the longest. `plainName` is a body that this platform fills with plain text. */
function readBodies(entry: Element, media: Media, plainName: string | null, needsLongest: boolean) {
  const own = entry.children.filter(({ name }) => BODY_RANKS.has(name));
  if (own.length > 1) own.sort((a, b) => (BODY_RANKS.get(a.name) ?? 0) - (BODY_RANKS.get(b.name) ?? 0));
  let summary = "";
  let text = "";
  const seen: string[] = [];
  for (const body of media.descriptions.length > 0 ? media.descriptions.concat(own) : own) {
    // Decoding never lengthens a body by much, and podcasts repeat theirs in three elements.
    if (body.content.length <= text.length || seen.includes(body.content)) continue;
    // iTunes' fields are shortened copies, unless they are the longest as written.
    if (text && body.namespace === "itunes" && seen.some(({ length }) => length >= body.content.length)) continue;
    const candidate = textIn(body, body.name === plainName ? "plain" : "html");
    if (seen.length < 3) seen.push(body.content);
    summary ||= candidate;
    if (candidate.length > text.length) text = candidate;
    if (summary && !needsLongest) break;
  }
  for (const caption of media.captions) if (!summary) summary = text = textIn(caption, "html");
  return { summary: summary || null, text: text || null };
}

function categoriesOf(entry: Element): string[] {
  const categories: string[] = [];
  for (const child of entry.children) {
    if (child.name !== "category" && child.name !== "dc:subject") continue;
    categories.push(attribute(child, "label") || attribute(child, "term") || labelIn(child));
  }
  return categories;
}
