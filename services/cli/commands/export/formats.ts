import { stringify } from "csv-stringify/sync";
import type { CopiedRows } from "../../../../db/export/copy-out.ts";
import { type Columns, type ColumnType, type Row, rowsOf } from "../../../../db/export/datasets.ts";
import { toParquet } from "./parquet.ts";

export type Encoder = (columns: Columns, batches: AsyncIterable<CopiedRows>) => AsyncGenerator<string | Uint8Array>;

/** Rewrites, in place, the cells of these types that are not null. */
function convert(
  batch: Row[],
  columns: Columns,
  types: ColumnType[],
  to: (value: string | number | boolean) => string,
): void {
  for (const [name, type] of Object.entries(columns)) {
    if (!types.includes(type)) continue;
    for (const row of batch) {
      const value = row[name] ?? null;
      if (value !== null) row[name] = to(value);
    }
  }
}

const isoTime = (milliseconds: unknown) => new Date(Number(milliseconds)).toISOString();

async function* toNdjson(columns: Columns, batches: AsyncIterable<CopiedRows>) {
  for await (const copied of batches) {
    const batch = rowsOf(copied, columns);
    convert(batch, columns, ["time"], isoTime);
    convert(batch, columns, ["list", "json"], (text) => JSON.parse(String(text)));
    yield batch.map((row) => `${JSON.stringify(row)}\n`).join("");
  }
}

async function* toCsv(columns: Columns, batches: AsyncIterable<CopiedRows>) {
  const names = Object.keys(columns);
  // Without the byte order mark, Excel reads UTF-8 in the machine's own code page.
  yield stringify([names], { bom: true });
  for await (const copied of batches) {
    const batch = rowsOf(copied, columns);
    convert(batch, columns, ["time"], isoTime);
    // Every text is quoted, so that a spreadsheet which splits at semicolons finds no cell inside one.
    yield stringify(batch, { columns: names, escape_formulas: true, quoted_string: true, cast: { boolean: String } });
  }
}

export const FORMATS = { parquet: toParquet, ndjson: toNdjson, csv: toCsv } satisfies Record<string, Encoder>;
export type Format = keyof typeof FORMATS;

const BY_EXTENSION: Record<string, Format> = { parquet: "parquet", csv: "csv", ndjson: "ndjson", jsonl: "ndjson" };

export function formatOfFile(path: string): Format {
  const format = BY_EXTENSION[path.slice(path.lastIndexOf(".") + 1).toLowerCase()];
  if (typeof format === "string") return format;
  throw new Error(`Name the file .parquet, .csv or .ndjson, or give --format: ${path}`);
}
