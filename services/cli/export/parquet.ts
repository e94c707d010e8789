import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import type { Columns, ColumnType, Row } from "../../../db/export.ts";

// One row group is what is held in memory.
const GROUP_ROWS = 20_000;
const GROUP_BYTES = 24_000_000;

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

function cellOf(type: ColumnType, value: string | number): unknown {
  if (type === "long") return BigInt(value);
  return type === "list" ? JSON.parse(String(value)) : value;
}

export async function* toParquet(columns: Columns, batches: AsyncIterable<Row[]>): AsyncGenerator<Uint8Array> {
  const entries = Object.entries(columns);
  const writer = new ByteWriter();
  const schema = [{ name: "root", num_children: entries.length }, ...entries.flatMap(elementsOf)];
  const parquet = new ParquetWriter({ writer, schema });
  const group = entries.map(([name, type]) => ({ name, kind: type, data: [] as unknown[] }));
  let rows = 0;
  let bytes = 0;

  function takeWritten(): Uint8Array {
    const written = writer.getBytes().slice();
    writer.index = 0;
    return written;
  }
  function writeGroup(): void {
    parquet.write({ columnData: group, rowGroupSize: rows });
    for (const column of group) column.data = [];
    rows = 0;
    bytes = 0;
  }

  for await (const batch of batches) {
    for (const { name, kind, data } of group) {
      for (const row of batch) {
        const value = row[name] ?? null;
        if (typeof value === "string") bytes += value.length;
        data.push(value === null ? null : cellOf(kind, value));
      }
    }
    rows += batch.length;
    if (rows < GROUP_ROWS && bytes < GROUP_BYTES) continue;
    writeGroup();
    yield takeWritten();
  }
  if (rows > 0) writeGroup();
  parquet.finish();
  yield takeWritten();
}
