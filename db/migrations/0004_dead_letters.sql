CREATE TABLE dead_letters (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  -- A closed set, since it is also a metric's label.
  stage text NOT NULL CHECK (stage IN ('fetcher', 'normalizer', 'sink', 'matcher', 'notifier')),
  tenant_id text,
  source_id bigint,
  -- Where the whole record lies: in a topic (named without its prefix), or in the deliveries table.
  topic text,
  partition integer,
  "offset" bigint,
  delivery_id bigint UNIQUE,
  key text,
  payload bytea CHECK (octet_length(payload) <= 8192),
  error text NOT NULL CHECK (length(error) <= 2000),
  attempts integer NOT NULL DEFAULT 1,
  failed_at timestamptz(3) NOT NULL DEFAULT now(),
  UNIQUE (topic, partition, "offset")
);
