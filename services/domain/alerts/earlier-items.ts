import { append } from "../keyed-lists.ts";
import { type ItemProfile, isSameArticle, isSharedLink } from "./item-profile.ts";

/** An item is compared with this many others that have its link or its title and date, newest first. */
export const MOST_COMPARED = 50;

/** Fewer items than this under new ids are corrections or repeats, not a site that has moved. */
export const RENAMED_AT_ONCE = 3;

const linkInSource = ({ sourceId, link }: ItemProfile) => `${sourceId} ${link}`;
const headline = ({ sourceId, published, title }: ItemProfile) => `${sourceId} ${published} ${title}`;

const pollOf = ({ sourceId, stamp }: ItemProfile) => `${sourceId} ${stamp}`;

/** "Backup failed" reads the same every night, so equal words alone make no repeat: one link, or one date, must vouch for it. */
const isVouchedFor = ({ link, published }: ItemProfile, earlier: ItemProfile) =>
  link !== null && (published !== null || link === earlier.link);

/** The stored items that a batch of new ones could be repeating. */
export class EarlierItems {
  readonly #byLink = new Map<string, ItemProfile[]>();
  readonly #byHeadline = new Map<string, ItemProfile[]>();

  constructor(profiles: ItemProfile[]) {
    for (const profile of profiles.toSorted((a, b) => a.itemId - b.itemId)) {
      if (profile.link !== null) append(this.#byLink, linkInSource(profile), profile);
      append(this.#byHeadline, headline(profile), profile);
    }
  }

  /** The items of its feed that have its link. */
  atLinkOf(profile: ItemProfile): ItemProfile[] {
    return (this.#byLink.get(linkInSource(profile)) ?? []).slice(-MOST_COMPARED);
  }

  /** For those of the items that are an earlier one of their feed under a new id, that earlier one. */
  predecessorsOf(profiles: ItemProfile[]): Map<ItemProfile, ItemProfile> {
    const found = new Map<ItemProfile, ItemProfile>();
    const headingsByPoll = new Map<string, Set<string | null>>();
    for (const profile of profiles) {
      const earlier = this.#lookalikeOf(profile);
      if (!earlier) continue;
      found.set(profile, earlier);
      const headings = headingsByPoll.get(pollOf(profile)) ?? new Set();
      headingsByPoll.set(pollOf(profile), headings.add(profile.title || profile.summary));
    }
    const hasMoved = (profile: ItemProfile) => (headingsByPoll.get(pollOf(profile))?.size ?? 0) >= RENAMED_AT_ONCE;
    return new Map([...found].filter(([profile, earlier]) => isVouchedFor(profile, earlier) || hasMoved(profile)));
  }

  #lookalikeOf(profile: ItemProfile): ItemProfile | undefined {
    const atLink = this.atLinkOf(profile);
    const linkIsShared = isSharedLink(atLink.filter(({ itemId }) => itemId !== profile.itemId));
    const namesakes = (this.#byHeadline.get(headline(profile)) ?? []).slice(-MOST_COMPARED);
    return [...namesakes, ...atLink].findLast(
      (other) =>
        other.itemId < profile.itemId && other.stamp !== profile.stamp && isSameArticle(profile, other, linkIsShared),
    );
  }
}
