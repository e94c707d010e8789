"""Parses the files named on standard input, and prints the entries found and the best CPU time as JSON."""

import json
import sys
import time

import fastfeedparser

documents = [open(path, "rb").read() for path in json.load(sys.stdin)]


def count_entries(document):
    try:
        return len(fastfeedparser.parse(document).entries)
    except Exception:
        return 0


best = float("inf")
for _ in range(int(sys.argv[1])):
    start = time.process_time()
    counts = [count_entries(document) for document in documents]
    best = min(best, time.process_time() - start)
print(json.dumps({"counts": counts, "seconds": best}))
