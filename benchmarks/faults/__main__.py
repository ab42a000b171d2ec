"""python -m benchmarks.faults [--short] [--seed N] [--keep DIR]"""

import argparse
import asyncio
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.faults.run import FULL, SHORT, run
from tests.servers import PostgresServer, RedisServer

parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description="The fault run.")
parser.add_argument("--short", action="store_true", help="the form that the test suite runs")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the logs, chats and record")
options = parser.parse_args()
if options.keep and options.keep.exists():
    parser.error(f"{options.keep} exists already")

with tempfile.TemporaryDirectory() as scratch, PostgresServer() as postgres, RedisServer() as redis:
    folder = (options.keep or Path(scratch) / "shop").resolve()
    verdict, figures = asyncio.run(
        run(SHORT if options.short else FULL, options.seed, folder, postgres, redis)
    )
print(json.dumps(figures | verdict.counts(), indent=2))
for fault in verdict.faults():
    print(fault, file=sys.stderr)
sys.exit(bool(verdict.faults()))
