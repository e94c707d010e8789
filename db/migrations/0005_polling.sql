-- The fetcher's state for each polled source. Statements that write many rows lock them in the order of source_id.
CREATE TABLE source_polls (
  source_id bigint PRIMARY KEY,
  -- Null while no poll is wanted. A claim empties it, so a value on a claimed row asks for one more poll.
  -- The epoch means "ahead of everything that is merely due".
  due_at timestamptz,
  claimed_until timestamptz,
  -- Issued at each claim, which it identifies.
  stamp bigint NOT NULL DEFAULT 0,
  published_stamp bigint,
  polls bigint NOT NULL DEFAULT 0,
  checked_at timestamptz(3),
  answered_at timestamptz(3),
  -- The end of the last Retry-After.
  not_before timestamptz,
  -- When to look at the source's health, cadence, move and hub again.
  review_at timestamptz,
  stale_at timestamptz,
  -- When the recent notices of trouble stop counting against the next.
  calm_at timestamptz,
  -- The source's last_seq when its cadence was measured.
  measured_seq bigint,
  adapted_seconds integer,
  failures integer NOT NULL DEFAULT 0,
  -- Polls left until one is sent without validators.
  unconditional_in integer NOT NULL DEFAULT 0,
  -- Early polls left after a push.
  follow_ups integer NOT NULL DEFAULT 0,
  moved_count integer NOT NULL DEFAULT 0,
  response_ms real,
  -- The host at first; the fetcher, which knows the public suffixes, corrects it to the registered domain.
  site text COLLATE "C" NOT NULL,
  etag text,
  last_modified text,
  body_hash text,
  link_header text,
  moved_to text,
  error text,
  retired text,
  trouble text CHECK (trouble IN ('failing', 'no_feed', 'stale', 'gone')),
  cadence jsonb
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.1);

CREATE INDEX source_polls_due ON source_polls (due_at) WHERE due_at IS NOT NULL AND claimed_until IS NULL;
CREATE INDEX source_polls_claimed ON source_polls (claimed_until) WHERE claimed_until IS NOT NULL;
CREATE INDEX source_polls_to_review ON source_polls (review_at) WHERE review_at IS NOT NULL;

-- Sites that answered 429, for every fetcher to leave alone.
CREATE TABLE site_pauses (
  site text COLLATE "C" PRIMARY KEY,
  until timestamptz NOT NULL
);

-- Each source's last polls, in a ring: a new row overwrites the oldest, so the table needs no pruning.
CREATE TABLE fetch_log (
  source_id bigint NOT NULL,
  number bigint NOT NULL,
  fetched_at timestamptz(3) NOT NULL,
  slot integer NOT NULL,
  status integer,
  response_ms integer NOT NULL,
  bytes integer NOT NULL,
  outcome text NOT NULL,
  error text,
  PRIMARY KEY (source_id, slot)
) WITH (fillfactor = 90);

CREATE TABLE source_secrets (
  source_id bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
  tenant_id text NOT NULL,
  basic_auth_sealed bytea,
  headers_sealed bytea,
  header_names text[] NOT NULL DEFAULT '{}'
);

-- Addresses that a source has moved away from, so that adding one of them again finds the source.
CREATE TABLE source_aliases (
  tenant_id text NOT NULL,
  url_key text COLLATE "C" NOT NULL,
  source_id bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
  PRIMARY KEY (tenant_id, url_key)
);

CREATE INDEX source_aliases_by_source ON source_aliases (source_id);

-- A row for each source that has a WebSub hub. Requests go out only while a public address is set.
CREATE TABLE push_subscriptions (
  source_id bigint PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
  tenant_id text NOT NULL,
  -- The unguessable end of the callback address.
  token uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
  hub text NOT NULL,
  topic text NOT NULL,
  public_url text,
  secret_sealed bytea,
  -- The request that the hub has yet to verify.
  pending_mode text CHECK (pending_mode IN ('subscribe', 'unsubscribe')),
  attempts integer NOT NULL DEFAULT 0,
  due_at timestamptz DEFAULT now(),
  expires_at timestamptz(3),
  pushed_at timestamptz(3),
  error text
);

CREATE INDEX push_subscriptions_due ON push_subscriptions (due_at) WHERE due_at IS NOT NULL;

CREATE FUNCTION host_of(url text) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(url, '/', 3);

CREATE FUNCTION start_polling() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO source_polls (source_id, site, due_at)
  SELECT id, host_of(url), CASE WHEN state = 'active' THEN now() END FROM added WHERE type = 'feed' AND url IS NOT NULL
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE TRIGGER sources_start_polling AFTER INSERT ON sources
  REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION start_polling();

-- Voids any claim, and with it what is known about the last body, so that the next poll publishes afresh.
CREATE FUNCTION restart_polling(source sources) RETURNS void LANGUAGE sql
BEGIN ATOMIC
  UPDATE source_polls
  SET due_at = CASE WHEN source.state = 'active' THEN 'epoch'::timestamptz END, claimed_until = NULL,
      site = coalesce(host_of(source.url), ''), etag = NULL, last_modified = NULL, body_hash = NULL,
      moved_to = NULL, moved_count = 0, retired = NULL
  WHERE source_id = source.id;
END;

CREATE FUNCTION follow_source_edit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM restart_polling(NEW);
  IF NEW.url IS DISTINCT FROM OLD.url THEN
    UPDATE source_polls SET failures = 0, error = NULL, not_before = NULL WHERE source_id = NEW.id;
  END IF;
  -- What a revived source published while it was away is backlog.
  IF OLD.state = 'removed' AND NEW.state IN ('active', 'paused') THEN
    UPDATE source_readings SET fingerprints = NULL, caught_up = false, token = DEFAULT WHERE source_id = NEW.id;
  END IF;
  IF NEW.state <> OLD.state THEN
    UPDATE push_subscriptions SET due_at = now(), attempts = 0 WHERE source_id = NEW.id;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER source_restarts_polling AFTER UPDATE ON sources FOR EACH ROW
  WHEN ((OLD.url, OLD.state, OLD.kind, OLD.mapping, OLD.interval_seconds)
    IS DISTINCT FROM (NEW.url, NEW.state, NEW.kind, NEW.mapping, NEW.interval_seconds))
  EXECUTE FUNCTION follow_source_edit();
