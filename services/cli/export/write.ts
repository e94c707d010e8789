import { rmSync } from "node:fs";
import { open } from "node:fs/promises";
import type { Database } from "../../../db/database.ts";
import { columnsOf, type Row, readSelection, type Selection } from "../../../db/export.ts";
import { FORMATS, type Format } from "./formats.ts";

export interface Written {
  rows: number;
  last: Row | undefined;
}

/** Hands each chunk to `write`, and reads no further until that resolves. */
export function writeSelection(
  db: Database,
  selection: Selection,
  format: Format,
  write: (chunk: string | Uint8Array) => Promise<unknown>,
): Promise<Written> {
  return readSelection(db, selection, async (batches) => {
    const written: Written = { rows: 0, last: undefined };
    async function* counted() {
      for await (const batch of batches) {
        written.rows += batch.length;
        written.last = { ...batch.at(-1) };
        yield batch;
      }
    }
    for await (const chunk of FORMATS[format](columnsOf(selection), counted())) await write(chunk);
    return written;
  });
}

/** Writes a file through to the disk, for the caller to rename. A failure or an interruption leaves none. */
export async function writeDraft(
  db: Database,
  selection: Selection,
  format: Format,
  draft: string,
  signal: AbortSignal,
): Promise<Written> {
  const file = await open(draft, "w");
  try {
    const written = await writeSelection(db, selection, format, (chunk) => {
      if (signal.aborted) throw new Error("Interrupted. Nothing was written.");
      return file.appendFile(chunk);
    });
    await file.sync();
    return written;
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}
