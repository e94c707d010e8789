"""Extracts each batch of files named on a line of standard input, and prints the texts and the CPU time as JSON."""

import json
import sys
import time

import trafilatura

for line in sys.stdin:
    request = json.loads(line)
    pages = [open(path, "rb").read() for path in request["paths"]]
    start = time.process_time()
    texts = [trafilatura.extract(page, include_comments=False, fast=request["fast"]) for page in pages]
    print(json.dumps({"texts": texts, "seconds": time.process_time() - start}), flush=True)
