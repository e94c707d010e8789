// hyparquet-writer's own column writer makes an array and a byte array of every value, and spends most of its time on
// that garbage. Here a value goes straight from its row into the page.
import { ByteWriter } from "hyparquet-writer";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { writeRleBitPackedHybrid } from "hyparquet-writer/src/encoding.js";
import { compressSync } from "snappy";
import type { CopiedRows } from "../../../../db/export/copy-out.ts";
import { type ColumnType, isText } from "../../../../db/export/datasets.ts";

/** One column of one batch of rows. */
export interface Page {
  header: Uint8Array;
  body: Uint8Array;
  uncompressedBytes: number;
  /** Nulls and empty lists count too. */
  values: number;
  /** Of a column of numbers; in any other, `min` is above `max`. */
  statistics: { min: number; max: number; nulls: number };
}

const LIST_LEVELS = { null: 0, empty: 1, element: 3 };
// Up to here a loop is quicker than a call to copy.
const SHORT_BYTES = 48;

/** A page's values in Parquet's plain encoding. The memory serves one page after another. */
class PlainValues {
  #bytes = Buffer.allocUnsafe(1 << 20);
  #end = 0;

  #reserve(more: number): void {
    if (this.#end + more > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * (this.#end + more));
  }

  text(value: string): void {
    // No UTF-16 unit takes more than three bytes.
    this.#reserve(4 + 3 * value.length);
    const length = this.#bytes.write(value, this.#end + 4);
    this.#end = this.#bytes.writeUInt32LE(length, this.#end) + length;
  }

  /** Text that is UTF-8 already. */
  copy(source: Buffer, start: number, length: number): void {
    this.int(length);
    this.#reserve(length);
    const [bytes, end] = [this.#bytes, this.#end];
    if (length > SHORT_BYTES) source.copy(bytes, end, start, start + length);
    else for (let index = 0; index < length; index++) bytes[end + index] = source[start + index] ?? 0;
    this.#end += length;
  }

  /** Writes the low 32 bits. */
  int(value: number): void {
    this.#reserve(4);
    this.#end = this.#bytes.writeInt32LE(value | 0, this.#end);
  }

  long(value: number): void {
    this.int(value);
    this.int(Math.floor(value / 2 ** 32));
  }

  take(): Buffer {
    const taken = this.#bytes.subarray(0, this.#end);
    this.#end = 0;
    return taken;
  }
}

const values = new PlainValues();

function encodeLevels(levels: number[], bitWidth: number): Uint8Array {
  const writer = new ByteWriter();
  writer.appendUint32(0);
  const length = writeRleBitPackedHybrid(writer, levels, bitWidth);
  writer.view.setUint32(0, length, true);
  return writer.getBytes();
}

function writeScalars(rows: CopiedRows, column: number, type: ColumnType) {
  const defined: number[] = [];
  let min = Infinity;
  let max = -Infinity;
  let nulls = 0;
  const holdsText = isText(type);
  for (let row = 0; row < rows.length; row++) {
    const cell = rows.cell(row, column);
    const size = rows.size(cell);
    defined.push(size < 0 ? 0 : 1);
    if (size < 0) nulls++;
    else if (holdsText) values.copy(rows.bytes, cell, size);
    else {
      const value = rows.number(cell);
      if (type === "int") values.int(value);
      else values.long(value);
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
  }
  return { levels: [encodeLevels(defined, 1)], count: defined.length, statistics: { min, max, nulls } };
}

function writeLists(rows: CopiedRows, column: number) {
  const repeated: number[] = [];
  const defined: number[] = [];
  for (let row = 0; row < rows.length; row++) {
    const cell = rows.cell(row, column);
    const list: string[] | null = rows.size(cell) < 0 ? null : JSON.parse(rows.text(cell));
    repeated.push(0);
    defined.push(list ? (list.length > 0 ? LIST_LEVELS.element : LIST_LEVELS.empty) : LIST_LEVELS.null);
    list?.forEach((element, index) => {
      values.text(element);
      if (index === 0) return;
      repeated.push(1);
      defined.push(LIST_LEVELS.element);
    });
  }
  const levels = [encodeLevels(repeated, 1), encodeLevels(defined, 2)];
  return { levels, count: defined.length, statistics: { min: Infinity, max: -Infinity, nulls: 0 } };
}

export function encodePage(rows: CopiedRows, column: number, type: ColumnType): Page {
  const { levels, count, statistics } = type === "list" ? writeLists(rows, column) : writeScalars(rows, column, type);
  const plain = Buffer.concat([...levels, values.take()]);
  const body = compressSync(plain, { copyOutputData: true });
  const header = new ByteWriter(64);
  writePageHeader(header, {
    type: "DATA_PAGE",
    uncompressed_page_size: plain.length,
    compressed_page_size: body.length,
    data_page_header: {
      num_values: count,
      encoding: "PLAIN",
      definition_level_encoding: "RLE",
      repetition_level_encoding: "RLE",
    },
  });
  return {
    header: header.getBytes(),
    body,
    uncompressedBytes: header.offset + plain.length,
    values: count,
    statistics,
  };
}
