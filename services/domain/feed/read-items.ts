// For a process that reads a feed and ends. Loading all of the reader takes longer than reading a usual feed, so the
// parts that few documents need are loaded when one does.
import type { Item } from "../../../schemas/item.ts";
import { toItem } from "./conform.ts";
import type { FeedDocument, SplitFeed } from "./format.ts";
import { claimedId, fitId } from "./ids.ts";
import { withoutSecrets } from "./without-secrets.ts";
import { splitUsualFeed } from "./xml/usual-feed.ts";

export interface ItemReading {
  items: Item[];
  cutOff: boolean;
  encodingFault: string | null;
}

/** The items of `readFeed`'s first reading of a feed, without the work that serves only details and later readings. */
export async function readItems(given: FeedDocument, sourceId: number): Promise<ItemReading> {
  const { feed, encodingFault } = await split(withoutSecrets(given));
  const items = claimedItems(feed, sourceId);
  const places = disputed(
    feed,
    items.map(({ external_id }) => external_id),
  );
  if (places.length === 0) return { items, cutOff: feed.cutOff, encodingFault };
  const { settle } = await import("./identity/settle.ts");
  const settled: (Item | undefined)[] = items;
  for (const [index, item] of settle(feed, sourceId, places)) settled[index] = item;
  return { items: settled.filter((item) => item !== undefined), cutOff: feed.cutOff, encodingFault };
}

async function split(document: FeedDocument) {
  const usual = splitUsualFeed(document);
  if (usual) return { feed: usual, encodingFault: null };
  const [{ splitFeed }, { encodingFault }] = await Promise.all([import("./detect.ts"), import("./encoding.ts")]);
  const feed = splitFeed(document);
  return { feed, encodingFault: encodingFault(document, feed.invalidUtf8) };
}

function claimedItems(feed: SplitFeed, sourceId: number): Item[] {
  return Array.from({ length: feed.count }, (_, index) => {
    const draft = feed.read(index, "brief");
    return toItem(draft, sourceId, claimedId(draft));
  });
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
