-- The Kafka engine passes over tombstones. It wants every field of a nested record that it reads.
CREATE TABLE IF NOT EXISTS changes (
  seq Int64,
  change String,
  tenant String,
  item_id Int64,
  revision Int32,
  published_at Nullable(DateTime64(3, 'UTC')),
  item Tuple(source_id Int64, external_id String, title Nullable(String), url Nullable(String), author Nullable(String),
    summary Nullable(String), thumbnail_url Nullable(String), published_at Nullable(String), kind String),
  details Tuple(text Nullable(String), categories Array(String),
    enclosures Array(Tuple(url String, media_type Nullable(String), bytes Nullable(Int64))),
    language Nullable(String), structured Nullable(String))
) ENGINE = Kafka SETTINGS
  kafka_broker_list = '${KAFKA_BROKERS}',
  kafka_topic_list = '${FRESHET_TOPIC_PREFIX}changes',
  kafka_group_name = 'clickhouse-${FRESHET_TOPIC_PREFIX}items',
  kafka_security_protocol = '${PROTOCOL}',
  kafka_sasl_mechanism = 'PLAIN',
  kafka_sasl_username = '${KAFKA_SASL_USERNAME}',
  kafka_sasl_password = '${KAFKA_SASL_PASSWORD}',
  kafka_format = 'AvroConfluent',
  kafka_flush_interval_ms = 1000,
  kafka_commit_on_select = 1,
  format_avro_schema_registry_url = '${SCHEMA_REGISTRY_URL}';

-- A withdrawal stays as a row with no content, so that a late repeat cannot bring its item back. What it replaces
-- leaves the disk at the next merge, which the setting brings on within the hour.
CREATE TABLE IF NOT EXISTS item_versions (
  id Int64,
  seq Int64,
  withdrawn Bool,
  tenant String,
  source_id Int64,
  external_id String,
  title Nullable(String),
  url Nullable(String),
  kind String,
  published_at Nullable(DateTime64(3, 'UTC')),
  revision Int32,
  full_text Nullable(String)
) ENGINE = ReplacingMergeTree(seq) ORDER BY id SETTINGS min_age_to_force_merge_seconds = 3600;

CREATE MATERIALIZED VIEW IF NOT EXISTS store_changes TO item_versions AS
SELECT item_id AS id, seq, change = 'withdrawn' AS withdrawn, tenant, item.source_id AS source_id,
       item.external_id AS external_id, item.title AS title, item.url AS url, item.kind AS kind, published_at, revision,
       coalesce(details.text, item.summary) AS full_text
FROM (SELECT * FROM changes);

CREATE VIEW IF NOT EXISTS current_items AS
SELECT * EXCEPT (seq, withdrawn) FROM item_versions FINAL WHERE NOT withdrawn;
