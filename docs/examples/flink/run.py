"""Runs items.sql in a local Flink, and prints each row that enters (+) or leaves (-) current_items."""

import json
import os
from pathlib import Path
from string import Template

from pyflink.common import RowKind
from pyflink.table import EnvironmentSettings, TableEnvironment

transport = "SSL" if os.environ.get("KAFKA_TLS") == "true" else "PLAINTEXT"
variables = {
    "FRESHET_TOPIC_PREFIX": "freshet.",
    "KAFKA_SASL_USERNAME": "",
    "KAFKA_SASL_PASSWORD": "",
    "PROTOCOL": f"SASL_{transport}" if "KAFKA_SASL_MECHANISM" in os.environ else transport,
    **os.environ,
}

flink = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
flink.get_config().set("pipeline.jars", ";".join(jar.resolve().as_uri() for jar in Path("lib").glob("*.jar")))
flink.get_config().set("parallelism.default", "1")
for statement in Path(__file__).with_name("items.sql").read_text().split(";\n")[:-1]:
    flink.execute_sql(Template(statement).substitute(variables))

result = flink.execute_sql("SELECT * FROM current_items")
names = result.get_resolved_schema().get_column_names()
with result.collect() as rows:
    for row in rows:
        enters = row.get_row_kind() in (RowKind.INSERT, RowKind.UPDATE_AFTER)
        print("+" if enters else "-", json.dumps(dict(zip(names, row)), default=str), flush=True)
