// PostgreSQL's binary COPY. pg makes a string of every cell and an object of every row, which alone takes most of the
// time that an export may; here cells stay bytes until something asks for them.
import pg from "pg";
import { to as copyTo } from "pg-copy-streams";

// A signature, flags, and the length of an extension that no version has.
const HEADER_BYTES = 19;
const END_OF_ROWS = -1;
const BATCH_BYTES = 1 << 20;

/** Some whole rows. A cell is named by its offset in `bytes`, where its length, or -1 for null, comes just before it. */
export class CopiedRows {
  readonly bytes: Buffer;
  readonly length: number;
  /** Where the last whole row ends. */
  readonly end: number;
  readonly #cells: number[] = [];
  readonly #columns: number;

  constructor(bytes: Buffer, start: number, columns: number) {
    this.bytes = bytes;
    this.#columns = columns;
    this.length = 0;
    this.end = start;
    while (this.end + 2 <= bytes.length && bytes.readInt16BE(this.end) !== END_OF_ROWS) {
      let at = this.end + 2;
      let column = 0;
      for (; column < columns && at + 4 <= bytes.length; column++) {
        this.#cells.push(at + 4);
        at += 4 + Math.max(bytes.readInt32BE(at), 0);
      }
      if (column < columns || at > bytes.length) break;
      this.end = at;
      this.length++;
    }
  }

  cell(row: number, column: number): number {
    return this.#cells[row * this.#columns + column] ?? 0;
  }

  /** -1 for null. */
  size(cell: number): number {
    return this.bytes.readInt32BE(cell - 4);
  }

  text(cell: number): string {
    return this.bytes.toString("utf8", cell, cell + this.size(cell));
  }

  flag(cell: number): boolean {
    return this.bytes[cell] === 1;
  }

  /** Of an integer or a bigint. */
  number(cell: number): number {
    const first = this.bytes.readInt32BE(cell);
    return this.size(cell) === 4 ? first : first * 2 ** 32 + this.bytes.readUInt32BE(cell + 4);
  }
}

/** Chunks may end anywhere in a row. */
export async function* inBatches(chunks: AsyncIterable<Buffer>, columns: number, batchBytes = BATCH_BYTES) {
  let held: Buffer[] = [];
  let added = 0;
  let start = HEADER_BYTES;
  function* take(): Generator<CopiedRows> {
    const rows = new CopiedRows(Buffer.concat(held), start, columns);
    held = [rows.bytes.subarray(rows.end)];
    start = Math.max(rows.end - rows.bytes.length, 0);
    added = 0;
    if (rows.length > 0) yield rows;
  }
  for await (const chunk of chunks) {
    held.push(chunk);
    added += chunk.length;
    if (added >= batchBytes) yield* take();
  }
  yield* take();
}

/** Gives `consume` a query's rows as they were at one moment, however slowly it takes them. `setUp` is SQL to run first. */
export async function copyOut<Result>(
  databaseUrl: string,
  { setUp, query, columns }: { setUp: string; query: string; columns: number },
  consume: (batches: AsyncIterable<CopiedRows>) => Promise<Result>,
): Promise<Result> {
  const client = new pg.Client({ connectionString: databaseUrl, application_name: "freshet", keepAlive: true });
  // A lost connection fails the stream too, where it is being read.
  client.on("error", () => undefined);
  await client.connect();
  try {
    await client.query(`BEGIN READ ONLY; SET LOCAL statement_timeout = 0; ${setUp}`);
    const stream = client.query(copyTo(`COPY (${query}) TO STDOUT (FORMAT binary)`));
    stream.on("error", (error) => stream.destroy(error));
    const result = await consume(inBatches(stream, columns));
    await client.query("COMMIT");
    return result;
  } finally {
    await client.end();
  }
}
