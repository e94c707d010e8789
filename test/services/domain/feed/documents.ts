import { FeedError, readFeed } from "../../../../services/library.ts";

const FEED_URL = "https://example.com/feed.xml";
export const COMPLETE = '<fh:complete xmlns:fh="http://purl.org/syndication/history/1.0"/>';

export const rss = (items: string[], head = "") =>
  `<?xml version="1.0"?>\n<rss version="2.0"><channel><title>Riverside</title>${head}\n${items
    .map((item) => `<item>${item}</item>\n`)
    .join("")}</channel></rss>`;

export const atom = (entries: string[], head = "") =>
  `<feed xmlns="http://www.w3.org/2005/Atom"><title>Riverside</title>${head}${entries
    .map((entry) => `<entry>${entry}</entry>`)
    .join("")}</feed>`;

export const jsonFeed = (items: object[], head = {}) =>
  JSON.stringify({ version: "https://jsonfeed.org/version/1.1", ...head, items });

export function read(document: string | Buffer, known?: Uint8Array, options = {}) {
  const { url = FEED_URL, contentType = null, ...rest } = options as any;
  return readFeed({ bytes: Buffer.from(document), url, contentType }, { sourceId: 1, ...rest }, known);
}

export const itemsOf = (document: string | Buffer, options = {}) =>
  read(document, undefined, options).entries.map(({ item }) => item);
export const idsOf = (reading: ReturnType<typeof read>) => reading.entries.map(({ item }) => item.external_id);

/** The item that one RSS `<item>` with this content gives. */
export const rssItem = (content: string, head = "") => itemsOf(rss([content], head))[0]!;
export const atomItem = (content: string, head = "") => itemsOf(atom([content], head))[0]!;

/** Reads each document in turn, as polls of one source. */
export function poll(...documents: string[]) {
  let known: Uint8Array | undefined;
  return documents.map((document) => {
    const reading = read(document, known);
    known = reading.fingerprints;
    return reading;
  });
}

export function refusalOf(document: string | Buffer): FeedError | undefined {
  try {
    read(document);
  } catch (error) {
    if (error instanceof FeedError) return error;
    throw error;
  }
}
