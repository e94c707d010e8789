-- `extras` is part of an item's content: every author, and the address behind a forwarding link. `listing` is how its
-- entry stood in the document that brought it.
ALTER TABLE revisions ADD COLUMN extras jsonb, ADD COLUMN listing jsonb;
ALTER TABLE replay_results ADD COLUMN extras jsonb;

ALTER TABLE sources
  ADD COLUMN identity text CHECK (identity IN ('id', 'link', 'title_and_date')),
  ADD COLUMN encoding text;

CREATE TRIGGER source_is_read_otherwise AFTER UPDATE ON sources FOR EACH ROW
  WHEN ((OLD.identity, OLD.encoding) IS DISTINCT FROM (NEW.identity, NEW.encoding))
  EXECUTE FUNCTION follow_source_edit();

ALTER TABLE source_readings
  -- A user has given the source another address since it was last read.
  ADD COLUMN readdressed boolean NOT NULL DEFAULT false,
  -- The normalizer holds changes back, and needs further snapshots to give them, even if the document stays the same.
  ADD COLUMN unsettled boolean NOT NULL DEFAULT false,
  -- An entry has at some time been given an item under another id than it claimed.
  ADD COLUMN has_mapped boolean NOT NULL DEFAULT false;

ALTER TABLE replay_sources ADD COLUMN has_mapped boolean NOT NULL DEFAULT false;

UPDATE source_readings
SET feed = feed || '{"encoding_fault": "The document is not UTF-8, so some characters are lost."}'
WHERE feed->>'invalid_utf8' = 'true';

-- When the address that a podcast names as its new one was last tried in vain, and what was amiss.
ALTER TABLE source_polls ADD COLUMN move_tried_at timestamptz(3), ADD COLUMN move_fault text;
