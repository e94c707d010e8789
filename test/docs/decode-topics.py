"""Prints every record of the named topics as JSON, decoded by Confluent's own client through the registry."""

import base64
import datetime
import json
import os
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext


def as_json(value):
    return {"time": value.isoformat()} if isinstance(value, datetime.datetime) else base64.b64encode(value).decode()


decode = AvroDeserializer(SchemaRegistryClient({"url": os.environ["SCHEMA_REGISTRY_URL"]}))
login = {"security.protocol": "SASL_PLAINTEXT", **{f"sasl.{name}": os.environ[f"KAFKA_SASL_{name.upper()}"] for name in ("mechanism", "username", "password")}}
consumer = Consumer({**login, "bootstrap.servers": os.environ["KAFKA_BROKERS"], "group.id": "unused", "enable.partition.eof": True, "enable.auto.commit": False})
partitions = [
    TopicPartition(topic, partition, OFFSET_BEGINNING)
    for topic in sys.argv[1:]
    for partition in consumer.list_topics(topic).topics[topic].partitions
]
consumer.assign(partitions)
unfinished = len(partitions)
while unfinished:
    message = consumer.poll()
    if message.error():
        if message.error().code() != KafkaError._PARTITION_EOF:
            raise KafkaException(message.error())
        unfinished -= 1
        continue
    context = SerializationContext(message.topic(), MessageField.VALUE)
    headers = {name: decode(value, context) for name, value in message.headers() or []}
    record = {"topic": message.topic(), "key": message.key().decode(), "value": decode(message.value(), context), "headers": headers}
    print(json.dumps(record, default=as_json))
