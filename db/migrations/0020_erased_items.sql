-- Null follows the installation's setting, and 0 keeps items for ever.
ALTER TABLE sources ADD COLUMN retention_days integer CHECK (retention_days >= 0);

CREATE FUNCTION id_hash(external_id text) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
  RETURN substring(sha256(convert_to(external_id, 'UTF8')) FOR 16);

-- The mark that takes the place of an erased or expired item's head. The item's only revision is then the withdrawal
-- numbered `seq`, which tells every reader of changes.
CREATE TABLE erased_items (
  id bigint PRIMARY KEY,
  source_id bigint NOT NULL,
  seq bigint NOT NULL,
  fetched_at timestamptz(3) NOT NULL,
  -- Set if a feed may still list the expired item: only an entry with a later date is then a new one.
  barred_until timestamptz(3),
  reason text NOT NULL CHECK (reason IN ('erased', 'expired')),
  tenant_id text COLLATE "C" NOT NULL,
  id_hash bytea NOT NULL,
  -- An id can be personal data, so it is kept only until the withdrawal has been passed on.
  external_id text COLLATE "C"
);

CREATE INDEX erased_items_by_hash ON erased_items (source_id, id_hash);
CREATE INDEX erased_items_still_named ON erased_items (seq) WHERE external_id IS NOT NULL;

-- How far each incremental export has read.
CREATE TABLE export_cursors (
  place text PRIMARY KEY,
  seq bigint NOT NULL,
  ran_at timestamptz NOT NULL DEFAULT now()
);

-- Every item that has a revision to its name.
CREATE VIEW known_items AS
SELECT id, tenant_id, source_id, external_id, fetched_at, revision AS head_revision, withdrawn FROM item_heads
UNION ALL
SELECT id, tenant_id, source_id, external_id, fetched_at, NULL::integer, true FROM erased_items;

-- With last_item_id, it tells which segments may hold an item.
ALTER TABLE search_segments ADD COLUMN first_item_id bigint NOT NULL DEFAULT 0;

CREATE OR REPLACE VIEW analytics.changes AS
SELECT r.seq, r.change, r.origin, r.committed_at, r.item_id, h.tenant_id AS tenant, h.source_id, h.external_id, r.title,
       r.url, r.author, r.summary, r.thumbnail_url, r.published_at, r.kind, h.fetched_at, r.revision, r.language,
       coalesce(r.categories, '[]') AS categories, coalesce(r.enclosures, '[]') AS enclosures,
       coalesce(r.full_text, r.summary) AS full_text
FROM revisions r JOIN known_items h ON h.id = r.item_id;

CREATE OR REPLACE VIEW analytics.items AS
SELECT id, tenant_id AS tenant, source_id, external_id, title, url, author, summary, thumbnail_url, published_at, kind,
       fetched_at, revision, language, coalesce(categories, '[]') AS categories, coalesce(enclosures, '[]') AS enclosures,
       full_text,
       (SELECT origin = 'backlog' FROM revisions WHERE item_id = items.id ORDER BY revision LIMIT 1) AS backlog
FROM items;
