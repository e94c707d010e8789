"""Keeps the current items as Parquet in the folder `items`, with its place in the topic in `checkpoint`."""

import json
import os
from pathlib import Path
from urllib.request import urlopen

from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.avro.functions import from_avro

env = os.environ
topic = env.get("FRESHET_TOPIC_PREFIX", "freshet.") + "changes"
transport = "SSL" if env.get("KAFKA_TLS") == "true" else "PLAINTEXT"
login = {"kafka.security.protocol": transport} if "KAFKA_SASL_MECHANISM" not in env else {
    "kafka.security.protocol": f"SASL_{transport}",
    "kafka.sasl.mechanism": "PLAIN",
    "kafka.sasl.jaas.config": "org.apache.kafka.common.security.plain.PlainLoginModule required "
    f"username={json.dumps(env['KAFKA_SASL_USERNAME'])} password={json.dumps(env['KAFKA_SASL_PASSWORD'])};",
}

spark = (
    SparkSession.builder.config("spark.jars", ",".join(str(jar) for jar in Path("lib").glob("*.jar")))
    .config("spark.sql.shuffle.partitions", 2)
    # Old versions of the state would keep erased items.
    .config("spark.sql.streaming.minBatchesToRetain", 2)
    .getOrCreate()
)

# from_avro knows no registry. A value is a zero byte and the id of its schema, and then the Avro.
schema = json.load(urlopen(f"{env['SCHEMA_REGISTRY_URL']}/subjects/{topic}-value/versions/latest"))
body = F.when(F.substring("value", 1, 5) == F.lit(schema["id"].to_bytes(5, "big")), F.expr("substring(value, 6)"))
body = body.otherwise(F.raise_error("A change was written with another schema"))

changes = (
    spark.readStream.format("kafka")
    .options(**login, **{"kafka.bootstrap.servers": env["KAFKA_BROKERS"]}, subscribe=topic, startingOffsets="earliest")
    .load()
    # A tombstone only follows a withdrawal.
    .where("value IS NOT NULL")
    .select(from_avro(body, schema["schema"]).alias("event"))
)

# A withdrawal is ranked like any event and only then left out, so that a late repeat cannot bring its item back.
current_items = (
    changes.groupBy("event.item_id")
    .agg(F.max_by("event", "event.seq").alias("last"))
    .where("last.change <> 'withdrawn'")
    .selectExpr(
        "item_id AS id",
        "last.tenant",
        "last.source_id",
        "last.external_id",
        "last.item.title",
        "last.item.url",
        "last.item.kind",
        "last.published_at",
        "last.revision",
        "coalesce(last.details.text, last.item.summary) AS full_text",
    )
)

(
    current_items.writeStream.outputMode("complete")
    .foreachBatch(lambda items, _: items.write.mode("overwrite").parquet("items"))
    .option("checkpointLocation", "checkpoint")
    .trigger(processingTime="2 seconds")
    .start()
    .awaitTermination()
)
