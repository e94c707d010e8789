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
