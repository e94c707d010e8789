import { ByteWriter, type SchemaElement } from "hyparquet-writer";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import type { CopiedRows } from "../../../../db/export/copy-out.ts";
import type { Columns, ColumnType } from "../../../../db/export/datasets.ts";
import { encodePage, type Page } from "./parquet-page.ts";

type RowGroup = Parameters<typeof writeMetadata>[1]["row_groups"][number];

const MAGIC = Buffer.from("PAR1");
// One row group, compressed, is what is held in memory.
const GROUP_ROWS = 100_000;
const GROUP_BYTES = 16_000_000;

const TEXT = { type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } } as const;
const SCALARS: Record<Exclude<ColumnType, "list">, Partial<SchemaElement>> = {
  int: { type: "INT32" },
  long: { type: "INT64" },
  text: TEXT,
  time: {
    type: "INT64",
    converted_type: "TIMESTAMP_MILLIS",
    logical_type: { type: "TIMESTAMP", unit: "MILLIS", isAdjustedToUTC: true },
  },
  // Plain text, since not every reader knows Parquet's JSON annotation.
  json: TEXT,
};

function elementsOf([name, type]: [string, ColumnType]): SchemaElement[] {
  if (type !== "list") return [{ name, repetition_type: "OPTIONAL", ...SCALARS[type] }];
  return [
    { name, repetition_type: "OPTIONAL", converted_type: "LIST", logical_type: { type: "LIST" }, num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { name: "element", repetition_type: "OPTIONAL", ...TEXT },
  ];
}

/** One column of one row group. */
interface Chunk {
  name: string;
  type: ColumnType;
  pages: Page[];
}

const total = (pages: Page[], pick: (page: Page) => number) => pages.reduce((sum, page) => sum + pick(page), 0);
const storedBytes = (pages: Page[]) => total(pages, ({ header, body }) => header.length + body.length);
const uncompressedBytes = (pages: Page[]) => BigInt(total(pages, (page) => page.uncompressedBytes));

/** Lets a reader skip the row groups outside a period or a range of ids. */
function statisticsOf({ type, pages }: Chunk) {
  const min = Math.min(...pages.map(({ statistics }) => statistics.min));
  const max = Math.max(...pages.map(({ statistics }) => statistics.max));
  const null_count = BigInt(total(pages, ({ statistics }) => statistics.nulls));
  const cell = type === "int" ? Number : BigInt;
  return min <= max ? { min_value: cell(min), max_value: cell(max), null_count } : undefined;
}

function describeChunk(chunk: Chunk, offset: number): RowGroup["columns"][number] {
  const { name, type, pages } = chunk;
  const path = elementsOf([name, type]);
  return {
    file_offset: BigInt(offset),
    meta_data: {
      type: path.at(-1)?.type ?? TEXT.type,
      encodings: ["PLAIN", "RLE"],
      path_in_schema: path.map((element) => element.name),
      codec: "SNAPPY",
      num_values: BigInt(total(pages, (page) => page.values)),
      total_uncompressed_size: uncompressedBytes(pages),
      total_compressed_size: BigInt(storedBytes(pages)),
      data_page_offset: BigInt(offset),
      statistics: statisticsOf(chunk),
    },
  };
}

/** Each batch adds a page to every column. */
async function* groupsOf(columns: Columns, batches: AsyncIterable<CopiedRows>) {
  const begin = () => ({
    rows: 0,
    chunks: Object.entries(columns).map(([name, type]): Chunk => ({ name, type, pages: [] })),
  });
  let group = begin();
  for await (const batch of batches) {
    for (const [column, { type, pages }] of group.chunks.entries()) pages.push(encodePage(batch, column, type));
    group.rows += batch.length;
    if (group.rows < GROUP_ROWS && storedBytes(group.chunks.flatMap(({ pages }) => pages)) < GROUP_BYTES) continue;
    yield group;
    group = begin();
  }
  if (group.rows > 0) yield group;
}

export async function* toParquet(columns: Columns, batches: AsyncIterable<CopiedRows>): AsyncGenerator<Uint8Array> {
  yield MAGIC;
  let offset = MAGIC.length;
  const row_groups: RowGroup[] = [];
  for await (const { rows, chunks } of groupsOf(columns, batches)) {
    const total_byte_size = uncompressedBytes(chunks.flatMap(({ pages }) => pages));
    const group: RowGroup = { columns: [], num_rows: BigInt(rows), total_byte_size };
    for (const chunk of chunks) {
      group.columns.push(describeChunk(chunk, offset));
      offset += storedBytes(chunk.pages);
      yield Buffer.concat(chunk.pages.flatMap(({ header, body }) => [header, body]));
    }
    row_groups.push(group);
  }

  const entries = Object.entries(columns);
  const footer = new ByteWriter();
  writeMetadata(footer, {
    version: 1,
    created_by: "freshet",
    schema: [{ name: "root", num_children: entries.length }, ...entries.flatMap(elementsOf)],
    num_rows: row_groups.reduce((sum, group) => sum + group.num_rows, 0n),
    row_groups,
    metadata_length: 0,
  });
  yield footer.getBytes();
  yield MAGIC;
}
