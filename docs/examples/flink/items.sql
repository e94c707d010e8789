-- The current items, as an updating view. Flink reads Avro enums and microseconds only through a reader's schema, so
-- this one names the fields that the table has, in the table's order. To read another field, add it to both.
CREATE TABLE changes (
  seq BIGINT NOT NULL,
  `change` STRING NOT NULL,
  tenant STRING NOT NULL,
  item_id BIGINT NOT NULL,
  revision INT NOT NULL,
  published_at TIMESTAMP(3),
  item ROW<source_id BIGINT, external_id STRING, title STRING, url STRING, summary STRING, kind STRING>,
  details ROW<text STRING>
) WITH (
  'connector' = 'kafka',
  'topic' = '${FRESHET_TOPIC_PREFIX}changes',
  'scan.startup.mode' = 'earliest-offset',
  'properties.bootstrap.servers' = '${KAFKA_BROKERS}',
  'properties.security.protocol' = '${PROTOCOL}',
  'properties.sasl.mechanism' = 'PLAIN',
  'properties.sasl.jaas.config' = 'org.apache.flink.kafka.shaded.org.apache.kafka.common.security.plain.PlainLoginModule
    required username="${KAFKA_SASL_USERNAME}" password="${KAFKA_SASL_PASSWORD}";',
  'format' = 'avro-confluent',
  'avro-confluent.url' = '${SCHEMA_REGISTRY_URL}',
  'avro-confluent.schema' = '{"type": "record", "name": "Change", "namespace": "freshet", "fields": [
    {"name": "seq", "type": "long"},
    {"name": "change", "type": {"type": "enum", "name": "Verdict", "symbols": ["created", "revised", "withdrawn"]}},
    {"name": "tenant", "type": "string"},
    {"name": "item_id", "type": "long"},
    {"name": "revision", "type": "int"},
    {"name": "published_at", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}]},
    {"name": "item", "type": ["null", {"type": "record", "name": "Item", "fields": [
      {"name": "source_id", "type": ["null", "long"]},
      {"name": "external_id", "type": ["null", "string"]},
      {"name": "title", "type": ["null", "string"]},
      {"name": "url", "type": ["null", "string"]},
      {"name": "summary", "type": ["null", "string"]},
      {"name": "kind", "type": ["null", {"type": "enum", "name": "Kind", "symbols": ["video", "article", "post", "stream"]}]}]}]},
    {"name": "details", "type": ["null", {"type": "record", "name": "Details", "fields": [
      {"name": "text", "type": ["null", "string"]}]}]}]}'
);

-- A withdrawal is ranked like any event and only then left out, so that a late repeat cannot bring its item back.
CREATE VIEW current_items AS
SELECT item_id AS id, tenant, c.item.source_id, c.item.external_id, c.item.title, c.item.url, c.item.kind, published_at,
       revision, COALESCE(c.details.text, c.item.summary) AS full_text
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY item_id ORDER BY seq DESC) AS place FROM changes) c
WHERE place = 1 AND `change` <> 'withdrawn';
