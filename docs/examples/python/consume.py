"""Prints each change once. Install requirements.txt first."""

import os

from confluent_kafka import Consumer, KafkaException
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

prefix = os.environ.get("FRESHET_TOPIC_PREFIX", "freshet.")
decode = AvroDeserializer(SchemaRegistryClient({"url": os.environ["SCHEMA_REGISTRY_URL"]}))
login = {} if "KAFKA_SASL_MECHANISM" not in os.environ else {
    "security.protocol": "SASL_SSL" if os.environ.get("KAFKA_TLS") == "true" else "SASL_PLAINTEXT",
    "sasl.mechanism": os.environ["KAFKA_SASL_MECHANISM"].upper(),
    "sasl.username": os.environ["KAFKA_SASL_USERNAME"],
    "sasl.password": os.environ["KAFKA_SASL_PASSWORD"],
}
consumer = Consumer(
    {
        **login,
        "bootstrap.servers": os.environ["KAFKA_BROKERS"],
        "group.id": f"example-python-{prefix}",
        "auto.offset.reset": "earliest",
    }
)
consumer.subscribe([f"{prefix}changes"])

# A real consumer stores this beside what it writes, in the same transaction.
highest_seq = {}

try:
    while True:
        message = consumer.poll(1.0)
        if message is None:
            continue
        if message.error():
            raise KafkaException(message.error())
        key = message.key().decode()
        change = decode(message.value(), SerializationContext(message.topic(), MessageField.VALUE))
        if change is None:
            print("erased", key, flush=True)
        elif change["seq"] > highest_seq.get(key, 0):
            highest_seq[key] = change["seq"]
            print(change["change"], key, (change["item"] or {}).get("title") or "-", flush=True)
finally:
    consumer.close()
