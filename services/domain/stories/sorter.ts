import { LRUCache } from "lru-cache";
import type { Entry, Item } from "../../../schemas/item.ts";
import { CopyFinder } from "./copies/finder.ts";
import { type Wording, wordingOf } from "./copies/verdict.ts";
import { Grouper } from "./grouper.ts";
import { WINDOW_ITEMS } from "./window.ts";

export interface Placement {
  /** The position of the story's first item, counted from 1. */
  story: number;
  copy_of: Pick<Item, "source_id" | "external_id"> | null;
}

/** Gives stories and originals to a stream of entries that have no ids and no times of arrival, as those of a file. */
export function createSorter(): (entry: Entry) => Placement {
  const grouper = new Grouper();
  const copies = new CopyFinder<Wording & { externalId: string; story: number }>();
  const placed = new LRUCache<string, Placement>({ max: WINDOW_ITEMS });
  let id = 0;

  function place(entry: Entry): Placement {
    const arrival = { id, arrivedAt: 0, item: entry.item };
    const own = Object.assign(wordingOf(entry), { externalId: entry.item.external_id, story: id });
    const original = copies.check(own);
    own.story = original ? grouper.keep(arrival, original.story) : grouper.place(arrival);
    const copy_of = original ? { source_id: original.sourceId, external_id: original.externalId } : null;
    return { story: own.story, copy_of };
  }

  return (entry) => {
    id++;
    const key = `${entry.item.source_id} ${entry.item.external_id}`;
    // An item that comes again, edited or not, stays where it was put.
    const placement = placed.get(key) ?? place(entry);
    placed.set(key, placement);
    return placement;
  };
}
