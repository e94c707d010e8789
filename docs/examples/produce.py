"""Writes items to freshet's items topic: one JSON object a line on stdin.

    pip install 'confluent-kafka[avro]'
    export KAFKA_BROKERS=...    # the line that `freshet up` prints
    python produce.py < items.ndjson

A line with "withdrawn": true withdraws its item.
"""
import json
import os
import sys

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

topic = os.environ.get("FRESHET_TOPIC_PREFIX", "freshet.") + "items"
registry = SchemaRegistryClient({"url": os.environ["SCHEMA_REGISTRY_URL"]})
serialize = AvroSerializer(registry, registry.get_latest_version(f"{topic}-value").schema)
context = SerializationContext(topic, MessageField.VALUE)
failures = []
login = {} if "KAFKA_SASL_MECHANISM" not in os.environ else {
    "security.protocol": "SASL_SSL" if os.environ.get("KAFKA_TLS") == "true" else "SASL_PLAINTEXT",
    "sasl.mechanism": os.environ["KAFKA_SASL_MECHANISM"].upper(),
    "sasl.username": os.environ["KAFKA_SASL_USERNAME"],
    "sasl.password": os.environ["KAFKA_SASL_PASSWORD"],
}
producer = Producer({
    **login,
    "bootstrap.servers": os.environ["KAFKA_BROKERS"],
    "compression.type": os.environ.get("COMPRESSION", "zstd"),
    "enable.idempotence": True,  # A retry must not reorder two versions of an item.
    "on_delivery": lambda error, _: error and failures.append(error),
})

for line in filter(bytes.strip, sys.stdin.buffer):
    item = json.loads(line)
    value = None if item.get("withdrawn") else serialize(item, context)
    producer.produce(topic, key=f"{item['source_id']}:{item['external_id']}", value=value)
    while len(producer) > 10_000:
        producer.poll(0.1)

producer.flush()
sys.exit(f"{len(failures)} items were not written: {failures[0]}" if failures else 0)
