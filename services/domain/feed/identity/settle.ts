import type { Item } from "../../../../schemas/item.ts";
import { applyTombstones } from "../absent.ts";
import { findEntries } from "../find-entries.ts";
import type { SplitFeed } from "../format.ts";
import { identify } from "./identify.ts";

/** What each of these entries becomes at a first reading: an item under its final id, or nothing. */
export function settle(whole: SplitFeed, sourceId: number, places: number[]): [number, Item | undefined][] {
  const feed: SplitFeed = {
    ...whole,
    count: places.length,
    content: (index) => whole.content(places[index] as number),
    read: (index) => whole.read(places[index] as number),
  };
  const listed = findEntries({ feed, sourceId, kind: null, readsAll: true }, []);
  // With nothing known, trust in ids changes nothing.
  const present = new Set(applyTombstones(feed, identify(listed, [], { identity: null, trustsIds: true })).present);
  return listed.map((one, index) => [
    places[index] as number,
    present.has(one) ? { ...one.read().entry.item, external_id: one.id } : undefined,
  ]);
}
