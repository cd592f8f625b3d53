"""Check the promises under random faults.

Exit status: 0 they held, 1 a violation, 3 the time ran out before the run had reached its size.
"""

import argparse
import logging
import os
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

from devkit.processes import forget_ambient_servers
from soak.rounds import Soak
from soak.server import throwaway_server
from soak.tally import Tally

CLUSTER_TEST = "tests/controller/test_faults.py"
EXERCISED = (
    *("threads deleted", "threads pruned", "threads trimmed", "items deleted"),
    *("late writes refused", "late approvals refused", "deleted threads restored"),
    *("threads erased", "items erased", "chats deleted with their thread"),
)
"""A run in which one of these never happened has shown nothing about it, so it goes on."""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m soak", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one")
    add("--operations", type=int, default=100_000, help="at least this many (%(default)s)")
    add("--faults", type=int, default=200, help="at least this many (%(default)s)")
    add("--minutes", type=float, default=30, help="start no fault after this (%(default)s)")
    add("--cluster-rounds", type=int, default=10, help="of five faults each (%(default)s)")
    options = parser.parse_args()
    if min(options.operations, options.faults) < 1:
        parser.error("--operations and --faults must be at least 1")
    return options


def reached(tally: Tally, options: argparse.Namespace) -> bool:
    return (
        tally.total("operations") >= options.operations
        and tally.total("faults") >= options.faults
        and all(tally.counts["outcomes"][each] for each in EXERCISED)
    )


def soak_database(options: argparse.Namespace, tally: Tally) -> None:
    began = time.monotonic()
    ends_at = began + options.minutes * 60
    with throwaway_server() as server:
        if not server.disk:
            print("Can't mount a small disk to fill: a file size limit fails the writes instead.")
        soak = Soak(server, tally, options.seed, options.operations // options.faults, ends_at)
        soak.begin()
        while not (tally.violations or reached(tally, options) or time.monotonic() > ends_at):
            soak.round()
            done = f"{tally.total('operations'):,} operations, {tally.total('faults')} faults"
            print(f"{time.monotonic() - began:4.0f} s: {done}", flush=True)
        if not tally.violations:
            soak.end()
        tally.count("outcomes", "deadlocks", len(server.deadlocks()))


def soak_cluster(options: argparse.Namespace) -> bool:
    print(f"cluster: {options.cluster_rounds} rounds of faults", flush=True)
    size = {"FAULT_ROUNDS": str(options.cluster_rounds), "FAULT_SEED": str(options.seed)}
    command = [sys.executable, "-m", "pytest", "-q", CLUSTER_TEST]
    return subprocess.call(command, cwd=Path(__file__).parents[1], env=os.environ | size) == 0


def main() -> int:
    options, tally = parse(), Tally()
    forget_ambient_servers()
    # It warns of each connection that a fault breaks.
    logging.getLogger("psycopg").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"seed {options.seed}", flush=True)
    try:
        soak_database(options, tally)
    finally:
        print(*tally.summary(), sep="\n", flush=True)
    if tally.violations or (options.cluster_rounds and not soak_cluster(options)):
        return 1
    if not reached(tally, options):
        print("No violation, but the time ran out first: give more --minutes.")
        return 3
    print("The promises held.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
