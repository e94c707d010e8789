import type { Item } from "../../../schemas/item.ts";
import { applyTombstones } from "./absent.ts";
import { toItem } from "./conform.ts";
import { splitFeed } from "./detect.ts";
import { encodingFault } from "./encoding.ts";
import { findEntries } from "./find-entries.ts";
import type { FeedDocument, SplitFeed } from "./format.ts";
import { identify } from "./identity/identify.ts";
import { claimedId, fitId } from "./ids.ts";
import { withoutSecrets } from "./without-secrets.ts";

export interface ItemReading {
  items: Item[];
  cutOff: boolean;
  encodingFault: string | null;
}

/** The items of `readFeed`'s first reading of a feed, without the work that serves only details and later readings. */
export function readItems(given: FeedDocument, sourceId: number): ItemReading {
  const document = withoutSecrets(given);
  const feed = splitFeed(document);
  const items: (Item | undefined)[] = [];
  const claims: string[] = [];
  for (let index = 0; index < feed.count; index++) {
    const draft = feed.read(index);
    claims.push(claimedId(draft));
    items.push(toItem(draft, sourceId, claims[index] as string));
  }
  for (const [index, item] of settle(feed, sourceId, disputed(feed, claims))) items[index] = item;
  return {
    items: items.filter((item) => item !== undefined),
    cutOff: feed.cutOff,
    encodingFault: encodingFault(document, feed.invalidUtf8),
  };
}

/** Ends as an id does that freshet has marked or shortened, so that no other entry may be given it. */
const MAY_BE_MADE = /#[0-9a-f]{12,64}$/;

/** The places of the entries that others, or tombstones, have a bearing on. */
function disputed({ tombstones }: SplitFeed, claims: string[]): number[] {
  const seen = new Set(tombstones.map(({ id }) => fitId(id)));
  const shared = new Set<string>();
  for (const id of claims) if (seen.size === seen.add(id).size) shared.add(id);
  if (shared.size === 0) return [];
  return claims.flatMap((id, index) => (shared.has(id) || MAY_BE_MADE.test(id) ? index : []));
}

/** What each of these entries becomes: an item under its final id, or nothing. */
function settle(whole: SplitFeed, sourceId: number, places: number[]): [number, Item | undefined][] {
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
