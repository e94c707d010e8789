import type { Entry } from "../../../schemas/item.ts";
import { EarlierItems } from "../alerts/earlier-items.ts";
import { profileOfEntry } from "../alerts/item-profile.ts";
import { groupBy } from "../keyed-lists.ts";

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
  const byPage = groupBy(profiles, ({ page }) => page);
  const isFirst = profiles.map((profile) => {
    const others = profile.page ? (byPage.get(profile.page) ?? []).filter(({ itemId }) => itemId < profile.itemId) : [];
    return !earlierItems.predecessorOf(profile) && earlierItems.twinsAmong(profile, others, undefined).length === 0;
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
