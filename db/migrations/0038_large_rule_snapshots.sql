-- The snapshot of a rule over all of a tenant's sources must not read every one of them. These find the few that need
-- care, and the latest change of the rest.
CREATE INDEX source_progress_by_number ON source_progress (last_seq) WHERE last_seq IS NOT NULL;
CREATE INDEX source_progress_in_part ON source_progress (source_id) WHERE newest_stamp > coalesce(served_stamp, 0);
CREATE INDEX source_polls_failing ON source_polls (tenant_id) WHERE failures > 0;
CREATE INDEX source_readings_faulty ON source_readings (source_id) WHERE error IS NOT NULL OR cut_off;
CREATE INDEX sources_by_creation ON sources (tenant_id, created_at);

-- The feeds that served_sources calls complete. No index could find them, since one without a reading counts too.
CREATE TABLE complete_feeds (source_id bigint PRIMARY KEY);

INSERT INTO complete_feeds
SELECT s.id FROM sources s LEFT JOIN source_readings r ON r.source_id = s.id
WHERE s.type = 'feed' AND s.state <> 'erased' AND coalesce(r.feed->'complete' = 'true', true);

CREATE FUNCTION presume_complete() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO complete_feeds SELECT id FROM added WHERE type = 'feed' AND state <> 'erased' ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE TRIGGER sources_presumed_complete AFTER INSERT ON sources
  REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION presume_complete();

CREATE FUNCTION note_completeness() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF coalesce(NEW.feed->'complete' = 'true', true) THEN
    INSERT INTO complete_feeds VALUES (NEW.source_id) ON CONFLICT DO NOTHING;
  ELSE
    DELETE FROM complete_feeds WHERE source_id = NEW.source_id;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER source_first_read AFTER INSERT ON source_readings FOR EACH ROW EXECUTE FUNCTION note_completeness();

CREATE TRIGGER source_completeness_changed AFTER UPDATE OF feed ON source_readings FOR EACH ROW
  WHEN (OLD.feed->'complete' IS DISTINCT FROM NEW.feed->'complete') EXECUTE FUNCTION note_completeness();
