import { openDatabase } from "../../../db/database.ts";
import { indexItems } from "../../../db/search/indexing.ts";
import { claimPort } from "../../../infra/local/ports.ts";
import { spawnCli } from "../../support/cli.ts";
import { apiAt, until } from "../../support/pipeline.ts";
import { insertSource, itemRecord, store } from "../../support/records.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { sampleEntries, vocabularyOf } from "../matching/entries.ts";

export const about = "What indexing an item costs, and how long a page of 50 takes through the API on a million items";

const SOURCES = 2000;
const BATCH = 1000;
const QUERIES = 60;

/** One connection does the work, so on a quiet machine the elapsed time is Node's and PostgreSQL's together. */
async function timeIndexing(db, entries, batch, items) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  for (let first = 0; first < items; first += batch) {
    const changes = Array.from({ length: batch }, (_, n) => {
      return { tenantId: `batches-of-${batch}`, itemId: first + n, entry: entries[(first + n) % entries.length] };
    });
    await indexItems(db, changes);
  }
  const { user, system } = process.cpuUsage(cpu);
  return {
    case: `index in batches of ${batch}`,
    "µs/item": Math.round(((performance.now() - start) * 1000) / items),
    "of which Node": Math.round((user + system) / items),
  };
}

/** The entries over and over, in runs of 50 to a source. Each copy has a word of its own. */
async function fill(db, entries, items) {
  const sources = [];
  for (let n = 0; n < SOURCES; n++) sources.push(await insertSource(db, { tags: [`tag${n % 20}`] }));
  const recordAt = (n) => {
    const { item, details } = entries[n % entries.length];
    const [source_id, external_id] = [sources[Math.floor(n / 50) % SOURCES], String(n)];
    const fields = { ...item, details, source_id, external_id, title: `${item.title ?? ""} item${n}` };
    return itemRecord(source_id, external_id, { ...fields, kind: n % 100 ? item.kind : "stream" });
  };
  const starts = Array.from({ length: items / BATCH }, (_, n) => n * BATCH).values();
  async function storeInTurn() {
    for (const first of starts)
      await store(
        db,
        Array.from({ length: BATCH }, (_, n) => recordAt(first + n)),
      );
  }
  // Node prepares one batch while PostgreSQL writes the other.
  await Promise.all([storeInTurn(), storeInTurn()]);
  await db.query("ANALYZE");
  return sources;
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
  const percentile = (share) => times.toSorted((a, b) => a - b)[Math.ceil(share * count) - 1].toFixed(1);
  return { case: name, "p50 ms": percentile(0.5), "p95 ms": percentile(0.95), "items/page": Math.round(found / count) };
}

export async function run({ feeds, scale = 1 }: { feeds?: string; scale?: number }) {
  const entries = sampleEntries(feeds);
  const items = Math.ceil((1_000_000 * scale) / BATCH) * BATCH;
  const port = await claimPort();
  const sandbox = await createSandbox({ env: { FRESHET_API_RATE: "100000", FRESHET_PORT: String(port) } });
  const db = openDatabase(sandbox.env.DATABASE_URL);
  const server = spawnCli(["serve", "api"], sandbox.env);
  const api = apiAt(`http://127.0.0.1:${port}`, sandbox.key);
  try {
    const queries = queriesFor(entries, await fill(db, entries, items), items);
    const [{ bytes }] = await db.query(
      "SELECT sum(length(postings) + length(item_table) + length(block_index))::bigint AS bytes FROM search_segments",
    );
    await until(() =>
      api("GET", "/readyz").then(
        ({ status }) => status === 200,
        () => false,
      ),
    );
    const rows: object[] = [await timeQueries(api, "first search of a process", queries["common word"], 1)];
    for (const [name, parametersOf] of Object.entries(queries)) rows.push(await timeQueries(api, name, parametersOf));
    for (const batch of [1000, 100, 1]) rows.push(await timeIndexing(db, entries, batch, batch === 1 ? 2000 : 26_000));
    return [...rows, { case: `index of ${items} items`, "bytes/item": Math.round(bytes / items) }];
  } finally {
    await server.kill();
    await db.close();
    await sandbox.remove();
  }
}
