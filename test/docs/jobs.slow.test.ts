// Flink, Spark and ClickHouse follow one history together, since starting them is most of the cost.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isDeepStrictEqual, promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startKafka } from "../../infra/local/kafka.ts";
import { loginVariables } from "../../infra/local/kafka-login.ts";
import { findJava, findMaven, javaEnvironment } from "../../infra/local/tools.ts";
import { duckdb } from "../support/duckdb.ts";
import { settle } from "../support/history.ts";
import { madeOnce } from "../support/made-once.ts";
import { readTopic, startPipeline, until } from "../support/pipeline.ts";
import { python } from "../support/python.ts";
import { insertSource, sendSnapshot } from "../support/records.ts";
import { temporaryFolders } from "../support/temporary-folder.ts";
import { rss } from "../support/web.ts";
import { example, LONG_TEXT } from "./filled-topics.ts";

const SLOWEST_MS = 600_000;
const CATCH_UP_MS = 150_000;
const newFolder = temporaryFolders();
const lines = (text) => text.split("\n").slice(0, -1);

const hasEnded = (child) => (child.exitCode ?? child.signalCode) !== null;

const JOBS = {
  flink: {
    args: ["run.py"],
    table({ stdout }) {
      const rows: string[] = [];
      for (const line of lines(stdout)) {
        if (line.startsWith("+ ")) rows.push(line.slice(2));
        if (line.startsWith("- ")) rows.splice(rows.indexOf(line.slice(2)), 1);
      }
      return rows.map((row) => JSON.parse(row));
    },
  },
  // The folder is empty for a moment whenever it is rewritten.
  spark: { args: ["items.py"], table: ({ folder }) => duckdb(`FROM '${folder}/items/*.parquet'`).catch(() => []) },
  clickhouse: {
    args: ["run.py", "SELECT * FROM current_items"],
    table: ({ stdout }) =>
      (stdout.split("\n\n").at(-2) ?? "")
        .split("\n")
        .filter(Boolean)
        .map((row) => JSON.parse(row)),
  },
};

/** Each system has its own way of writing numbers and times. */
const comparable = (rows) =>
  rows
    .map(({ id, source_id, revision, published_at: time, ...texts }) => ({
      ...texts,
      id: Number(id),
      source_id: Number(source_id),
      revision: Number(revision),
      published_at: typeof time === "string" ? new Date(`${time}Z`) : time,
    }))
    .sort((a, b) => a.id - b.id);

async function jarsOf(pom, java) {
  const copy = ["-q", "-f", pom, "dependency:copy-dependencies"];
  return madeOnce("jars", readFileSync(pom), async (folder) =>
    promisify(execFile)(await findMaven(java), [...copy, `-DoutputDirectory=${folder}`], {
      env: javaEnvironment(java),
    }),
  );
}

async function startJob(name) {
  // With no space or accent in its path, which are no part of what this tests.
  const folder = mkdtempSync(join(tmpdir(), `freshet-${name}-`));
  const [java, pom] = [await findJava(), example(`${name}/pom.xml`)];
  const interpreter = await python(lines(readFileSync(example(`${name}/requirements.txt`), "utf8")));
  if (existsSync(pom)) symlinkSync(await jarsOf(pom, java), join(folder, "lib"));
  const [script, ...args] = JOBS[name].args;
  const env = {
    ...javaEnvironment(java),
    ...pipeline.env,
    SCHEMA_REGISTRY_URL: `${pipeline.httpUrl}/registry`,
    PATH: `${dirname(interpreter)}:${process.env.PATH}`,
    TZ: "UTC",
    TMPDIR: folder,
    JAVA_TOOL_OPTIONS: `-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir=${folder}`,
    SPARK_LOCAL_IP: "127.0.0.1",
    PYSPARK_SUBMIT_ARGS: "--conf spark.ui.enabled=false pyspark-shell",
  };
  // A group of its own, so that its JVM ends with it.
  const child = spawn(interpreter, [example(`${name}/${script}`), ...args], { cwd: folder, env, detached: true });
  const job = { name, folder, child, closed: once(child, "close"), stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (job[stream] += text));
  jobs.push(job);
}

async function expectTablesLikePostgres(externalIds) {
  await settle(pipeline);
  const columns = "id, tenant, source_id, external_id, title, url, kind, published_at, revision, full_text";
  const expected = await pipeline.db.query(`SELECT ${columns} FROM analytics.items ORDER BY id`);
  expect(new Set(expected.map((row) => row.external_id))).toEqual(new Set(externalIds));
  const deadline = Date.now() + CATCH_UP_MS;
  for (const job of jobs) {
    const table = async () => comparable(await JOBS[job.name].table(job));
    const isOver = async () => hasEnded(job.child) || isDeepStrictEqual(await table(), expected);
    await until(isOver, { timeoutMs: deadline - Date.now(), everyMs: 1000 }).catch(() => undefined);
    expect
      .soft(await table(), `${job.name}: ${job.stderr.slice(0, 3000)} … ${job.stderr.slice(-3000)}`)
      .toEqual(expected);
  }
}

const jobs: any[] = [];
let kafka;
let pipeline;

beforeAll(async () => {
  kafka = await startKafka({ folder: newFolder(), password: "weir" });
  const env = { KAFKA_BROKERS: kafka.brokers, ...loginVariables("weir") };
  pipeline = await startPipeline({ env, services: ["normalizer", "sink", "api"] });
  await Promise.all(Object.keys(JOBS).map(startJob));
}, SLOWEST_MS);

afterAll(async () => {
  for (const { child, closed, folder } of jobs) {
    if (!hasEnded(child)) process.kill(-child.pid, "SIGKILL");
    await closed;
    rmSync(folder, { recursive: true, force: true });
  }
  await pipeline?.stop();
  await kafka?.stop();
});

test(
  "each job's table is PostgreSQL's, after creations, edits, withdrawals, erasures and late repeats",
  async () => {
    const { db, bus, api } = pipeline;
    const [kept, doomed] = [await insertSource(db), await insertSource(db)];
    async function publish(source, ...items) {
      await sendSnapshot(bus, source, rss(items, { complete: true }));
      await settle(pipeline);
    }
    const flood = { id: "flood", title: "洪水 🌊", description: LONG_TEXT, date: new Date("2026-03-01T10:20:30Z") };
    await publish(kept, flood, { id: "edited" }, { id: "withdrawn" }, { id: "back" }, { id: "secret" });
    await publish(doomed, { id: "x" }, { id: "y" });
    await expectTablesLikePostgres(["flood", "edited", "withdrawn", "back", "secret", "x", "y"]);

    const firstEvents = await readTopic(bus, "changes");
    const rest = [flood, { id: "edited", title: 'It\'s "new"', description: "Short" }, { id: "secret" }];
    await publish(kept, ...rest);
    await publish(kept, ...rest, { id: "back" });
    const [secret] = await db.query("SELECT id FROM items WHERE external_id = 'secret'");
    await api("POST", `/api/v1/items/${secret.id}/erase`);
    await api("POST", `/api/v1/sources/${doomed}/erase`);
    // No matcher runs, so nothing mends these for the jobs.
    await bus.send("changes", firstEvents);
    // The last event of each partition is a new item, so a table cannot be right before it has had the repeats.
    await publish(kept, ...rest, { id: "back" }, { id: "last" });
    await insertSource(db);
    await publish(await insertSource(db), { id: "other partition's last" });
    await expectTablesLikePostgres(["flood", "edited", "back", "last", "other partition's last"]);
  },
  SLOWEST_MS,
);
