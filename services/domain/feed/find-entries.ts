import type { Entry, Kind } from "../../../schemas/item.ts";
import { toEntry } from "./conform.ts";
import { digestOf, type Fingerprint } from "./fingerprints.ts";
import type { Draft, SplitFeed } from "./format.ts";
import type { Found } from "./identity/pairing.ts";
import { claimedId } from "./ids.ts";
import { traitsOf } from "./traits.ts";

interface Reading {
  feed: SplitFeed;
  sourceId: number;
  kind: Kind | null;
  /** Known entries are parsed again too. */
  readsAll: boolean;
}

/** Parses the entry at most once, and a known one only if it is asked to. */
class ListedEntry implements Found {
  readonly digest: string;
  readonly claimed: string;
  readonly traits: string;
  readonly twin: Fingerprint | undefined;
  id: string;
  wording: string;
  flags = 0;
  previous: Fingerprint | undefined = undefined;
  replaces: string | undefined = undefined;
  readonly #reading: Reading;
  readonly #index: number;
  #parsed: { draft: Draft; entry: Entry } | undefined;

  constructor(reading: Reading, index: number, byDigest: Map<string, Fingerprint>) {
    this.#reading = reading;
    this.#index = index;
    this.digest = digestOf(reading.feed.content(index));
    this.twin = byDigest.get(this.digest);
    const same = reading.readsAll ? undefined : this.twin;
    this.traits = same?.traits ?? traitsOf(this.read().entry);
    this.wording = same?.wording ?? "";
    this.claimed = same?.claimed ?? this.read().entry.item.external_id;
    this.id = this.claimed;
  }

  read() {
    if (this.#parsed) return this.#parsed;
    const { feed, sourceId, kind } = this.#reading;
    const draft = feed.read(this.#index);
    this.#parsed = { draft, entry: toEntry(draft, sourceId, claimedId(draft), kind ?? undefined) };
    return this.#parsed;
  }
}

/** The document's entries, of which only those are parsed whose bytes are not known. */
export function findEntries(reading: Reading, known: Fingerprint[]): Found[] {
  const byDigest = new Map<string, Fingerprint>();
  // Of several with the same bytes, the one that was listed last stays.
  for (const entry of known.toReversed()) byDigest.set(entry.digest, entry);
  const found: Found[] = [];
  for (let index = 0; index < reading.feed.count; index++) found.push(new ListedEntry(reading, index, byDigest));
  return found;
}
