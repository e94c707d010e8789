import { isRecord } from "../../json.ts";
import { parseFeedDate } from "../dates.ts";
import type { Mapping } from "../state-feed/mapping.ts";
import { isStep, membersOf, ROOT_PATH, textAt } from "./paths.ts";

const SAMPLE = 50;
const MOST_PATHS = 500;
const DEEPEST_LIST = 8;
const DEEPEST_FIELD = 3;
const MOST_LISTS = 6;

const isAddress = (text: string) => /^(?:https?:\/\/|\/)\S+$/.test(text);
const isWords = (text: string) => /\p{L}/u.test(text) && !isAddress(text);
const patterns = (list: string) => list.split(" ").map((pattern) => new RegExp(`^(?:${pattern})$`));

/** Each field's usual names, the likeliest first, in lower case and without `_` and `-`; and a test of its values. */
const FIELDS: [keyof Mapping, RegExp[], (text: string) => boolean][] = [
  ["id", patterns("id|uuid|uid|guid|objectid .*(?:id|identifier|number)|key slug"), () => true],
  ["url", patterns("htmlurl|weburl|canonicalurl link permalink url|href|uri .*(?:url|link)"), isAddress],
  [
    "title",
    patterns("title|headline|heading|subject .*(?:title|headline) name .*name summary label|message|text"),
    isWords,
  ],
  [
    "summary",
    patterns("summary|excerpt|abstract|teaser description .*(?:description|summary) content|body|text"),
    isWords,
  ],
  [
    "published_at",
    patterns(
      "(?:first|web)?(?:date)?(?:published|publication|pub|publish|posted|released?)(?:at|on|date|time)? dategmt date|dateadded|created(?:at|utc)? time|timestamp (?!due|end|expir).*(?:date|time|at)|date.*",
    ),
    (text) => parseFeedDate(text) !== null,
  ],
  [
    "author",
    patterns("(?:author|creator|byline)s?(?:.0)?(?:.?(?:name|displayname|login))? by|user(?:.?(?:name|login))?"),
    isWords,
  ],
  ["thumbnail_url", patterns(".*(?:thumbnail|image|featuredmedia)(?:.?(?:url|src))?"), isAddress],
];
/** Objects that only wrap an item or one of its values. */
const WRAPPERS = /^(?:data|node|attributes|fields|properties|source|cve)\.|\.(?:rendered|value|text|en)$/g;
const NOT_A_PAGE = /(?:image|thumbnail|avatar|icon|logo|media|api|comments?)url$/;

export function leafPaths(sample: unknown[]): string[] {
  const paths = new Set<string>();
  const visit = (value: unknown, path: string, depth: number) => {
    if (typeof value === "string" || typeof value === "number") paths.add(path || ROOT_PATH);
    else if (typeof value === "object" && value !== null && depth < DEEPEST_FIELD) {
      for (const [name, inner] of Object.entries(Array.isArray(value) ? value.slice(0, 1) : value)) {
        if (isStep(name) && paths.size < MOST_PATHS) visit(inner, path ? `${path}.${name}` : name, depth + 1);
      }
    }
  };
  for (const member of sample) visit(member, "", 0);
  return [...paths];
}

/** Where the fields of a list's items are, by their names and values. An id is a value that each has, and no two share. */
export function guessMapping(members: unknown[]): Mapping {
  const sample = members.slice(0, SAMPLE);
  const named = leafPaths(sample).map((path) => ({
    path,
    name: path.toLowerCase().replace(/[_@-]/g, "").replace(WRAPPERS, ""),
  }));
  if (named.length === 1 && named[0]?.path === ROOT_PATH)
    return { [isAddress(`${sample[0]}`) ? "url" : "title"]: ROOT_PATH };
  const mapping: Mapping = {};
  for (const [field, names, fits] of FIELDS) {
    const isFit = (path: string) => {
      if (field === "id")
        return new Set(members.flatMap((member) => textAt(member, path) ?? [])).size === members.length;
      const texts = sample.flatMap((member) => textAt(member, path) ?? []);
      return 2 * texts.filter(fits).length > texts.length && !Object.values({ ...mapping, id: "" }).includes(path);
    };
    // Within another object, a name is that object's: an author has an id, a name and an address too.
    const mayNest = field === "author" || field === "thumbnail_url";
    const candidates = named.filter(
      ({ name }) => (mayNest || !name.includes(".")) && !(field === "url" && NOT_A_PAGE.test(name)),
    );
    const found = names
      .flatMap((pattern) => candidates.filter(({ name }) => pattern.test(name)))
      .find(({ path }) => isFit(path));
    if (found) mapping[field] = found.path;
  }
  return mapping;
}

/** The paths of a document's lists, the likeliest first. */
export function guessLists(document: unknown): string[] {
  const lists: { path: string; score: number }[] = [];
  const visit = (value: unknown, path: string, depth: number) => {
    if (lists.length >= MOST_PATHS) return;
    const members = membersOf(value) ?? [];
    if (members.length > (Array.isArray(value) ? 0 : 2)) {
      const { title, ...others } = guessMapping(members.slice(0, SAMPLE));
      const fields = (title ? 2 : 0) + Object.keys(others).length;
      const weight = Array.isArray(value) && isRecord(members[0]) ? 1 : 0.3;
      lists.push({ path: path || ROOT_PATH, score: weight * (1 + fields) ** 2 * Math.log(2 + members.length) });
    }
    // An array of one is often only an envelope.
    const isEnvelope = isRecord(value) || members.length === 1;
    if (!isEnvelope || depth === DEEPEST_LIST) return;
    for (const [name, inner] of Object.entries(value as object).slice(0, MOST_PATHS)) {
      if (isStep(name)) visit(inner, path ? `${path}.${name}` : name, depth + 1);
    }
  };
  visit(document, "", 0);
  lists.sort((a, b) => b.score - a.score);
  return lists.slice(0, MOST_LISTS).map(({ path }) => path);
}
