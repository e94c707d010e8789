import { ByteWriter, type ColumnSource, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { compressSync } from "snappy";
import type { CopiedRows } from "../../../../db/export/copy-out.ts";
import { type Columns, type ColumnType, isText } from "../../../../db/export/datasets.ts";

// One row group, uncompressed, is what is held in memory. Larger ones are slower to write, and smaller ones to read.
const GROUP_BYTES = 8_000_000;

const TEXT = { type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } } as const;
const SCALARS: Record<Exclude<ColumnType, "list">, Partial<SchemaElement>> = {
  int: { type: "INT32" },
  long: { type: "INT64" },
  flag: { type: "BOOLEAN" },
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

/** Text stays the UTF-8 that PostgreSQL sent. */
function valuesOf(group: CopiedRows[], column: number, type: ColumnType): unknown[] {
  const values: unknown[] = [];
  for (const rows of group) {
    const { buffer, byteOffset } = rows.bytes;
    for (let row = 0; row < rows.length; row++) {
      const cell = rows.cell(row, column);
      const size = rows.size(cell);
      if (size < 0) values.push(null);
      else if (type === "list") values.push(JSON.parse(rows.text(cell)));
      else if (type === "flag") values.push(rows.flag(cell));
      else if (isText(type)) values.push(new Uint8Array(buffer, byteOffset + cell, size));
      else values.push(type === "int" ? rows.number(cell) : rows.bytes.readBigInt64BE(cell));
    }
  }
  return values;
}

function columnOf(group: CopiedRows[], [name, type]: [string, ColumnType], column: number): ColumnSource {
  return {
    name,
    // Made when the writer asks, so that only one column's values are alive at a time.
    get data() {
      return valuesOf(group, column, type);
    },
    // After compression, dictionaries save too little to pay for the search for repeats.
    encoding: "PLAIN",
    // They let a reader skip the row groups outside a period or a range of ids.
    statistics: !isText(type),
    offsetIndex: false,
  };
}

async function* groupsOf(batches: AsyncIterable<CopiedRows>): AsyncGenerator<CopiedRows[]> {
  let group: CopiedRows[] = [];
  for await (const batch of batches) {
    group.push(batch);
    if (group.reduce((bytes, { end }) => bytes + end, 0) < GROUP_BYTES) continue;
    yield group;
    group = [];
  }
  if (group.length > 0) yield group;
}

/** Empties the writer's buffer. Its `offset` goes on counting from the start of the file. */
function take(writer: ByteWriter): Uint8Array {
  const bytes = new Uint8Array(writer.getBuffer());
  writer.index = 0;
  return bytes;
}

export async function* toParquet(columns: Columns, batches: AsyncIterable<CopiedRows>): AsyncGenerator<Uint8Array> {
  const entries = Object.entries(columns);
  const writer = new ByteWriter();
  const file = new ParquetWriter({
    writer,
    schema: [{ name: "root", num_children: entries.length }, ...entries.flatMap(elementsOf)],
    // The native compressor is quicker than the one that the writer brings.
    compressors: { SNAPPY: (page) => compressSync(page, { copyOutputData: true }) },
    createdBy: "freshet",
  });
  for await (const group of groupsOf(batches)) {
    const columnData = entries.map((entry, column) => columnOf(group, entry, column));
    await file.write({ columnData, rowGroupSize: Number.POSITIVE_INFINITY });
    yield take(writer);
  }
  await file.finish();
  yield take(writer);
}
