import { deepEqual } from "node:assert/strict";
import { PUBLISHER_LOCK } from "../../../db/alerts/outbox.ts";
import { ALERT_LOCKS } from "../../../db/alerts/verdicts.ts";
import { changesAfter } from "../../../db/items/revisions.ts";
import { insertRule } from "../../../db/rules/rules.ts";
import { itemKey } from "../../../schemas/item-record.ts";
import { BLANK_RULE } from "../../../services/api/routes/rules/input.ts";
import { until } from "../../support/pipeline.ts";
import { itemRecord, store } from "../../support/records.ts";
import { sampleEntries } from "../matching/entries.ts";
import type { Workload } from "./race.ts";

/** Nearly two fetches of a process. */
const BYTES_A_COPY = 15_000_000;
const ITEMS_A_SOURCE = 50;
const ALERT_EVERY = 10;
/** Of this many matches, one has a text and one a link that every partition brings at the same moment. */
const SHARED_EVERY = 20;
const STORED_AT_ONCE = 2000;
const WORD = "weirwatch";

const advisoryLock = (which: string) =>
  `EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND granted AND ${which}
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`;

function matchingItem(number: number, partition: number) {
  const shares = ["text", "link"][number % SHARED_EVERY];
  const own = `${number}p${partition}`;
  const news = shares ? `${number}` : own;
  const text = Array.from({ length: 200 }, (_, at) => `w${at}n${shares === "text" ? news : own}`).join(" ");
  const url = `https://example.com/news/2041/a-report-of-${shares === "link" ? news : own}`;
  return { title: `${WORD} ${news}`, url, summary: text.slice(0, 500), details: { text } };
}

export const matchers: Workload = {
  stage: "matcher",
  roundTripMs: 1000,
  gate: "change_watermarks",
  locks: {
    "tenant's turn": advisoryLock(`classid IN (${Object.values(ALERT_LOCKS)})`),
    "alert publisher": advisoryLock(`objid = ${PUBLISHER_LOCK}`),
  },
  async prepare({ db, bus }, { copies, partitions, feeds, scale }) {
    const entries = sampleEntries(feeds);
    await db.query(
      "INSERT INTO channels (tenant_id, name, type, config_sealed, destination) VALUES ('default', 'hook', 'webhook', '', '')",
    );
    await insertRule(db, "default", { ...BLANK_RULE, name: WORD, include_keywords: [WORD] });
    const titles: string[] = [];
    const items: any[] = [];
    let places = 0;
    for (let bytes = 0; bytes < BYTES_A_COPY * copies * scale; places++) {
      for (let partition = 0; partition < partitions; partition++) {
        const { item, details } = entries[(places * 7) % entries.length];
        const isMatch = places % ALERT_EVERY === 1;
        const content = isMatch ? matchingItem(Math.floor(places / ALERT_EVERY), partition) : { ...item, details };
        if (isMatch) titles.push(content.title);
        const source_id = 1 + partition + partitions * Math.floor(places / ITEMS_A_SOURCE);
        items.push(itemRecord(source_id, String(places), { ...content, source_id, external_id: String(places) }));
        bytes += Buffer.byteLength(JSON.stringify(content));
      }
    }
    await db.query("INSERT INTO sources (tenant_id, state) SELECT 'default', 'paused' FROM generate_series(1, $1)", [
      partitions * Math.ceil(places / ITEMS_A_SOURCE),
    ]);
    const records: any[] = [];
    for (let first = 0; first < items.length; first += STORED_AT_ONCE) {
      await store(db, items.slice(first, first + STORED_AT_ONCE));
      for (const change of await changesAfter(db, first, STORED_AT_ONCE))
        records.push({ key: itemKey(change.source_id, change.external_id), value: bus.codec.encode("change", change) });
    }
    const openers = Array.from({ length: partitions }, (_, at) =>
      records.find(({ key }) => key.startsWith(`${at + 1}:`)),
    );
    const count = async (sql: string) => (await db.query(`SELECT (${sql})::bigint AS count`))[0].count;
    return {
      openers,
      records: records.filter((record) => !openers.includes(record)),
      total: records.length,
      done: () =>
        count(
          "SELECT coalesce(sum(last_offset + 1), 0) - (SELECT count(*) FROM postponed_changes) FROM change_watermarks",
        ),
      async check() {
        const [stored] = await db.query(
          `SELECT count(*) AS matched, count(*) FILTER (WHERE held_reason IS NULL) AS raised, count(d.id) AS queued,
                  count(DISTINCT title) FILTER (WHERE d.id IS NOT NULL) AS news
           FROM alerts a JOIN revisions USING (item_id, revision) LEFT JOIN deliveries d ON d.alert_id = a.id`,
        );
        await until(async () => (await count("SELECT count(*) FROM alert_outbox")) === 0, { timeoutMs: 120_000 });
        const published = (await bus.admin.ranges("alerts")).reduce((sum, { to }) => sum + to, 0);
        const news = new Set(titles).size;
        deepEqual(
          { ...stored, published },
          { matched: titles.length, raised: news, queued: news, news, published: news },
        );
      },
    };
  },
};
