import { storeArticles } from "../../../db/articles/store.ts";
import { itemRecord, nextStamp, tidyIndex } from "../../support/records.ts";
import { storeBatches } from "../store-batches.ts";

const BATCH = 2000;

/** One in fifty fails, and one in twenty has gone quiet. No poll is due, and their host does not exist. */
async function fillSources(db, sources) {
  await db.query(
    `INSERT INTO sources (tenant_id, url, url_key, feed_title, tags)
     SELECT 'default', 'https://feed-' || n || '.invalid/rss', md5(n::text), 'Feed ' || md5(n::text), ARRAY['tag' || n % 20]
     FROM generate_series(1, $1::integer) n`,
    [sources],
  );
  await db.query(
    `UPDATE source_polls SET due_at = now() + interval '1 day', checked_at = now() - source_id * interval '10 ms',
       answered_at = now(), failures = (source_id % 50 = 0)::integer, error = CASE WHEN source_id % 50 = 0 THEN 'HTTP 503' END,
       stale_at = now() + (source_id % 20 - 1) * interval '1 day', etag = md5(site), body_hash = md5(site),
       cadence = jsonb_build_object('items', 10, 'oldestAt', 1.7e12, 'newestAt', 1.75e12,
                                    'gapSeconds', 600 + source_id % 9973, 'longestGapSeconds', 86400)`,
  );
  await db.query(
    `INSERT INTO source_readings (source_id, stamp, caught_up, cut_off, fingerprints, feed)
     SELECT id, 1, true, false, decode(repeat(url_key, 10), 'hex'),
            jsonb_build_object('format', 'rss', 'site_url', url, 'complete', false)
     FROM sources`,
  );
}

async function fillItems(db, entries, sources, items) {
  const recordAt = (n) => {
    const [source_id, external_id] = [1 + (Math.floor(n / 10) % sources), String(n)];
    const item = { ...entries[n % entries.length].item, source_id, external_id };
    return itemRecord(source_id, external_id, item, { ends_diff: n % 10 === 9 });
  };
  await storeBatches(db, Math.ceil(items / BATCH), (batch) =>
    Array.from({ length: Math.min(BATCH, items - batch * BATCH) }, (_, n) => recordAt(batch * BATCH + n)),
  );
}

/** One source in ten reads its pages, and one of those pages in ten has no article. */
async function fillArticles(db, entries) {
  await db.query("UPDATE sources SET full_text = true WHERE id % 10 = 1");
  const items = await db.query("SELECT id AS item_id, source_id FROM item_heads WHERE source_id % 10 = 1");
  const articleOf = (item, n) => ({
    ...item,
    ...{ observed_at: nextStamp(), replay: 0, revision: 1, origin: "live", url: `https://pages.invalid/${n}` },
    ...(n % 10 === 9
      ? { reason: "no_article", message: "The page has no article." }
      : { text: [0, 1, 2, 3].map((part) => entries[(n + part) % entries.length].item.summary).join("\n") }),
  });
  while (items.length > 0) await db.transaction((tx) => storeArticles(tx, items.splice(0, BATCH).map(articleOf)));
}

/** Of each thousand items, the first is in story 1, 200 follow another of the thousand, and half of those are copies. */
async function fillStories(db) {
  await db.query(
    `INSERT INTO item_stories (item_id, story_id, copy_of, source_id, seq, arrived_at, revision, tenant_id)
     SELECT id, story, CASE WHEN id % 1000 >= 900 THEN story END, source_id, id, fetched_at, 1, tenant_id
     FROM item_heads, LATERAL (
       SELECT CASE WHEN id % 1000 = 1 THEN 1 WHEN id % 1000 >= 800 THEN id - id % 1000 + 2 + id % 47 ELSE id END) s (story);
     UPDATE story_counter SET last_seq = (SELECT max(seq) FROM item_stories);
     UPDATE grouper SET read_seq = (SELECT max(seq) FROM revisions)`,
  );
}

/** One item in ten has alerted, over the last month, and was delivered. */
async function fillAlerts(db, words) {
  await db.query(
    `INSERT INTO rules (tenant_id, name, include_keywords) SELECT 'default', word, ARRAY[word] FROM unnest($1::text[]) word`,
    [words],
  );
  await db.query(
    `INSERT INTO alerts (tenant_id, item_id, revision, source_id, matches, created_at)
     SELECT 'default', h.id, 1, source_id,
            jsonb_build_array(jsonb_build_object('rule_id', r.id, 'name', r.name, 'words', r.include_keywords)),
            now() - (h.id % 43200) * interval '1 minute'
     FROM item_heads h JOIN rules r ON r.id = 1 + h.id / 10 % $1 WHERE h.id % 10 = 0`,
    [words.length],
  );
  await db.query(
    `INSERT INTO deliveries (tenant_id, alert_id, channel_id, status, sent_at, attempts)
     SELECT 'default', a.id, channel.id, 'sent', a.created_at, 1 FROM alerts a, channels channel`,
  );
}

export async function fill({ db, api }, { entries, words, sources, items }) {
  await fillSources(db, sources);
  await fillItems(db, entries, sources, items);
  await fillArticles(db, entries);
  await tidyIndex(db);
  await fillStories(db);
  await api("POST", "/api/v1/channels", { type: "webhook", url: "https://hook.invalid/", test: false });
  await fillAlerts(db, words);
  await db.query("VACUUM ANALYZE");
}
