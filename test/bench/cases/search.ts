import assert from "node:assert/strict";
import { openDatabase } from "../../../db/database.ts";
import { claimPort } from "../../../infra/local/ports.ts";
import { spawnCli } from "../../support/cli.ts";
import { apiAt, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { sampleEntries, vocabularyOf } from "../matching/entries.ts";
import { measure } from "../process-usage.ts";
import { storeBatches } from "../store-batches.ts";

export const about =
  "A page of 50 through the API, and the rate of storing, at a million items and then at --scale million";

const SOURCES = 2000;
const BATCH = 1000;
const QUERIES = 60;
/** The rate of storing is that of this many items, the last before the searches. */
const TIMED_ITEMS = 300_000;
const EDITS = { items: 10_000, times: 30 };

/** The entries over and over, in runs of 50 to a source. Each copy has a word of its own. */
function filler(db, entries, sources) {
  const recordAt = (n, suffix) => {
    const { item, details } = entries[n % entries.length];
    const [source_id, external_id] = [sources[Math.floor(n / 50) % SOURCES], String(n)];
    const fields = { ...item, details, source_id, external_id, title: `${item.title ?? ""} item${n}${suffix}` };
    return itemRecord(source_id, external_id, { ...fields, kind: n % 100 ? item.kind : "stream" });
  };
  return (from, to, suffix = "") =>
    storeBatches(db, (to - from) / BATCH, (batch) =>
      Array.from({ length: BATCH }, (_, n) => recordAt(from + batch * BATCH + n, suffix)),
    );
}

function queriesFor(entries, sources, items) {
  const { words, han } = vocabularyOf(entries);
  const phrases = entries.flatMap(({ item }) => item.summary?.match(/ [a-z]+ [a-z]+ [a-z]+ /)?.[0] ?? []);
  const spread = (list, n) => list[Math.floor((n / QUERIES) * list.length)];
  return {
    "word of one item": (n) => ({ q: `item${Math.floor((n / QUERIES) * items)}` }),
    "rare word": (n) => ({ q: spread(words.slice(words.length / 2), n) }),
    "middling word": (n) => ({ q: spread(words.slice(500, 5000), n) }),
    "common word": (n) => ({ q: words[n] }),
    "common word, as arrived": (n) => ({ q: words[n], order: "arrived" }),
    "common CJK word": (n) => ({ q: han[n % han.length] }),
    "rare CJK word": (n) => ({ q: spread(han.slice(han.length / 2), n) }),
    phrase: (n) => ({ q: `"${spread(phrases, n)}"` }),
    "word edited away": (n) => ({ q: `draft${n % (EDITS.times - 1)}` }),
    prefix: (n) => ({ q: `${words[n * 5].slice(0, 3 + (n % 3))}*` }),
    "two common words": (n) => ({ q: `${words[n]} ${words[n + 7]}` }),
    "common word in one source": (n) => ({ q: words[n], source_id: sources[n] }),
    "common word in a tag": (n) => ({ q: words[n], tag: `tag${n % 20}` }),
    "common word in a kind and time": (n) => ({ q: words[n], kind: "stream", since: "2015-01-01" }),
    "no query": (n) => ({ order: n % 2 ? "arrived" : "published" }),
    "no query, one source": (n) => ({ source_id: sources[n] }),
    "no query, a tag": (n) => ({ tag: `tag${n % 20}` }),
  };
}

async function timeQueries(api, name, parametersOf, count = QUERIES) {
  const times = [];
  let found = 0;
  for (let n = 0; n < count; n++) {
    const start = performance.now();
    const { status, body } = await api("GET", `/api/v1/items?${new URLSearchParams(parametersOf(n))}`);
    times.push(performance.now() - start);
    if (status !== 200) throw new Error(body.detail);
    found += body.data.length;
  }
  return { name, times, found };
}

function rowOf({ name, times, found }) {
  const percentile = (share) => times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1].toFixed(1);
  const perPage = Math.round(found / times.length);
  return { case: name, "p50 ms": percentile(0.5), "p95 ms": percentile(0.95), "items/page": perPage };
}

async function timeApi(sandbox, queries) {
  const port = await claimPort();
  const server = spawnCli(["serve", "api"], { ...sandbox.env, FRESHET_PORT: String(port) });
  const api = apiAt(`http://127.0.0.1:${port}`, sandbox.key);
  try {
    await until(async () => (await api("GET", "/readyz").catch(() => undefined))?.status === 200);
    const kinds = [await timeQueries(api, "first search of a process", queries["common word"], 1)];
    const { usage } = await measure({ api: server.child.pid }, async () => {
      for (const [name, parametersOf] of Object.entries(queries))
        kinds.push(await timeQueries(api, name, parametersOf));
    });
    const all = {
      name: "all of these",
      times: kinds.flatMap(({ times }) => times),
      found: kinds.reduce((sum, { found }) => sum + found, 0),
    };
    const rows = [...kinds, all].map(rowOf);
    const found = Object.fromEntries(rows.map((row) => [row.case, row["items/page"]]));
    assert.deepEqual([found["word of one item"], found["common word"], found["word edited away"]], [1, 50, 0]);
    return [...rows, { case: "the API's peak", size: `${Math.round(usage[0].megabytes)} MB` }];
  } finally {
    await server.kill();
  }
}

export async function run({ feeds, scale, servers }) {
  const entries = sampleEntries(feeds);
  const sizes = new Set([Math.min(scale, 1), scale].map((millions) => Math.ceil(1000 * millions) * BATCH));
  const sandbox = await createSandbox({ env: { FRESHET_API_RATE: "100000" } });
  const db = openDatabase(sandbox.env.DATABASE_URL);
  try {
    const sources = [];
    for (let n = 0; n < SOURCES; n++) sources.push(await insertSource(db, { tags: [`tag${n % 20}`] }));
    const [fill, rows] = [filler(db, entries, sources), []];
    for (let edit = 0; edit < EDITS.times; edit++) await fill(0, EDITS.items, ` draft${edit}`);
    let stored = EDITS.items;
    for (const items of sizes) {
      const timedFrom = Math.max(stored, items - TIMED_ITEMS);
      await fill(stored, timedFrom);
      const { seconds, usage } = await measure({ node: process.pid, postgres: servers.pids.postgres }, () =>
        fill(timedFrom, items),
      );
      stored = items;
      await db.query("ANALYZE");
      const [{ bytes, count }] = await db.query(
        `SELECT pg_total_relation_size('search_segments') + pg_total_relation_size('search_blocks') AS bytes,
                (SELECT sum(live_items)::bigint FROM source_progress) AS count`,
      );
      assert.equal(count, items);
      const cpu = usage.map(({ name, cpu }) => `${name} ${Math.round((cpu * 1e6) / (items - timedFrom))} µs`);
      const own = [
        { case: "storing and indexing", size: [`${Math.round((items - timedFrom) / seconds)}/s`, ...cpu].join(", ") },
        { case: "the index", size: `${Math.round(bytes / items)} bytes an item` },
        ...(await timeApi(sandbox, queriesFor(entries, sources, items))),
      ];
      rows.push(...own.map((row) => ({ items, ...row })));
    }
    return rows;
  } finally {
    await db.close();
    await sandbox.remove();
  }
}
