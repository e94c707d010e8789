import { splitFeed } from "../../../services/domain/feed/detect.ts";
import { toUtf8 } from "../../../services/domain/feed/encoding.ts";
import { substanceOf } from "../../../services/domain/feed/ids.ts";
import { createTenant } from "../../support/publishers/in-memory.ts";

const URL_OF_FEED = "https://example.com/feed.xml";
const asDocument = (bytes) => ({ bytes, url: URL_OF_FEED, contentType: "text/plain; charset=utf-8" });

/** Gives the feed's entries, and a function that makes its document with only some of them. */
function takeApart(original: Buffer) {
  const bytes = toUtf8({ bytes: original, contentType: null });
  const feed = splitFeed(asDocument(bytes));
  const isJson = feed.info.format === "json";
  const entries = Array.from({ length: feed.count }, (_, index) => {
    const content = feed.content(index);
    return {
      index,
      draft: feed.read(index),
      bytes: Buffer.from(content as any, typeof content === "string" ? "latin1" : undefined),
    };
  });
  const head = bytes.subarray(0, bytes.indexOf(entries[0]?.bytes.subarray(0, 40) ?? ""));
  const tail = Buffer.from(
    { json: '],"version":"https://jsonfeed.org/version/1"}', atom: "</feed>", rdf: "</rdf:RDF>" }[feed.info.format] ??
      "</channel></rss>",
  );
  const comma = Buffer.from(isJson ? "," : "");
  const documentWith = (listed) =>
    asDocument(
      Buffer.concat([head, ...listed.flatMap((entry, n) => (n > 0 ? [comma, entry.bytes] : entry.bytes)), tail]),
    );
  return { entries, documentWith };
}

/** Follows a real feed from empty, as it gains its entries one at a time at their own dates and lists the last `window`. */
export function reveal(original: Buffer, window: number) {
  const { entries, documentWith } = takeApart(original);
  const dateOf = ({ draft }) => Date.parse(draft.published_at ?? "") || 0;
  const inOrder = entries.toSorted((a, b) => dateOf(a) - dateOf(b) || b.index - a.index);
  const tenant = createTenant({ match_all: true });
  if (inOrder[0]) tenant.poll(1, documentWith([]), dateOf(inOrder[0]) - 1000);
  const [seen, missed, repeated] = [new Set(), [] as any[], [] as any[]];
  for (const [count, entry] of inOrder.entries()) {
    const before = tenant.raised().length;
    const listed = inOrder.slice(Math.max(0, count + 1 - window), count + 1).sort((a, b) => a.index - b.index);
    tenant.poll(1, documentWith(listed), dateOf(entry));
    const [raised, isDistinct] = [tenant.raised().length - before, !seen.has(substanceOf(entry.draft))];
    seen.add(substanceOf(entry.draft));
    if (isDistinct && raised === 0) missed.push(entry.draft);
    if (raised > Number(isDistinct)) repeated.push(entry.draft);
  }
  return { distinct: seen.size, missed, repeated, tenant };
}
