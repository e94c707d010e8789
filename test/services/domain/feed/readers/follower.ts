import { readFeed } from "../../../../../services/domain/feed/index.ts";

export const documentOf = (text) => ({ bytes: Buffer.from(text), url: "https://example.com/news", contentType: null });

/** Reads one document after another as a source's polls. `news` has the ids of the entries that may alert. */
export function follower(options = {}) {
  let known: Uint8Array | undefined;
  return (text) => {
    const reading = readFeed(documentOf(text), { sourceId: 1, ...options }, known);
    const arrivals = reading.arrivals({ standing: known ? "caught_up" : "unread", addedAt: 0 });
    known = reading.fingerprints;
    const items = reading.entries.map(({ item }) => item);
    return {
      ...reading,
      items,
      news: items.filter((_, index) => arrivals[index]!.isNews).map((item) => item.external_id),
    };
  };
}
