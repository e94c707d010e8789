import type { Command } from "commander";
import { messageOf } from "../../../../infra/runtime/errors.ts";
import type { Item } from "../../../../schemas/item.ts";
import type { FeedDocument } from "../../../domain/feed/format.ts";
import { type ItemReading, readItems } from "../../../domain/feed/read-items.ts";
import type { Reader } from "../../../domain/feed/reader.ts";
import { wholeNumber } from "../../options.ts";
import { writeOut } from "../../stdout.ts";
import { type ReaderOptions, readerOf, withReaderOptions } from "../sources/reader-options.ts";
import { baseAddress, loadInput, report } from "./inputs.ts";

interface Options extends ReaderOptions {
  sourceId: number;
  url?: string;
}

const ITEMS_PER_WRITE = 500;

export function define(command: Command): void {
  withReaderOptions(command)
    .argument("<input...>", "a file, an http(s) address, or - for standard input")
    .option("--source-id <n>", "the first input's source id; the others count up from it", wholeNumber, 1)
    .option("--url <base>", "the address to resolve relative links against", baseAddress)
    .option("--json", "print JSON, as it always does")
    .action(async (inputs: string[], options: Options) => {
      for (const [index, input] of inputs.entries()) {
        try {
          await normalize(input, options.sourceId + index, options);
        } catch (error) {
          report(input, messageOf(error));
          process.exitCode = 1;
        }
      }
    });
}

async function normalize(input: string, sourceId: number, options: Options): Promise<void> {
  const { url: base } = options;
  const reader = readerOf(options);
  const loaded = await loadInput(input, { followsIndex: !reader });
  const document = { ...loaded, url: base ?? loaded.url };
  const { items, cutOff, encodingFault } = reader
    ? await readList(document, sourceId, reader)
    : await readItems(document, sourceId);
  await print(items);
  if (cutOff) report(input, `The document is cut off. Whole entries before the cut: ${items.length}.`);
  if (encodingFault) report(input, encodingFault);
}

async function readList(document: FeedDocument, sourceId: number, reader: Reader): Promise<ItemReading> {
  // The readers of pages take longer to load than a feed takes to normalize.
  const { readFeed } = await import("../../../domain/feed/read-feed.ts");
  const { feed, entries, cutOff } = readFeed(document, { sourceId, reader });
  return { items: entries.map(({ item }) => item), cutOff, encodingFault: feed.encoding_fault };
}

async function print(items: Item[]): Promise<void> {
  for (let start = 0; start < items.length; start += ITEMS_PER_WRITE) {
    const lines = items.slice(start, start + ITEMS_PER_WRITE).map((item) => `${JSON.stringify(item)}\n`);
    await writeOut(lines.join(""));
  }
}
