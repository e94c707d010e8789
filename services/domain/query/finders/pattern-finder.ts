import { RE2Set } from "re2js";
import { append, groupBy } from "../../keyed-lists.ts";
import type { Pattern } from "../query.ts";
import { addAll } from "./bit-filter.ts";

/** Each screen adds to the time that a text takes, and beyond this many, the set is faster without them. */
const MOST_SCREENS = 32;

interface Group<Entry> {
  /** A text that none of these finds anything in has no match; null if there is no such short cut. */
  screens: RegExp[] | null;
  set: RE2Set;
  entries: Entry[][];
}

function screensOf(patterns: Pattern[]): RegExp[] | null {
  const screens = patterns.flatMap(({ screen }) => screen ?? []);
  const byFlags = [...groupBy(screens, ({ flags }) => flags)];
  if (screens.length < patterns.length || new Set(screens.map(String)).size > MOST_SCREENS) return null;
  return byFlags.map(([flags, own]) => new RegExp([...new Set(own.map(({ source }) => source))].join("|"), flags));
}

/** Finds the entries whose regular expressions match, in one pass over the text for all of them. */
export class PatternFinder<Entry> {
  readonly #patterns = new Map<string, Pattern>();
  readonly #entries = new Map<string, Entry[]>();
  #group: Group<Entry> | undefined;

  add(pattern: Pattern, entry: Entry): void {
    this.#patterns.set(pattern.regex.pattern(), pattern);
    append(this.#entries, pattern.regex.pattern(), entry);
  }

  find(text: string, found: Set<Entry>): void {
    if (this.#patterns.size === 0) return;
    this.#group ??= this.#compile();
    const { screens, set, entries } = this.#group;
    if (screens?.some((screen) => screen.test(text)) === false) return;
    for (const index of set.match(text)) addAll(found, entries[index]);
  }

  #compile(): Group<Entry> {
    const set = new RE2Set();
    for (const source of this.#patterns.keys()) set.add(source);
    return { screens: screensOf([...this.#patterns.values()]), set, entries: [...this.#entries.values()] };
  }
}
