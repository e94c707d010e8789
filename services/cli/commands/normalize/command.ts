import type { Command } from "commander";
import { messageOf } from "../../../../infra/runtime/errors.ts";
import type { Entry } from "../../../../schemas/item.ts";
import { readFeed } from "../../../domain/feed/index.ts";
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
  const document = await loadInput(input, { followsIndex: !reader });
  const { feed, entries, cutOff } = readFeed({ ...document, url: base ?? document.url }, { sourceId, reader });
  await print(entries);
  if (cutOff) report(input, `The document is cut off. Whole entries before the cut: ${entries.length}.`);
  if (feed.encoding_fault) report(input, feed.encoding_fault);
}

async function print(entries: Entry[]): Promise<void> {
  for (let start = 0; start < entries.length; start += ITEMS_PER_WRITE) {
    const lines = entries.slice(start, start + ITEMS_PER_WRITE).map(({ item }) => `${JSON.stringify(item)}\n`);
    await writeOut(lines.join(""));
  }
}
