import { cpSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { releaseAlert } from "../../../../db/alerts/release.ts";
import { storeArticles } from "../../../../db/articles/store.ts";
import { openDatabase } from "../../../../db/database.ts";
import { eraseItem } from "../../../../db/erasure/items.ts";
import { forgetIds } from "../../../../db/erasure/marks.ts";
import { inBatches } from "../../../../db/export/copy-out.ts";
import { columnsOf, readSelection, rowsOf } from "../../../../db/export/datasets.ts";
import { forgetExportedFetches } from "../../../../db/export/positions.ts";
import { storeItems } from "../../../../db/items/store.ts";
import { packageFile } from "../../../../infra/runtime/package-root.ts";
import { exportIncrement } from "../../../../services/cli/commands/export/increment.ts";
import { writeDraft } from "../../../../services/cli/commands/export/write.ts";
import { cursorOfName } from "../../../../services/domain/export/cursor.ts";
import { articleRecord } from "../../../support/articles.ts";
import { runCli, spawnCli } from "../../../support/cli.ts";
import { duckdb } from "../../../support/duckdb.ts";
import { until } from "../../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../../support/records.ts";
import { createSandbox, testServers } from "../../../support/sandbox.ts";
import { temporaryFolders } from "../../../support/temporary-folder.ts";

const newFolder = temporaryFolders();
const [CURRENT_ITEMS, ...WORKED_QUERIES] = readFileSync(packageFile("docs/analytics.md"), "utf8").match(
  /(?<=```sql\n)[^`]+/g,
)!;
const READERS = { parquet: "read_parquet", ndjson: "read_json", csv: "read_csv" };
const TEXT = 'Line one, "quoted"; \\ 洪水 🌊\nline two';
const never = new AbortController().signal;

let sandbox;
let db;
let source;

const exportCli = (...args) => runCli(["export", ...args], sandbox.env);
const increment = (folder, selection = {}) =>
  exportIncrement(
    sandbox.env.DATABASE_URL,
    { dataset: "changes", fullText: true, ...selection },
    "parquet",
    folder,
    never,
  );
const dataFiles = (folder) => readdirSync(folder).filter((name) => !name.startsWith("."));

beforeAll(async () => {
  sandbox = await createSandbox();
  db = openDatabase(sandbox.env.DATABASE_URL);
  source = await insertSource(db);
  const enclosures = [{ url: "https://example.com/a.mp3", media_type: "audio/mpeg", bytes: 12 }];
  const details = { text: TEXT, categories: ["tides", "洪水"], enclosures };
  await store(db, [
    itemRecord(source, "a", { title: "First" }),
    itemRecord(source, "a", { title: "=1+1", author: "@sum", published_at: "1969-07-20T20:17:40Z", details }),
    itemRecord(source, "b", { published_at: `${new Date().toISOString().slice(0, 19)}Z` }),
    itemRecord(source, "gone"),
    itemRecord(source, "gone", null),
    itemRecord(await insertSource(db, { tenant: "harbour", tags: ["tides"] }), "c", {}, { origin: "backlog" }),
  ]);
  await db.query(`INSERT INTO alerts (tenant_id, item_id, revision, source_id, matches)
                  VALUES ('default', 1, 2, 1, '[{"rule_id": 1, "name": "Sums", "words": ["1"]}]');
                  INSERT INTO fetch_log VALUES (1, 1, now(), 1, 200, 35, 1200, 'changed', NULL)`);
});
afterAll(async () => {
  await db.close();
  await sandbox.remove();
});

test.each(["parquet", "ndjson", "csv"])("DuckDB reads back each export in %s", async (format: any) => {
  const folder = newFolder();
  const read = (name) => duckdb(`FROM ${READERS[format]}('${join(folder, `${name}.${format}`)}')`);
  expect(await exportCli("items", "-o", join(folder, `items.${format}`))).toMatchObject({ code: 0, stderr: "" });
  expect(readdirSync(folder)).toEqual([`items.${format}`]);

  const [stored] = await db.query("SELECT fetched_at FROM items WHERE id = 1");
  const items = await read("items");
  const guard = format === "csv" ? "'" : "";
  expect(items.map((item) => item.external_id)).toEqual(["a", "b", "c"]);
  expect(items[0]).toMatchObject({
    id: 1n,
    title: `${guard}=1+1`,
    author: `${guard}@sum`,
    url: null,
    published_at: new Date("1969-07-20T20:17:40Z"),
    fetched_at: stored.fetched_at,
    categories: format === "csv" ? '["tides", "洪水"]' : ["tides", "洪水"],
    full_text: TEXT,
    backlog: false,
  });
  expect(items[2]).toMatchObject({
    tenant: "harbour",
    backlog: true,
    published_at: null,
    categories: format === "csv" ? "[]" : [],
  });

  const expected = {
    changes: ["created", "created", "created", "created", "revised", "withdrawn"].map((change) => ({ change })),
    sources: [{ type: "feed" }, { tenant: "harbour", tags: format === "csv" ? '["tides"]' : ["tides"] }],
    alerts: [{ title: `${guard}=1+1`, created_at: expect.any(Date), held_reason: null }],
    fetches: [{ outcome: "changed", fetched_at: expect.any(Date) }],
  };
  for (const dataset of Object.keys(expected) as any[]) {
    const selection = { dataset, fullText: true };
    await writeDraft(sandbox.env.DATABASE_URL, selection, format, join(folder, `${dataset}.${format}`), never);
    const rows = await read(dataset);
    expect(rows).toMatchObject(expected[dataset]);
    expect(Object.keys(rows[0])).toEqual(Object.keys(columnsOf(selection)));
  }
});

test("filters narrow an export, an empty one is still a file, and mistakes are named", async () => {
  const file = join(newFolder(), "none.parquet");
  const [narrowed, empty, tenant, time, extension] = await Promise.all([
    exportCli("items", "--tenant", "Default", "--source", "1", "--since", "1h", "--no-full-text"),
    exportCli("items", "--until", "2001-01-01", "-o", file),
    exportCli("items", "--tenant", "nobody"),
    exportCli("items", "--since", "soonish"),
    exportCli("items", "-o", "items.xlsx"),
  ]);
  const rows = narrowed.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(rows.map((row) => [row.external_id, "full_text" in row])).toEqual([
    ["a", false],
    ["b", false],
  ]);
  expect(empty.stdout).toContain("Wrote 0 rows");
  expect(await duckdb(`SELECT id FROM '${file}'`)).toEqual([]);
  expect(tenant).toMatchObject({ code: 1, stderr: expect.stringContaining("no tenant nobody") });
  expect(time).toMatchObject({ code: 1, stderr: expect.stringContaining("Expected a time") });
  expect(extension).toMatchObject({ code: 1, stderr: expect.stringContaining(".parquet, .csv or .ndjson") });
});

test("the analyst's role runs the documented queries, and can read and write nothing else", async () => {
  const role = `${sandbox.name}_analyst`;
  const { database_url } = JSON.parse((await runCli(["analyst", role, "--json"], sandbox.env)).stdout);
  const analyst = openDatabase(database_url, 1);
  onTestFinished(async () => {
    await analyst.close();
    await db.query(`DROP OWNED BY ${role}; DROP ROLE ${role}`);
  });
  const [{ source_id, external_id }] = await db.query("SELECT source_id, external_id FROM items LIMIT 1");
  const walled = await articleRecord(db, source_id, external_id, { reason: "paywall" });
  await db.transaction((tx) => storeArticles(tx, [walled]));
  for (const query of WORKED_QUERIES) expect(await analyst.query(query), query).toHaveLength(1);
  expect(await analyst.query("SELECT FROM items, deliveries")).toEqual([]);
  for (const sql of ["TABLE public.api_keys", "TABLE public.channels", "DELETE FROM public.revisions"]) {
    await expect(analyst.query(`BEGIN READ WRITE; ${sql}`)).rejects.toThrow("permission denied");
  }
  const owner = new URL(testServers().databaseUrl).username;
  expect((await runCli(["analyst", owner], sandbox.env)).stderr).toContain("was not made by this command");
});

test("daily files add up to the current items, and a change that commits late is not skipped", async () => {
  const folder = join(newFolder(), "changes");
  expect((await exportCli("changes", "--dir", folder)).stdout).toMatch(
    /6 rows to .*changes-\d{4}-\d\d-\d\d-0+6\.parquet/,
  );
  await db.transaction(async (tx) => {
    await storeItems(tx, [itemRecord(source, "b", null), itemRecord(source, "gone", { title: "Back" })]);
    expect(await increment(folder)).toEqual({ rows: 0, file: null, files: [] });
  });
  expect(await increment(folder)).toMatchObject({ rows: 2 });

  async function erase(externalId) {
    const [{ id }] = await db.query("SELECT id FROM items WHERE external_id = $1", [externalId]);
    await db.transaction((tx) => eraseItem(tx, "default", id));
    await db.query("UPDATE relay SET published_seq = last_seq FROM change_counter");
    return forgetIds(db, 10);
  }
  await store(db, [itemRecord(source, "secret"), itemRecord(source, "long ago")]);
  await increment(folder);
  expect(await erase("secret"), "the export has yet to name it").toBe(0);
  const { file } = await increment(folder);
  expect(await duckdb(`SELECT change, external_id FROM '${file}'`)).toEqual([
    { change: "withdrawn", external_id: "secret" },
  ]);
  expect(await forgetIds(db, 10)).toBe(1);
  await db.query("UPDATE export_cursors SET ran_at = now() - interval '32 days'");
  expect(await erase("long ago")).toBe(1);
  await increment(folder);

  // Polars takes every file under a folder for data, unless it is empty.
  const state = readdirSync(join(folder, ".freshet"), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  expect(state.map(({ parentPath, name }) => statSync(join(parentPath, name)).size)).toEqual([0]);

  const columns = "id::int AS id, external_id, title, revision, published_at, fetched_at, full_text";
  const view = CURRENT_ITEMS.replace("'changes/", `'${folder}/`);
  const current = await duckdb(`${view} SELECT ${columns} FROM current_items ORDER BY id`);
  expect(current.map((item) => item.external_id)).toEqual(["a", "gone", "c"]);
  expect(current).toEqual(await db.query(`SELECT ${columns} FROM analytics.items ORDER BY id`));
});

test("a daily job survives a crash and moved files, and refuses what would skip changes", async () => {
  const folder = newFolder();
  const { file } = (await increment(folder)) as any;
  // As if it had died after saving the cursor and before putting the file in place.
  renameSync(file, join(folder, ".freshet", `${basename(file)}.draft`));
  expect(await increment(folder)).toMatchObject({ rows: 0 });
  expect(dataFiles(folder)).toEqual([basename(file)]);

  const withoutCursor = newFolder();
  cpSync(file, join(withoutCursor, basename(file)));
  await expect(increment(withoutCursor)).rejects.toThrow("not their cursor");

  rmSync(file);
  await store(db, [itemRecord(source, "d")]);
  expect(await increment(folder)).toMatchObject({ rows: 1 });
  await expect(increment(folder, { tenant: "harbour" })).rejects.toThrow("other options");
  await db.query(
    "UPDATE revisions SET committed_at = committed_at + '1 s' WHERE seq = (SELECT max(seq) FROM revisions)",
  );
  await expect(increment(folder)).rejects.toThrow("this database does not have");
});

test("a folder that 0.1.0 began goes on from its cursor", async () => {
  const folder = newFolder();
  await increment(folder);
  const [name] = readdirSync(join(folder, ".freshet")).filter((each) => each.startsWith("cursor"));
  const options = { format: "parquet", tenant: null, sources: [], full_text: true };
  rmSync(join(folder, ".freshet", name));
  writeFileSync(join(folder, ".freshet/cursor"), JSON.stringify({ ...cursorOfName(name), options }));
  await store(db, [itemRecord(source, "e")]);
  expect([(await increment(folder)).rows, (await increment(folder)).rows]).toEqual([1, 0]);
});

test("alerts and fetches go on from a cursor, past no row that commits late, and sources are copied whole", async () => {
  const inserts = {
    alerts: "INSERT INTO alerts (tenant_id, item_id, revision, source_id, matches) VALUES ('default', $1, 9, 1, '[]')",
    fetches:
      "INSERT INTO fetch_log VALUES (1, $1::integer, now(), $1, 200, 1, 1, 'changed', NULL) ON CONFLICT (source_id, slot) DO UPDATE SET number = 100",
  };
  for (const [dataset, insert] of Object.entries(inserts)) {
    const folder = newFolder();
    expect(await increment(folder, { dataset })).toMatchObject({ rows: 1 });
    let running;
    await db.transaction(async (tx) => {
      await tx.query(insert, [2]);
      await db.query(insert, [1]);
      running = increment(folder, { dataset });
      const waiting = "SELECT FROM pg_stat_activity WHERE datname = $1 AND query LIKE 'SELECT virtualtransaction%'";
      await until(async () => (await db.query(waiting, [sandbox.name])).length > 0);
    });
    expect(await running).toMatchObject({ rows: 2 });
    await expect(increment(folder)).rejects.toThrow(`other options: ${dataset} --format parquet`);
  }
  const folder = newFolder();
  for (const _ of [1, 2]) expect(await increment(folder, { dataset: "sources" })).toMatchObject({ rows: 2 });
  expect(dataFiles(folder)).toEqual([expect.stringMatching(/^sources-\d{4}-\d\d-\d\d\.parquet$/)]);
  await expect(increment("gs://lake/x")).rejects.toThrow("Expected a path or s3://");
});

test("a daily export gets the polls that leave the fetch log, which are then deleted", async () => {
  await db.query("DELETE FROM export_cursors WHERE log = 'fetches'");
  const [folder, polled] = [newFolder(), await insertSource(db)];
  const run = () => increment(folder, { dataset: "fetches", sourceIds: [polled] });
  const kept = async () => (await db.query("SELECT FROM fetch_log WHERE source_id = $1", [polled])).length;
  let polls = 0;
  async function poll(times) {
    for (let left = times; left > 0; left--)
      await db.query(
        `INSERT INTO fetch_log VALUES ($1, $2::integer, now(), $2 % 2, 200, 1, 1, 'changed')
         ON CONFLICT (source_id, slot) DO UPDATE SET number = excluded.number, fetched_at = excluded.fetched_at`,
        [polled, ++polls],
      );
  }
  await poll(3);
  expect(await kept()).toBe(2);
  await run();
  await poll(5);
  expect(await forgetExportedFetches(db, 100)).toBe(0);
  await run();
  const numbers = await duckdb(`SELECT number::int AS n FROM '${folder}/*.parquet' ORDER BY 1`);
  expect(numbers.map(({ n }) => n)).toEqual([2, 3, 4, 5, 6, 7, 8]);
  await forgetExportedFetches(db, 100);
  expect(await kept()).toBe(2);

  await poll(5);
  await db.query("UPDATE export_cursors SET ran_at = now() - interval '8 days' WHERE log = 'fetches'");
  await forgetExportedFetches(db, 100);
  expect(await kept()).toBe(2);
});

test("a daily export writes an alert again when it is released", async () => {
  const folder = newFolder();
  const [{ id }] = await db.query(
    `INSERT INTO alerts (tenant_id, item_id, revision, source_id, matches, held_reason)
     VALUES ('default', 1, 1, 1, '[{"rule_id": 1, "name": "Sums", "words": []}]', 'old') RETURNING id`,
  );
  await increment(folder, { dataset: "alerts" });
  await db.transaction((tx) => releaseAlert(tx, "default", id, []));
  for (const rows of [1, 0]) expect(await increment(folder, { dataset: "alerts" })).toMatchObject({ rows });
  expect(await duckdb(`SELECT held_reason FROM '${folder}/*.parquet' WHERE id = ${id} ORDER BY seq`)).toEqual([
    { held_reason: "old" },
    { held_reason: null },
  ]);
});

test("a long export is one consistent view, spans row groups, and ends quietly on a closed pipe", async () => {
  const bulk = await insertSource(db);
  await db.query(
    `WITH heads AS (
       INSERT INTO item_heads (source_id, stamp, replay, revision, withdrawn, tenant_id, external_id, kind)
       SELECT $1, 1, 0, 1, false, 'default', n, 'article' FROM generate_series(1, 115000) n RETURNING id)
     INSERT INTO revisions (seq, item_id, stamp, committed_at, revision, replay, change, origin, title)
     SELECT 1000000 + id, id, 1, now(), 1, 0, 'created', 'live', 'Title ' || id FROM heads`,
    [bulk],
  );
  const selection = { dataset: "items", fullText: false, sourceIds: [bulk] } as any;
  const file = join(newFolder(), "bulk.parquet");
  await writeDraft(sandbox.env.DATABASE_URL, selection, "parquet", file, never);
  expect(await duckdb(`SELECT count(DISTINCT id) AS n FROM '${file}' WHERE title = 'Title ' || id`)).toEqual([
    { n: 115000n },
  ]);

  const groups = `SELECT stats_min_value::int AS min, num_values::int AS n FROM parquet_metadata('${file}') WHERE path_in_schema = 'id' ORDER BY 1`;
  const [first, second] = await duckdb(groups);
  expect(second.min - first.min).toBe(first.n);

  const piped = spawnCli(["export", "items"], sandbox.env);
  piped.child.stdout.once("data", () => piped.child.stdout.destroy());
  expect(await piped.exited).toMatchObject({ code: 0, stderr: "" });

  async function cutShort(batches) {
    const copies = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1 AND query LIKE 'COPY%'";
    for await (const _ of batches) await db.query(copies, [sandbox.name]);
  }
  await expect(readSelection(sandbox.env.DATABASE_URL, selection, cutShort)).rejects.toThrow(/terminat/i);
  await expect(
    writeDraft(sandbox.env.DATABASE_URL, selection, "csv", `${file}.csv`, AbortSignal.timeout(1)),
  ).rejects.toThrow("Interrupted");

  let rows = 0;
  await readSelection(sandbox.env.DATABASE_URL, selection, async (batches) => {
    for await (const batch of batches) {
      if (rows === 0) await db.query("UPDATE item_heads SET withdrawn = true WHERE id > 100000");
      rows += batch.length;
    }
  });
  expect(rows).toBe(115000);
});

test("rows are the same wherever the stream's chunks end", async () => {
  const selection = { dataset: "changes", fullText: true, sourceIds: [source] } as any;
  const columns = columnsOf(selection);
  async function collect(batches) {
    const rows: object[] = [];
    for await (const batch of batches) rows.push(...rowsOf(batch, columns));
    return rows;
  }
  const [whole] = await readSelection(sandbox.env.DATABASE_URL, selection, (batches) =>
    Readable.from(batches).toArray(),
  );
  const bytes = Readable.from([...whole.bytes].map((byte) => Buffer.of(byte)));
  expect(whole.length).toBeGreaterThan(4);
  expect(await collect(inBatches(bytes, Object.keys(columns).length, 1))).toEqual(rowsOf(whole, columns));
});
