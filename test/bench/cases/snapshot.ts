import { insertSource, itemRecord, store, tidyIndex } from "../../support/records.ts";
import { play } from "../../support/snapshots.ts";
import { sampleEntries, vocabularyOf } from "../matching/entries.ts";
import { cpuSeconds } from "../process-usage.ts";
import { startServed } from "../streams/served.ts";

export const about = "How long a snapshot of 1,000 items and its 304 take through the API, with a million items stored";

const SIZE = 1000;
const SOURCES = 500;

function structured(n, { title, summary }) {
  const item = play(`${n}`, {
    publishedAt: new Date(1.7e12 + n * 1234).toISOString(),
    content: {
      headline: title,
      body: summary,
      actionNumber: n,
      statistics: [1, 2, 3].map((value) => ({ value, displayValue: `${value} PTS`, scope: "game", unit: "points" })),
    },
    entities: [{ id: "p1", kind: "player", displayName: "Jo Doe" }],
    assets: [{ id: "a", kind: "image", href: "https://example.com/a.png", mediaType: "image/png", altText: "A chart" }],
  });
  return { structured: JSON.stringify(item) };
}

/** Half of the items are in one source, and the rest are spread over many. */
async function fill(db, entries, items) {
  async function add(source, first, count, detailsOf: any = (n) => entries[n % entries.length].details) {
    const records = Array.from({ length: count }, (_, index) => {
      const n = first + index;
      const { source_id, external_id, ...item } = entries[n % entries.length].item;
      const published_at = `${new Date(1.7e12 + n * 1000).toISOString().slice(0, 19)}Z`;
      return itemRecord(source, `${n}`, { ...item, published_at, details: detailsOf(n, item) }, { ends_diff: true });
    });
    await store(db, records);
  }
  const large = await insertSource(db, { type: "external" });
  const small: number[] = [];
  for (let n = 0; n < SOURCES; n++) small.push(await insertSource(db, { type: "external", tags: [`tag${n % 10}`] }));
  for (let batch = 0; batch * SIZE < items; batch++) {
    await add(batch % 2 ? large : small[(batch / 2) % SOURCES], batch * SIZE, SIZE, () => null);
  }
  const [complete, game] = [await insertSource(db), await insertSource(db)];
  await add(complete, 0, SIZE);
  await add(game, 0, SIZE, structured);
  await tidyIndex(db);
  await db.query("ANALYZE");
  return { large, complete, game };
}

async function time(served, pathOf, count, headers = {}) {
  const times: number[] = [];
  for (let n = 0; n < count / 4; n++) await served.request(pathOf(count + n), { headers });
  const cpu = cpuSeconds(served.pid);
  for (let n = 0; n < count; n++) {
    const started = performance.now();
    await served.request(pathOf(n), { headers });
    times.push(performance.now() - started);
  }
  times.sort((a, b) => a - b);
  const [p50, p95] = [0.5, 0.95].map((share) => times[Math.floor(count * share)].toFixed(1));
  return { p50, p95, cpu: (((cpuSeconds(served.pid) - cpu) * 1000) / count).toFixed(1) };
}

export async function run({ feeds, scale }) {
  const served = await startServed(["api"]);
  try {
    const entries = sampleEntries(feeds);
    const { large, complete, game } = await fill(served.db, entries, 1_000_000 * scale);
    const body = JSON.stringify({ name: "Common", include_keywords: [vocabularyOf(entries).words[20]] });
    const rule = JSON.parse((await served.request("/api/v1/rules", { body })).bytes.toString());
    const cases = {
      "complete source": `sources/${complete}/snapshot`,
      "snapshot feed": `sources/${game}/snapshot`,
      "window of half of all items": `sources/${large}/snapshot`,
      "tag of 50 sources": "tags/tag0/snapshot",
      "rule over all sources": `rules/${rule.id}/snapshot`,
    };
    const rows: object[] = [];
    for (const [name, address] of Object.entries(cases)) {
      const path = `/api/v1/${address}`;
      const { headers, bytes } = await served.request(path);
      // A time to come gives today's items under a new ETag, so the body has to be made afresh.
      const whole = await time(served, (n) => `${path}?at=${2200 + n}-01-01`, 60);
      const repeated = await time(served, () => path, 60);
      const unchanged = await time(served, () => path, 1000, { "if-none-match": headers.etag });
      rows.push({
        case: name,
        items: JSON.parse(bytes.toString()).items.length,
        kB: Math.round(bytes.length / 1000),
        "new p50 ms": whole.p50,
        "new p95 ms": whole.p95,
        "API CPU ms": whole.cpu,
        "again p50 ms": repeated.p50,
        "304 p50 ms": unchanged.p50,
        "304 p95 ms": unchanged.p95,
      });
    }
    return rows;
  } finally {
    await served.stop();
  }
}
