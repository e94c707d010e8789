"""Runs items.sql in an embedded ClickHouse, with its data in `data`, and prints a query's rows whenever they change."""

import os
import sys
import time
from pathlib import Path
from string import Template

from chdb.session import Session

query = sys.argv[1] if len(sys.argv) > 1 else "SELECT id, title FROM current_items ORDER BY id DESC LIMIT 10"
transport = "SSL" if os.environ.get("KAFKA_TLS") == "true" else "PLAINTEXT"
variables = {
    "FRESHET_TOPIC_PREFIX": "freshet.",
    "KAFKA_SASL_USERNAME": "",
    "KAFKA_SASL_PASSWORD": "",
    "PROTOCOL": f"SASL_{transport}" if "KAFKA_SASL_MECHANISM" in os.environ else transport,
    **os.environ,
}

clickhouse = Session("data")
clickhouse.query(Template(Path(__file__).with_name("items.sql").read_text()).substitute(variables))

# A server runs the materialized view by itself. The embedded one does not, so its query is run from here.
select = clickhouse.query("SELECT as_select FROM system.tables WHERE name = 'store_changes'", "TSVRaw").data()
clickhouse.query("DROP VIEW store_changes; SET stream_like_engine_allow_direct_select = 1")

shown = None
while True:
    clickhouse.query(f"INSERT INTO item_versions {select}")
    rows = clickhouse.query(query, "JSONEachRow").data()
    if rows != shown:
        print(rows, flush=True)
    shown = rows
    time.sleep(1)
