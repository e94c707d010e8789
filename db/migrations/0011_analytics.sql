-- How many items arrived in each minute, so that a chart need not count them. Writers only append, and so never wait
-- for each other; housekeeping folds the rows of one minute together.
CREATE TABLE item_arrivals (
  minute timestamptz NOT NULL,
  items bigint NOT NULL,
  folded boolean NOT NULL DEFAULT false,
  tenant_id text COLLATE "C" NOT NULL
);

CREATE INDEX item_arrivals_by_tenant ON item_arrivals (tenant_id, minute);

CREATE FUNCTION count_arrivals() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    TRUNCATE item_arrivals;
  ELSE
    INSERT INTO item_arrivals (tenant_id, minute, items)
    SELECT tenant_id, date_bin('1 minute', fetched_at, 'epoch'), count(*) * CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END
    FROM heads WHERE revision > 0 GROUP BY 1, 2;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER items_arrived AFTER INSERT ON item_heads
  REFERENCING NEW TABLE AS heads FOR EACH STATEMENT EXECUTE FUNCTION count_arrivals();
CREATE TRIGGER items_erased AFTER DELETE ON item_heads
  REFERENCING OLD TABLE AS heads FOR EACH STATEMENT EXECUTE FUNCTION count_arrivals();
CREATE TRIGGER items_emptied AFTER TRUNCATE ON item_heads FOR EACH STATEMENT EXECUTE FUNCTION count_arrivals();

-- Dead letters that were dropped to keep their table bounded.
CREATE TABLE dropped_dead_letters (
  stage text PRIMARY KEY,
  count bigint NOT NULL,
  last_dropped_at timestamptz(3) NOT NULL DEFAULT now()
);

CREATE INDEX dead_letters_by_stage ON dead_letters (tenant_id, stage, id) INCLUDE (failed_at);
CREATE INDEX delivery_attempts_by_time ON delivery_attempts (started_at);

-- What analysts and exports read. The views hold no secret, and keep their columns when the tables change.
CREATE SCHEMA analytics;

CREATE VIEW analytics.items AS
SELECT id, tenant_id AS tenant, source_id, external_id, title, url, author, summary, thumbnail_url, published_at, kind,
       fetched_at, revision, language, coalesce(categories, '[]') AS categories, coalesce(enclosures, '[]') AS enclosures,
       full_text
FROM items;

CREATE VIEW analytics.changes AS
SELECT r.seq, r.change, r.origin, r.committed_at, r.item_id, h.tenant_id AS tenant, h.source_id, h.external_id, r.title,
       r.url, r.author, r.summary, r.thumbnail_url, r.published_at, r.kind, h.fetched_at, r.revision, r.language,
       coalesce(r.categories, '[]') AS categories, coalesce(r.enclosures, '[]') AS enclosures,
       coalesce(r.full_text, r.summary) AS full_text
FROM revisions r JOIN item_heads h ON h.id = r.item_id;

CREATE VIEW analytics.sources AS
SELECT s.id, s.tenant_id AS tenant, s.type, s.state, s.url, coalesce(s.title, s.feed_title) AS title, s.tags,
       s.created_at, coalesce(g.live_items, 0) AS items, g.last_change_at
FROM sources s LEFT JOIN source_progress g ON g.source_id = s.id
WHERE s.state <> 'erased';

CREATE VIEW analytics.alerts AS
SELECT a.id, a.tenant_id AS tenant, a.created_at, a.source_id, a.item_id, a.revision, r.title, r.url, r.published_at,
       jsonb_path_query_array(a.matches, '$[*].name') AS rules, a.matches, a.held_reason
FROM alerts a LEFT JOIN revisions r ON r.item_id = a.item_id AND r.revision = a.revision;

CREATE VIEW analytics.deliveries AS
SELECT d.id, d.tenant_id AS tenant, d.alert_id, d.notice_id, d.channel_id, c.name AS channel, c.type AS channel_type,
       d.status, d.attempts, d.created_at, d.sent_at
FROM deliveries d JOIN channels c ON c.id = d.channel_id;

CREATE VIEW analytics.fetches AS
SELECT s.tenant_id AS tenant, f.source_id, f.number, f.fetched_at, f.outcome, f.status, f.response_ms, f.bytes, f.error
FROM fetch_log f JOIN sources s ON s.id = f.source_id;
