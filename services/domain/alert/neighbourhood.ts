import { isSameArticle, isSharedLink, type Sighting } from "./sighting.ts";

/** An item is compared with this many others that have its link or its title and date, newest first. */
export const MOST_COMPARED = 50;

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

const linkInSource = ({ sourceId, link }: Sighting) => `${sourceId} ${link}`;
const headline = ({ sourceId, published, title }: Sighting) => `${sourceId} ${published} ${title}`;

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

  /** The earlier item of its feed that this one is, under a new id. */
  predecessorOf(sighting: Sighting): Sighting | undefined {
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
