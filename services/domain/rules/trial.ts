import type { Entry } from "../../../schemas/item.ts";
import { Neighbourhood } from "../alerts/earlier-items.ts";
import { isSameArticle, isSharedLink, sightingOfEntry } from "../alerts/item-profile.ts";

interface Stored {
  id: number;
  revision: number;
  stamp: number;
  fetchedAt: Date;
  entry: Entry;
}

/** Of the items that a rule matches, those that it would have raised: the first to arrive of each article. */
export function firstOfEachArticle<Item extends Stored>(items: Item[]): Item[] {
  const sightings = items.map(({ id, revision, stamp, entry }) =>
    sightingOfEntry(entry, { itemId: id, revision, stamp }),
  );
  const neighbourhood = new Neighbourhood(sightings);
  const predecessors = neighbourhood.predecessorsOf(sightings);
  const isFirst = sightings.map((sighting) => {
    const earlier = sightings.filter(
      ({ link, itemId }) => link !== null && link === sighting.link && itemId < sighting.itemId,
    );
    const linkIsShared = isSharedLink([...neighbourhood.atLinkOf(sighting), ...earlier]);
    return !predecessors.has(sighting) && !earlier.some((other) => isSameArticle(sighting, other, linkIsShared));
  });
  return items.filter((_, index) => isFirst[index]);
}

const DAY_MS = 86_400_000;
export const RATE_DAYS = 30;

/** Items a day over the last RATE_DAYS, or if these are only the newest of more, over the time that they span. */
export function ratePerDay(items: Stored[], areAll: boolean, now: number): number {
  const ages = items.map(({ entry, fetchedAt }) => now - new Date(entry.item.published_at ?? fetchedAt).getTime());
  const span = Math.min(RATE_DAYS * DAY_MS, areAll ? Number.POSITIVE_INFINITY : Math.max(DAY_MS / 24, ...ages));
  return Math.round((ages.filter((age) => age <= span).length / (span / DAY_MS)) * 100) / 100;
}
