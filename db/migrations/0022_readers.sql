-- How to read a source that is no feed: a page's list, or a list in JSON.
ALTER TABLE sources ADD COLUMN reader jsonb;

-- For an index of sitemaps: what the fetcher remembers of each part, by its address.
ALTER TABLE source_polls ADD COLUMN sitemap_parts jsonb;

-- Another reader gives other items, so what it finds at first is backlog.
CREATE FUNCTION read_afresh() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM restart_polling(NEW);
  UPDATE source_readings SET fingerprints = NULL, caught_up = false, token = DEFAULT WHERE source_id = NEW.id;
  RETURN NULL;
END $$;

CREATE TRIGGER source_changes_reader AFTER UPDATE ON sources FOR EACH ROW
  WHEN (OLD.reader IS DISTINCT FROM NEW.reader OR (NEW.reader IS NOT NULL AND OLD.mapping IS DISTINCT FROM NEW.mapping))
  EXECUTE FUNCTION read_afresh();

ALTER TABLE source_import_items
  ADD COLUMN reader jsonb,
  ADD COLUMN mapping jsonb,
  ADD COLUMN is_paused boolean NOT NULL DEFAULT false,
  -- What became of the settings that another program had for it.
  ADD COLUMN note text;

ALTER TABLE source_imports ADD COLUMN noted_items integer NOT NULL DEFAULT 0;
