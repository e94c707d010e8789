import { openDatabase } from "../../../db/database.ts";
import { savePlacements } from "../../../db/stories/placements.ts";
import { claimPort } from "../../../infra/local/ports.ts";
import { spawnCli } from "../../support/cli.ts";
import { apiAt, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { sampleEntries, seededRandom, vocabularyOf } from "../matching/entries.ts";
import { cpuSeconds } from "../process-usage.ts";
import { storeBatches } from "../store-batches.ts";

export const about = "How long trends, rising words and the largest stories take through the API on a million items";

const SOURCES = 2000;
const BATCH = 1000;
const REQUESTS = 20;
const SPAN_MS = 29 * 86_400_000;
/** In each batch. A quarter of the edits move the item's date too. */
const [EDITS, WITHDRAWALS, FOLLOWERS] = [40, 10, 0.3];

/** All the items fall in the 30 days of a usual trend. They arrive when they are published, in runs of five to a source. */
async function fill(db, entries, items) {
  const sources = [];
  for (let n = 0; n < SOURCES; n++) sources.push(await insertSource(db, { tags: [`tag${n % 20}`] }));
  const [random, now] = [seededRandom(), Date.now()];
  const timeOf = (n) => now - SPAN_MS * (1 - n / items);
  function recordAt(n, { suffix = "", earlierMs = 0, isGone = false } = {}) {
    const { item, details } = entries[(n * 7919) % entries.length];
    const [source_id, external_id] = [sources[Math.floor(n / 5) % SOURCES], String(n)];
    const published_at = `${new Date(timeOf(n) - earlierMs).toISOString().slice(0, 19)}Z`;
    const fields = { ...item, details, source_id, external_id, published_at, title: `${item.title ?? ""}${suffix}` };
    return itemRecord(source_id, external_id, isGone ? null : fields);
  }
  function recordsOf(batch) {
    const first = batch * BATCH;
    const earlier = (count, change) =>
      Array.from({ length: first >= 4 * BATCH ? count : 0 }, (_, n) =>
        recordAt(first - 4 * BATCH + 20 * n + count, change(n)),
      );
    return [
      ...Array.from({ length: BATCH }, (_, n) => recordAt(first + n)),
      ...earlier(EDITS, (n) => ({ suffix: " (updated)", earlierMs: n % 4 ? 0 : 86_400_000 })),
      ...earlier(WITHDRAWALS, () => ({ isGone: true })),
    ];
  }
  async function placeInStories(changes) {
    const ids = changes.filter(({ change }) => change === "created").map(({ itemId }) => itemId);
    const storyOf = (id, n) => (n >= 100 && random() < FOLLOWERS ? ids[Math.floor(100 ** random()) - 1] : id);
    await savePlacements(
      db,
      ids.map((itemId, n) => ({ itemId, storyId: storyOf(itemId, n), copyOf: null, revision: 1 })),
    );
  }
  await storeBatches(db, items / BATCH, recordsOf, placeInStories);
  await db.query("VACUUM ANALYZE");
}

function requestsFor(entries) {
  const { words, han } = vocabularyOf(entries);
  const phrases = entries.flatMap(({ item }) => item.summary?.match(/ [a-z]+ [a-z]+ /)?.[0] ?? []);
  const spread = (list, n) => list[Math.floor((n / REQUESTS) * list.length)];
  const trend = (query) => `trends?${new URLSearchParams(query)}&time_zone=Europe/Berlin`;
  return {
    "rare word": (n) => trend({ q: spread(words.slice(words.length / 2), n) }),
    "middling word": (n) => trend({ q: spread(words.slice(500, 5000), n) }),
    "common word": (n) => trend({ q: words[n] }),
    "common word, by week": (n) => trend({ q: words[n], by: "week" }),
    "common word in a tag": (n) => trend({ q: words[n], tag: `tag${n}` }),
    "CJK word": (n) => trend({ q: spread(han, n) }),
    phrase: (n) => trend({ q: `"${spread(phrases, n)}"` }),
    "one word but not another": (n) => trend({ q: `${words[n]} NOT ${words[n + 7]}` }),
    "regular expression": (n) => trend({ q: `/${words[100 + n]}\\w+/` }),
    "three words": (n) => trend([n, 100 + n, 1000 + n].map((rank) => ["q", words[rank]])),
    rising: () => "trends/rising",
    "largest stories": () => "stories?order=largest&limit=5",
    "newest stories": () => "stories",
  };
}

async function timeRequests({ api, cpu }, name, pathOf, count = REQUESTS) {
  const before = await cpu();
  const [times, series] = [[], []];
  for (let n = 0; n < count; n++) {
    const start = performance.now();
    const { status, body } = await api("GET", `/api/v1/${pathOf(n)}`);
    times.push(performance.now() - start);
    if (status !== 200) throw new Error(body.detail);
    series.push(...(body.series ?? []));
  }
  const percentile = (share) => Math.round(times.toSorted((a, b) => a - b)[Math.ceil(share * count) - 1]);
  const exact = series.length > 0 ? `${series.filter(({ exact }) => exact).length} of ${series.length}` : "";
  return {
    case: name,
    "p50 ms": percentile(0.5),
    "p95 ms": percentile(0.95),
    "mean CPU ms": Math.round((1000 * ((await cpu()) - before)) / count),
    exact,
  };
}

export async function run({ feeds, scale = 1 }: { feeds?: string; scale?: number }) {
  const entries = sampleEntries(feeds);
  const port = await claimPort();
  const sandbox = await createSandbox({ env: { FRESHET_API_RATE: "100000", FRESHET_PORT: String(port) } });
  const db = openDatabase(sandbox.env.DATABASE_URL);
  const server = spawnCli(["serve", "api"], sandbox.env);
  const api = apiAt(`http://127.0.0.1:${port}`, sandbox.key);
  const spent = new Map<number, number>();
  /** Of the API and of PostgreSQL's processes for this database, those that have ended too. */
  async function cpu() {
    const backends = await db.query<{ pid: number }>(
      "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'",
    );
    for (const { pid } of [server.child, ...backends]) spent.set(pid, cpuSeconds(pid));
    return [...spent.values()].reduce((sum, seconds) => sum + seconds, 0);
  }
  try {
    await fill(db, entries, Math.ceil((1_000_000 * scale) / BATCH) * BATCH);
    await until(async () => (await api("GET", "/readyz").catch(() => undefined))?.status === 200);
    const requests = requestsFor(entries);
    const rows = [await timeRequests({ api, cpu }, "first trend of a process", requests["common word"], 1)];
    for (const [name, pathOf] of Object.entries(requests)) rows.push(await timeRequests({ api, cpu }, name, pathOf));
    return rows;
  } finally {
    await server.kill();
    await db.close();
    await sandbox.remove();
  }
}
