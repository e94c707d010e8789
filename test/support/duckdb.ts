import { DuckDBInstance } from "@duckdb/node-api";

/** Runs statements in a new DuckDB, and gives the last one's rows with JavaScript values. */
export async function duckdb(sql): Promise<any[]> {
  const instance = await DuckDBInstance.create(":memory:", { threads: "1", autoinstall_known_extensions: "false" });
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowObjectsJS();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
