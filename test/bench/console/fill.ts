import { itemRecord, store } from "../../support/records.ts";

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
     SELECT id, 1, true, false, decode(repeat(url_key, 10), 'hex'), jsonb_build_object('format', 'rss', 'site_url', url)
     FROM sources`,
  );
}

async function fillItems(db, entries, sources, items) {
  const recordAt = (n) => {
    const [source_id, external_id] = [1 + (Math.floor(n / 10) % sources), String(n)];
    return itemRecord(source_id, external_id, { ...entries[n % entries.length].item, source_id, external_id });
  };
  // Two at a time, so that Node and PostgreSQL work side by side.
  const lane = async (start) => {
    for (let first = start; first < items; first += 2 * BATCH) {
      await store(
        db,
        Array.from({ length: Math.min(BATCH, items - first) }, (_, n) => recordAt(first + n)),
      );
    }
  };
  await Promise.all([lane(0), lane(BATCH)]);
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
    `WITH channel AS (INSERT INTO channels (tenant_id, name, type, config_sealed, destination)
                      VALUES ('default', 'Hook', 'webhook', '', 'hook.invalid') RETURNING id)
     INSERT INTO deliveries (tenant_id, alert_id, channel_id, status, sent_at, attempts)
     SELECT 'default', a.id, channel.id, 'sent', a.created_at, 1 FROM alerts a, channel`,
  );
}

export async function fill(db, { entries, words, sources, items }) {
  await fillSources(db, sources);
  await fillItems(db, entries, sources, items);
  await fillAlerts(db, words);
  await db.query("VACUUM ANALYZE");
}
