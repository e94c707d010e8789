import { append } from "../keyed-lists.ts";
import { isSameArticle, isSharedLink, type Sighting } from "./item-profile.ts";

/** An item is compared with this many others that have its link or its title and date, newest first. */
export const MOST_COMPARED = 50;

/** Fewer items than this under new ids are corrections or repeats, not a site that has moved. */
export const RENAMED_AT_ONCE = 3;

const linkInSource = ({ sourceId, link }: Sighting) => `${sourceId} ${link}`;
const headline = ({ sourceId, published, title }: Sighting) => `${sourceId} ${published} ${title}`;

const pollOf = ({ sourceId, stamp }: Sighting) => `${sourceId} ${stamp}`;

/** "Backup failed" reads the same every night, so equal words alone make no repeat: one link, or one date, must vouch for it. */
const isVouchedFor = ({ link, published }: Sighting, earlier: Sighting) =>
  link !== null && (published !== null || link === earlier.link);

/** The stored items that a batch of new ones could be repeating. */
export class Neighbourhood {
  readonly #byLink = new Map<string, Sighting[]>();
  readonly #byHeadline = new Map<string, Sighting[]>();

  constructor(sightings: Sighting[]) {
    for (const sighting of sightings.toSorted((a, b) => a.itemId - b.itemId)) {
      if (sighting.link !== null) append(this.#byLink, linkInSource(sighting), sighting);
      append(this.#byHeadline, headline(sighting), sighting);
    }
  }

  /** The items of its feed that have its link. */
  atLinkOf(sighting: Sighting): Sighting[] {
    return (this.#byLink.get(linkInSource(sighting)) ?? []).slice(-MOST_COMPARED);
  }

  /** For those of the items that are an earlier one of their feed under a new id, that earlier one. */
  predecessorsOf(sightings: Sighting[]): Map<Sighting, Sighting> {
    const found = new Map<Sighting, Sighting>();
    const headingsByPoll = new Map<string, Set<string | null>>();
    for (const sighting of sightings) {
      const earlier = this.#lookalikeOf(sighting);
      if (!earlier) continue;
      found.set(sighting, earlier);
      const headings = headingsByPoll.get(pollOf(sighting)) ?? new Set();
      headingsByPoll.set(pollOf(sighting), headings.add(sighting.title || sighting.summary));
    }
    const hasMoved = (sighting: Sighting) => (headingsByPoll.get(pollOf(sighting))?.size ?? 0) >= RENAMED_AT_ONCE;
    return new Map([...found].filter(([sighting, earlier]) => isVouchedFor(sighting, earlier) || hasMoved(sighting)));
  }

  #lookalikeOf(sighting: Sighting): Sighting | undefined {
    const atLink = this.atLinkOf(sighting);
    const linkIsShared = isSharedLink(atLink.filter(({ itemId }) => itemId !== sighting.itemId));
    const namesakes = (this.#byHeadline.get(headline(sighting)) ?? []).slice(-MOST_COMPARED);
    return [...namesakes, ...atLink].findLast(
      (other) =>
        other.itemId < sighting.itemId &&
        other.stamp !== sighting.stamp &&
        isSameArticle(sighting, other, linkIsShared),
    );
  }
}
