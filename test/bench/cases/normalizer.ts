import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseFeed } from "feedsmith";
import RssParser from "rss-parser";
import { toUtf8 } from "../../../services/domain/feed/encoding.ts";
import { decodeFingerprints, encodeFingerprints } from "../../../services/domain/feed/fingerprints.ts";
import { readFeed } from "../../../services/library.ts";
import { generatedFeed } from "../normalizer/generated-feeds.ts";
import { timeFastfeedparser } from "../normalizer/python-peer.ts";

export const about = "Entries per CPU second: freshet making whole items, beside other parsers that only parse";

const read = (bytes: Buffer, known?: Uint8Array) =>
  readFeed({ bytes, url: "https://example.com/feed.xml", contentType: null }, { sourceId: 1 }, known);

/** The JavaScript peers take text, so they are given the document rightly decoded. */
const textOf = (bytes: Buffer) => toUtf8({ bytes, contentType: null }).toString();

/** The fingerprints of a feed before its first entry was published. */
function knownButFirst(bytes: Buffer): Uint8Array | undefined {
  try {
    const { context, entries } = decodeFingerprints(read(bytes).fingerprints);
    return encodeFingerprints({ context, entries: entries.slice(1) });
  } catch {
    return undefined;
  }
}

type CountEntries = (bytes: Buffer, index: number) => number | Promise<number>;

/** The best of several rounds. CPU time is the whole process's, so it includes the collector's and compiler's threads. */
async function time(documents: Buffer[], rounds: number, countEntries: CountEntries) {
  const counts: number[] = [];
  let seconds = Number.POSITIVE_INFINITY;
  for (let round = 0; round < rounds; round++) {
    const start = process.cpuUsage();
    for (const [index, bytes] of documents.entries()) {
      try {
        counts[index] = await countEntries(bytes, index);
      } catch {
        counts[index] = 0;
      }
    }
    const { user, system } = process.cpuUsage(start);
    seconds = Math.min(seconds, (user + system) / 1e6);
  }
  return { counts, seconds };
}

async function compare(folder: string, rounds: number) {
  const files = readdirSync(folder, { withFileTypes: true }).filter((file) => file.isFile());
  const paths = files.map(({ name }) => join(folder, name));
  const documents = paths.map((path) => readFileSync(path));
  const known = documents.map(knownButFirst);
  const results = {
    "freshet, first reading": await time(documents, rounds, (bytes) => read(bytes).entries.length),
    "freshet, one new entry": await time(documents, rounds, (bytes, i) => read(bytes, known[i]).feed.entry_count),
    fastfeedparser: timeFastfeedparser(paths, rounds),
    feedsmith: await time(documents, rounds, (bytes) => {
      const { feed } = parseFeed(textOf(bytes)) as any;
      return (feed.items ?? feed.entries ?? []).length;
    }),
    "rss-parser": await time(documents, rounds, async (bytes) => {
      return (await new RssParser().parseString(textOf(bytes))).items.length;
    }),
  };
  const rateOf = ({ counts, seconds }: (typeof results)["feedsmith"]) => counts.reduce((a, b) => a + b, 0) / seconds;
  const fastestScript = Math.max(rateOf(results.feedsmith), rateOf(results["rss-parser"]));
  return Object.entries(results).map(([parser, result]) => ({
    parser,
    "entries/CPU s": Math.round(rateOf(result)),
    "x fastfeedparser": (rateOf(result) / rateOf(results.fastfeedparser)).toFixed(2),
    "x fastest JavaScript peer": (rateOf(result) / fastestScript).toFixed(2),
    "files with no entry": result.counts.filter((count) => count === 0).length,
  }));
}

export async function run({ feeds, scale = 1 }: { feeds?: string; scale?: number }) {
  // V8 is still compiling during the first few rounds, which a running service pays for only once.
  const rounds = Math.max(2, Math.round(15 * Math.min(1, scale)));
  if (feeds) return compare(feeds, rounds);
  const folder = mkdtempSync(join(tmpdir(), "freshet-bench-"));
  try {
    for (let i = 0; i < 200 * scale; i++) writeFileSync(join(folder, `${i}.xml`), generatedFeed(i));
    return await compare(folder, rounds);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
