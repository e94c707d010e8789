import { rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { columnsOf, type Row, readSelection, rowsOf, type Selection } from "../../../../db/export/datasets.ts";
import { FORMATS, type Format } from "./formats.ts";

export interface Written {
  rows: number;
  last: Row | undefined;
}

/** Hands each chunk to `write`, and reads no further until that resolves. */
export function writeSelection(
  databaseUrl: string,
  selection: Selection,
  format: Format,
  write: (chunk: string | Uint8Array) => Promise<unknown>,
): Promise<Written> {
  const columns = columnsOf(selection);
  return readSelection(databaseUrl, selection, async (batches) => {
    const written: Written = { rows: 0, last: undefined };
    async function* counted() {
      for await (const batch of batches) {
        written.rows += batch.length;
        written.last = rowsOf(batch, columns, batch.length - 1)[0];
        yield batch;
      }
    }
    for await (const chunk of FORMATS[format](columns, counted())) await write(chunk);
    return written;
  });
}

/** Writes a file through to the disk, for the caller to rename. A failure or an interruption leaves none. */
export async function writeDraft(
  databaseUrl: string,
  selection: Selection,
  format: Format,
  draft: string,
  signal: AbortSignal,
): Promise<Written> {
  const file = await open(draft, "w");
  try {
    const written = await writeSelection(databaseUrl, selection, format, (chunk) => {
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
