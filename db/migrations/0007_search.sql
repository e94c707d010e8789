-- The search index: each batch of items becomes one small inverted index, and small ones are merged into large ones.
-- A GIN index would cost several times as much, since it takes one entry for each word of each item.
CREATE TABLE search_segments (
  -- Never reused, even by a rebuilt database, so that readers can keep a segment's roster and fences in memory.
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  tenant_id text COLLATE "C" NOT NULL,
  weight integer NOT NULL,
  last_item_id bigint NOT NULL,
  source_ids bigint[] NOT NULL,
  -- The formats are described in services/domain/search.
  roster bytea NOT NULL,
  fences bytea NOT NULL,
  postings bytea NOT NULL
);

-- Uncompressed, so that substring() fetches only the bytes that it returns.
ALTER TABLE search_segments
  ALTER COLUMN roster SET STORAGE EXTERNAL,
  ALTER COLUMN fences SET STORAGE EXTERNAL,
  ALTER COLUMN postings SET STORAGE EXTERNAL;

CREATE INDEX search_segments_by_weight ON search_segments (tenant_id, weight);

-- Lists without a query. With -infinity for a missing date, one row comparison pages through NULLS LAST.
CREATE INDEX item_heads_as_published ON item_heads (tenant_id, coalesce(published_at, '-infinity'), id);
CREATE INDEX item_heads_as_arrived ON item_heads (tenant_id, id);
CREATE INDEX item_heads_of_source_as_published ON item_heads (source_id, coalesce(published_at, '-infinity'), id);
CREATE INDEX item_heads_of_source_as_arrived ON item_heads (source_id, id);
