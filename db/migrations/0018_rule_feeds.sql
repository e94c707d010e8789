-- A rule that is published as a feed. The hash finds it from its address, and the sealed token shows that address again.
CREATE TABLE rule_feeds (
  rule_id bigint PRIMARY KEY REFERENCES rules ON DELETE CASCADE,
  tenant_id text NOT NULL,
  token_hash bytea NOT NULL UNIQUE,
  token_sealed bytea NOT NULL
);
