import type { Entry } from "../../../schemas/item.ts";
import { EarlierItems } from "../alerts/earlier-items.ts";
import { isSameArticle, isSharedLink, profileOfEntry } from "../alerts/item-profile.ts";

interface Stored {
  id: number;
  revision: number;
  stamp: number;
  fetchedAt: Date;
  entry: Entry;
}

/** Of the items that a rule matches, those that it would have raised: the first to arrive of each article. */
export function firstOfEachArticle<Item extends Stored>(items: Item[]): Item[] {
  const profiles = items.map(({ id, revision, stamp, entry }) =>
    profileOfEntry(entry, { itemId: id, revision, stamp }),
  );
  const earlierItems = new EarlierItems(profiles);
  const predecessors = earlierItems.predecessorsOf(profiles);
  const isFirst = profiles.map((profile) => {
    const earlier = profiles.filter(
      ({ link, itemId }) => link !== null && link === profile.link && itemId < profile.itemId,
    );
    const linkIsShared = isSharedLink([...earlierItems.atLinkOf(profile), ...earlier]);
    return !predecessors.has(profile) && !earlier.some((other) => isSameArticle(profile, other, linkIsShared));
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
