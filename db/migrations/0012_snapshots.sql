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
