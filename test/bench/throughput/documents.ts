import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { generatedFeed } from "../normalizer/generated-feeds.ts";

const FIRST_ENTRY = /<(item|entry)[\s>]/;
/** freshet would follow it, and nothing here may leave the machine. */
const NEW_ADDRESS = /<itunes:new-feed-url>.*?<\/itunes:new-feed-url>/gs;

/** The folder's XML feeds in which an entry can be found as plain bytes, or generated ones without a folder. */
export function loadDocuments(folder?: string): Buffer[] {
  if (!folder) return Array.from({ length: 200 }, (_, number) => Buffer.from(generatedFeed(number)));
  return readdirSync(folder)
    .sort()
    .map((file) => Buffer.from(readFileSync(join(folder, file), "latin1").replace(NEW_ADDRESS, ""), "latin1"))
    .filter((bytes) => FIRST_ENTRY.test(bytes.toString("latin1")) && !/^\s*\{/.test(bytes.toString("utf8", 0, 20)));
}

/** The document with `count` new entries before its first. */
export function withNewEntries(document: Buffer, count: number): Buffer {
  const { index, 1: element } = FIRST_ENTRY.exec(document.toString("latin1"))!;
  const text =
    "The gauge at the lower weir rose again overnight, and the ferry is tied up until further notice. ".repeat(6);
  const entries = Array.from({ length: count }, (_, age) => {
    const link = `https://example.com/fresh/${count - age}`;
    const title = `<title>Water level notice ${count - age}</title>`;
    return element === "item"
      ? `<item><guid>${link}</guid>${title}<link>${link}</link><description>${text}</description></item>`
      : `<entry><id>${link}</id>${title}<link href="${link}"/><summary>${text}</summary></entry>`;
  });
  return Buffer.concat([document.subarray(0, index), Buffer.from(entries.join("")), document.subarray(index)]);
}
