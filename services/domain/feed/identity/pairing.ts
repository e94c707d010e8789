import type { Entry } from "../../../../schemas/item.ts";
import { type Fingerprint, LEFT } from "../fingerprints.ts";
import type { Draft } from "../format.ts";
import { traitOf } from "../traits.ts";

/** An entry of the document that is being read. */
export interface Found extends Fingerprint {
  /** The fingerprint that has its very bytes. */
  twin: Fingerprint | undefined;
  /** The fingerprint of the item that it is, once that is known. */
  previous: Fingerprint | undefined;
  /** The id of the item whose place it takes as a new one. */
  replaces: string | undefined;
  /** Parses it, once. */
  read(): { draft: Draft; entry: Entry };
}

export const isRecognised = ({ previous, replaces }: Found) => Boolean(previous ?? replaces);

export type KeyOf = (entry: Fingerprint) => string | null;

/** The entries by key, with null for a key that several have. */
export function uniquely<T extends Fingerprint>(
  entries: T[],
  keyOf: (entry: T) => string | null,
): Map<string, T | null> {
  const byKey = new Map<string, T | null>();
  for (const entry of entries) {
    const key = keyOf(entry);
    if (key !== null) byKey.set(key, byKey.has(key) ? null : entry);
  }
  return byKey;
}

/** Pairs a document's entries with remembered ones, each at most once. */
export class Pairing {
  readonly #taken = new Set<Fingerprint>();
  readonly #lists: Fingerprint[][];
  #dates: Map<string, Fingerprint | null>[] | undefined;

  constructor(found: Found[], known: Fingerprint[]) {
    this.#lists = [found, known];
  }

  /** Whether it is dated, and no two entries of the document, nor two remembered ones, have that date. */
  hasOwnDate(entry: Fingerprint): boolean {
    const date = traitOf(entry, "date");
    this.#dates ??= this.#lists.map((all) => uniquely(all, (one) => traitOf(one, "date")));
    return date !== null && this.#dates.every((dates) => dates.get(date) !== null);
  }

  isFree = (known: Fingerprint) => !this.#taken.has(known);

  join(entry: Found, known: Fingerprint): void {
    entry.previous = known;
    entry.id = known.id;
    entry.flags |= known.flags & ~LEFT;
    this.#taken.add(known);
  }

  /** The pairs, both still single, that are alone in having their key. A key that others have too shows nothing. */
  candidates(entries: Found[], known: Fingerprint[], keyOf: KeyOf): [Found, Fingerprint][] {
    const knownByKey = uniquely(known, keyOf);
    return [...uniquely(entries, keyOf)].flatMap(([key, entry]) => {
      const other = knownByKey.get(key);
      return entry && !entry.previous && other && this.isFree(other) ? [[entry, other]] : [];
    });
  }
}
