-- The last stamp that the write API issued for each external source.
CREATE TABLE write_stamps (
  source_id bigint PRIMARY KEY,
  stamp bigint NOT NULL
);

-- The highest stamp that the sink has taken, replays aside. While it is above served_stamp, a diff is stored in part.
ALTER TABLE source_progress ADD COLUMN newest_stamp bigint;

-- When the source last joined or left a tag. Its items leave a tag's snapshot with it, and their commit times too, but
-- a follower refuses a snapshot whose time goes backwards.
ALTER TABLE sources ADD COLUMN regrouped_at timestamptz(3);

CREATE FUNCTION note_regrouping() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.regrouped_at := clock_timestamp();
  RETURN NEW;
END $$;

CREATE TRIGGER source_regrouped BEFORE UPDATE ON sources FOR EACH ROW
  WHEN (OLD.tags <> NEW.tags OR (OLD.state IN ('active', 'paused')) <> (NEW.state IN ('active', 'paused')))
  EXECUTE FUNCTION note_regrouping();

-- A tag's snapshot, or its 304, must not read every source of its tenant.
CREATE INDEX sources_by_regrouping ON sources (tenant_id, regrouped_at) WHERE regrouped_at IS NOT NULL;

CREATE FUNCTION folded_tags(tags text[]) RETURNS text[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  FOR place IN 1..cardinality(tags) LOOP
    tags[place] := lower(tags[place]);
  END LOOP;
  RETURN tags;
END $$;

CREATE INDEX sources_by_tag ON sources USING gin (folded_tags(tags)) WITH (gin_pending_list_limit = 256);

-- Everything about a source that its part of a snapshot depends on.
CREATE VIEW served_sources AS
SELECT s.id, s.tenant_id, s.state, s.tags, s.type = 'feed' AS is_feed,
       -- A first snapshot's items can be stored before its reading is. Until then no window may cut them.
       s.type = 'feed' AND coalesce(r.feed->'complete' = 'true', true) AS is_complete,
       coalesce(p.last_seq, 0) AS last_seq, coalesce(p.live_items, 0) AS live_items,
       CASE WHEN s.type = 'feed' AND p.newest_stamp > coalesce(p.served_stamp, 0)
            THEN coalesce(p.served_stamp, 0) END AS held_at_stamp,
       (extract(epoch FROM coalesce(p.last_change_at, s.created_at)) * 1000)::bigint AS changed_at,
       r.feed->>'fixture_id' AS fixture_id, r.feed->>'feed_key' AS feed_key,
       coalesce(r.error IS NOT NULL OR r.cut_off
         OR (SELECT failures > 0 FROM source_polls WHERE source_id = s.id), false) AS is_stale
FROM sources s LEFT JOIN source_progress p ON p.source_id = s.id LEFT JOIN source_readings r ON r.source_id = s.id
WHERE s.state IN ('active', 'paused');

-- Planning the view takes several times as long as a 304 otherwise does. A function keeps its plan, and unlike a
-- prepared statement it works through PgBouncer.
CREATE FUNCTION served_source(tenant text, source bigint) RETURNS SETOF served_sources
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY SELECT * FROM (SELECT * FROM served_sources WHERE id = source OFFSET 0) s WHERE tenant_id = tenant;
END $$;

CREATE FUNCTION served_tag(tenant text, tag text) RETURNS SETOF served_sources
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY SELECT * FROM served_sources WHERE tenant_id = tenant AND folded_tags(tags) && ARRAY[lower(tag)];
END $$;
