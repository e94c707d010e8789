import { RE2Set } from "re2js";
import { groupBy } from "../../keyed-lists.ts";
import type { Pattern } from "../query.ts";
import type { Shelves } from "./shelves.ts";

/** Each screen adds to the time that a text takes, and beyond this many, the set is faster without them. */
const MOST_SCREENS = 32;

interface Group {
  /** A text that none of these finds anything in has no match; null if there is no such short cut. */
  screens: RegExp[] | null;
  set: RE2Set;
}

function screensOf(patterns: Pattern[]): RegExp[] | null {
  const screens = patterns.flatMap(({ screen }) => screen ?? []);
  const byFlags = [...groupBy(screens, ({ flags }) => flags)];
  if (screens.length < patterns.length || new Set(screens.map(String)).size > MOST_SCREENS) return null;
  return byFlags.map(([flags, own]) => new RegExp([...new Set(own.map(({ source }) => source))].join("|"), flags));
}

/** Finds the shelves of the regular expressions that match, in one pass over the text for all of them. */
export class PatternFinder {
  readonly #patterns: Pattern[] = [];
  readonly #shelves: number[] = [];
  #group: Group | undefined;

  add(pattern: Pattern, shelf: number): void {
    this.#patterns.push(pattern);
    this.#shelves.push(shelf);
  }

  find(text: string, shelves: Shelves): void {
    if (this.#patterns.length === 0) return;
    this.#group ??= this.#compile();
    const { screens, set } = this.#group;
    if (screens?.some((screen) => screen.test(text)) === false) return;
    for (const index of set.match(text)) shelves.reach(this.#shelves[index]);
  }

  #compile(): Group {
    const set = new RE2Set();
    for (const { regex } of this.#patterns) set.add(regex.pattern());
    return { screens: screensOf(this.#patterns), set };
  }
}
