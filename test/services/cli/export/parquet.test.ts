import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CopiedRows } from "../../../../db/export/copy-out.ts";
import { toParquet } from "../../../../services/cli/commands/export/parquet.ts";
import { duckdb } from "../../../support/duckdb.ts";
import { temporaryFolders } from "../../../support/temporary-folder.ts";

const newFolder = temporaryFolders();

const COLUMNS = { int: "int", long: "long", time: "time", text: "text", list: "list", json: "json" } as const;
const TYPES = ["INTEGER", "BIGINT", "TIMESTAMP WITH TIME ZONE", "VARCHAR", "VARCHAR[]", "VARCHAR"];

const integer = (value, bytes = 4) =>
  Buffer.from(
    BigInt.asUintN(8 * bytes, BigInt(value))
      .toString(16)
      .padStart(2 * bytes, "0"),
    "hex",
  );

/** Rows as PostgreSQL's binary COPY sends them. */
function batchOf(...rows) {
  function cell(value, column) {
    if (value === null) return [integer(-1)];
    const bytes = typeof value === "string" ? Buffer.from(value) : integer(value, column === 0 ? 4 : 8);
    return [integer(bytes.length), bytes];
  }
  const parts = rows.flatMap((row) => [integer(row.length, 2), ...row.flatMap(cell)]);
  return new CopiedRows(Buffer.concat(parts), 0, TYPES.length);
}

const NULLS = TYPES.map(() => null);

test.each([
  ["no rows", [], []],
  ["only nulls", [NULLS], [NULLS]],
  [
    "values",
    [[-1, 2 ** 40, -1000, "洪水", '["a", "", "水"]', "[]"], NULLS, [0, 0, 0, "", "[]", "{}"]],
    [[-1, 2n ** 40n, new Date(-1000), "洪水", ["a", "", "水"], "[]"], NULLS, [0, 0n, new Date(0), "", [], "{}"]],
  ],
])("DuckDB finds the same column types in a file with %s", async (_, rows, expected) => {
  const file = join(newFolder(), "rows.parquet");
  await writeFile(file, toParquet(COLUMNS, (rows.length > 0 ? [batchOf(...rows)] : []) as any));
  expect((await duckdb(`DESCRIBE FROM '${file}'`)).map(({ column_type }) => column_type)).toEqual(TYPES);
  expect((await duckdb(`FROM '${file}'`)).map(Object.values)).toEqual(expected);
});

test("rows are written out before the next are read, however long they are", async () => {
  const megabyte = batchOf([1, 1, 1, "a".repeat(2 ** 20), null, null]);
  let held = 0;
  async function* batches() {
    for (let count = 0; count < 40; count++) {
      expect(++held).toBeLessThanOrEqual(10);
      yield megabyte;
    }
  }
  const chunks: Uint8Array[] = [];
  for await (const chunk of toParquet(COLUMNS, batches())) {
    chunks.push(chunk);
    held = 0;
  }
  const file = join(newFolder(), "long.parquet");
  await writeFile(file, chunks);
  expect(await duckdb(`SELECT sum(length(text))::int AS length FROM '${file}'`)).toEqual([{ length: 40 * 2 ** 20 }]);
});
