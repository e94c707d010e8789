import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { messageOf } from "../../../../infra/runtime/errors.ts";
import type { Entry } from "../../../../schemas/item.ts";
import { isRecord } from "../../../domain/json.ts";
import { ITEM_FIELDS, readRow } from "../../../domain/producers/rows.ts";
import { fileFault } from "../../file-fault.ts";
import { report } from "../normalize/inputs.ts";

/** In UTF-16 units. It leaves room for the longest text that an item can have. */
const LONGEST_LINE = 16_000_000;

interface Read {
  /** The line's object, with any fields of its own. */
  row: Record<string, unknown>;
  entry: Entry;
}

/** The whole lines of each chunk. `readline` would also end a line at U+2028, and has no limit. */
async function* linesOf(input: Readable): AsyncGenerator<string[]> {
  const text = pipeline(input, new DecodeStream({ defaultEncoding: "utf-8", maxBytes: 3 }), () => undefined);
  let rest = "";
  for await (const chunk of text) {
    const lines: string[] = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (rest.length > LONGEST_LINE)
      throw new Error("A line has over 16 million characters. Put each item on its own line.");
    yield lines;
  }
  yield [rest];
}

function readLine(line: string, index: number): Read {
  let row: unknown;
  try {
    row = JSON.parse(line);
  } catch {
    // The message below serves for this too.
  }
  if (!isRecord(row)) throw new Error(`Row ${index + 1}: expected one item as a JSON object, on one line.`);
  const fields: Record<string, unknown> = {};
  for (const field of ITEM_FIELDS) fields[field] = row[field];
  return { row, entry: readRow(fields, index) };
}

/** The items of an NDJSON file or of `-`, in batches. A row that is no item ends it, after the items before it. */
export async function* readItems(file: string): AsyncGenerator<Read[]> {
  let index = 0;
  let batch: Read[] = [];
  try {
    for await (const lines of linesOf(file === "-" ? process.stdin : createReadStream(file))) {
      for (const line of lines) {
        if (line.trim()) batch.push(readLine(line, index));
        index++;
      }
      yield batch;
      batch = [];
    }
  } catch (error) {
    yield batch;
    report(file, fileFault(error) ?? messageOf(error));
    process.exitCode = 1;
  }
}
