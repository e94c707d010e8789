CREATE TABLE source_imports (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant_id text NOT NULL REFERENCES tenants,
  status text NOT NULL DEFAULT 'uploaded' CHECK (status IN
    ('uploaded', 'parsing', 'preview_ready', 'importing', 'completed', 'failed_validation', 'failed')),
  -- The state that its sources start in.
  source_state text NOT NULL DEFAULT 'active' CHECK (source_state IN ('active', 'paused')),
  total_items integer NOT NULL DEFAULT 0 CHECK (total_items >= 0),
  new_items integer NOT NULL DEFAULT 0 CHECK (new_items >= 0),
  existing_items integer NOT NULL DEFAULT 0 CHECK (existing_items >= 0),
  duplicate_items integer NOT NULL DEFAULT 0 CHECK (duplicate_items >= 0),
  invalid_items integer NOT NULL DEFAULT 0 CHECK (invalid_items >= 0),
  imported_items integer NOT NULL DEFAULT 0 CHECK (imported_items >= 0),
  failed_items integer NOT NULL DEFAULT 0 CHECK (failed_items >= 0),
  -- Items up to this position have been imported.
  done_position integer NOT NULL DEFAULT 0,
  error text,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  completed_at timestamptz(3)
);

CREATE INDEX source_imports_by_tenant ON source_imports (tenant_id, id);

-- One row for each feed that the file lists. There are no foreign keys, since a file may list 250,000.
CREATE TABLE source_import_items (
  import_id bigint NOT NULL,
  source_id bigint,
  position integer NOT NULL,
  tenant_id text NOT NULL,
  status text NOT NULL CHECK (status IN ('new', 'existing', 'duplicate', 'invalid', 'imported', 'failed')),
  url text NOT NULL,
  url_key text COLLATE "C" CHECK (url_key IS NOT NULL OR status = 'invalid'),
  title text,
  tags text[] NOT NULL,
  basic_auth_sealed bytea,
  error text,
  PRIMARY KEY (import_id, position)
);
