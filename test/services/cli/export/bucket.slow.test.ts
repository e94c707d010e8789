import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DeleteObjectCommand, GetObjectCommand, ListObjectsV2Command, PutObjectCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { openDatabase } from "../../../../db/database.ts";
import { eraseItem } from "../../../../db/erasure/items.ts";
import { openBucketFolder } from "../../../../services/cli/commands/export/bucket-folder.ts";
import { runCli } from "../../../support/cli.ts";
import { duckdb } from "../../../support/duckdb.ts";
import { insertSource, itemRecord, store } from "../../../support/records.ts";
import { createSandbox } from "../../../support/sandbox.ts";
import { startSeaweedFs } from "../../../support/seaweedfs.ts";
import { temporaryFolders } from "../../../support/temporary-folder.ts";

const Bucket = "lake";
const newFolder = temporaryFolders();
const today = new Date().toISOString().slice(0, 10);
let s3;
let sandbox;
let db;
let source;

const exportCli = (args, env = {}) => runCli(["export", ...args.split(" ")], { ...sandbox.env, ...s3.env, ...env });
const bytesOf = async (Key) =>
  Buffer.from(await (await s3.client.send(new GetObjectCommand({ Bucket, Key }))).Body.transformToByteArray());
const keysUnder = async (Prefix) =>
  ((await s3.client.send(new ListObjectsV2Command({ Bucket, Prefix }))).Contents ?? []).map(({ Key }) => Key).sort();

/** DuckDB would have to download its own S3 reader. */
async function select(columns, prefix) {
  const folder = newFolder();
  for (const key of await keysUnder(prefix)) {
    mkdirSync(dirname(join(folder, key)), { recursive: true });
    writeFileSync(join(folder, key), await bytesOf(key));
  }
  const rows = await duckdb(`SELECT concat_ws(' ', ${columns}) AS line FROM '${folder}/**/*.parquet' ORDER BY 1`);
  return rows.map(({ line }) => line);
}

beforeAll(async () => {
  [s3, sandbox] = await Promise.all([startSeaweedFs(newFolder(), Bucket), createSandbox()]);
  db = openDatabase(sandbox.env.DATABASE_URL);
  source = await insertSource(db);
  await store(
    db,
    ["a", "b", "c"].map((id) => itemRecord(source, id)),
  );
  await db.query(`UPDATE revisions SET committed_at = '2026-03-01 23:59:59Z'::timestamptz + (seq - 1) * interval '1 s';
    INSERT INTO alerts (tenant_id, item_id, revision, source_id, matches) VALUES ('default', 2, 1, 1, '[]');
    INSERT INTO fetch_log VALUES (1, 1, now(), 1, 200, 35, 1200, 'changed', NULL)`);
});
afterAll(async () => {
  await s3?.stop();
  await db?.close();
  await sandbox?.remove();
});

test("changes go to their days' partitions, and the cursor in the bucket survives a crash", async () => {
  const run = () => exportCli("changes --dir s3://lake/x/");
  expect(await run()).toEqual({ code: 0, stdout: "Wrote 3 rows to 2 files in s3://lake/x/.\n", stderr: "" });
  const last = "x/date=2026-03-02/changes-2026-03-02-000000000000003.parquet";
  expect(await keysUnder("x/")).toEqual([
    "x/.freshet/cursor",
    "x/date=2026-03-01/changes-2026-03-01-000000000000001.parquet",
    last,
  ]);
  expect((await run()).stdout).toBe("No new changes.\n");

  // As if it had died between claiming its last file and uploading it.
  const claim = { ...JSON.parse(`${await bytesOf("x/.freshet/cursor")}`), unfinished_after: 1 };
  await s3.client.send(new PutObjectCommand({ Bucket, Key: "x/.freshet/cursor", Body: JSON.stringify(claim) }));
  await s3.client.send(new DeleteObjectCommand({ Bucket, Key: last }));
  await db.transaction((tx) => eraseItem(tx, "default", 1));
  expect(await run()).toMatchObject({ code: 0 });
  expect(await select("seq, date, change, external_id", "x/")).toEqual([
    "1 2026-03-01 created a",
    "2 2026-03-02 created b",
    "3 2026-03-02 created c",
    `4 ${today} withdrawn a`,
  ]);

  await s3.client.send(new DeleteObjectCommand({ Bucket, Key: "x/.freshet/cursor" }));
  expect((await run()).stderr).toContain("not their cursor");
});

test("of two runs at once, one adds a file and the other is told", async () => {
  for (const [name, value] of Object.entries<string>(s3.env)) vi.stubEnv(name, value);
  const open = () => openBucketFolder({ bucket: Bucket, key: "race" }, new AbortController().signal);
  for (const seq of [1, 2]) {
    const [quick, slow] = [await open(), await open()];
    for (const { draft } of [quick, slow]) writeFileSync(draft, "rows");
    await quick.add({ seq, committed_at: 0, file: `quick-${seq}`, options: "" }, 0).finally(quick.close);
    const losing = slow.add({ seq, committed_at: 0, file: `slow-${seq}`, options: "" }, 0).finally(slow.close);
    await expect(losing).rejects.toThrow("Another export is writing to s3://lake/race");
  }
  expect(await keysUnder("race/")).toEqual(["race/.freshet/cursor", "race/quick-1", "race/quick-2"]);
});

test.each(["sources", "alerts", "fetches"])("%s export too", async (dataset) => {
  expect(await exportCli(`${dataset} --dir s3://lake/${dataset}`)).toMatchObject({ code: 0 });
  expect(await select("id, tenant, date", `${dataset}/`)).toEqual([`1 default ${today}`]);
});

test("one file of several parts, and refusals in the store's words", async () => {
  await db.query("UPDATE revisions SET full_text = repeat('x', 9000000) WHERE item_id > 1");
  expect(await exportCli("items -o s3://lake/one/items.ndjson")).toMatchObject({ code: 0 });
  const rows = `${await bytesOf("one/items.ndjson")}`.trim().split("\n");
  expect(rows.slice(-2).map((row) => JSON.parse(row).full_text.length)).toEqual([9e6, 9e6]);
  const [bucket, key] = await Promise.all([
    exportCli("changes --dir s3://pond/x"),
    exportCli("changes --dir s3://lake/y", { AWS_SECRET_ACCESS_KEY: "wrong" }),
  ]);
  expect(bucket).toMatchObject({ code: 1, stderr: expect.stringContaining("NoSuchBucket") });
  expect(key).toMatchObject({ code: 1, stderr: expect.stringContaining("SignatureDoesNotMatch") });
});
