"""`make bench`: every measurement of docs/performance.md, on servers that it starts itself."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks import (
    backup,
    chart,
    commands,
    compression,
    erasure,
    history,
    rules,
    store,
    threads,
    triggers,
)
from benchmarks.lab import SETTINGS, Lab
from devkit.postgres import Postgres
from devkit.processes import forget_ambient_servers

PARTS = (
    "commands",
    "threads",
    "shapes",
    "history",
    "rules",
    "erasure",
    "store",
    "triggers",
    "compression",
    "backup",
    "fleet",
    "growth",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--threads", nargs="+", type=int, default=[50_000, 200_000])
    parser.add_argument("--items", nargs="+", type=int, default=[40_000, 400_000])
    parser.add_argument("--backup-gigabytes", type=float, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--chart", type=Path, help="draw the largest sizes' ratios in this SVG file"
    )
    options = parser.parse_args()
    forget_ambient_servers()

    results: dict[str, dict[str, float]] = {}
    with Postgres(settings=SETTINGS) as server:
        print(f"PostgreSQL {server.version}, {os.cpu_count()} cores, medians of {options.rounds}")

        @contextmanager
        def new_lab() -> Iterator[Lab]:
            uri = server.create_database()
            yield Lab(server.admin_uri, uri)
            server.drop_database(uri)

        if "triggers" in options.only:
            with ExitStack() as labs:
                triggers.run(lambda: labs.enter_context(new_lab()), options.rounds)
        if "commands" in options.only:
            for count in sorted(options.threads):
                with new_lab() as lab:
                    results |= commands.run(lab, count, options.rounds)
        if "growth" in options.only:
            for count in max(options.threads), 10 * max(options.threads):
                with new_lab() as lab:
                    commands.growth(lab, count)
        if "threads" in options.only:
            for count in sorted(options.threads):
                with new_lab() as lab:
                    results |= threads.run(lab, count, options.rounds)
        if "shapes" in options.only:
            for shape in "subgraphs", "DeltaChannel":
                with new_lab() as lab:
                    threads.other_shape(lab, shape, 20_000, options.rounds)
            for checkpoints in 12_500, 50_000:
                with new_lab() as lab:
                    threads.huge_thread(lab, checkpoints)
        if "history" in options.only:
            with new_lab() as lab:
                results |= history.first_sweep(lab, max(options.threads) // 40, options.rounds)
            for count in sorted(options.threads):
                with new_lab() as lab:
                    turns = max(options.threads) // 100
                    results |= history.later_sweep(lab, count, turns, options.rounds)
            with new_lab() as lab:
                history.endless_thread(lab)
        if "rules" in options.only:
            for count in sorted(options.threads):
                with new_lab() as lab:
                    rules.run(lab, count, options.rounds)
        if "erasure" in options.only:
            with new_lab() as lab:
                erasure.run(lab, max(options.threads), options.rounds)
        if "store" in options.only:
            for count in sorted(options.items):
                with new_lab() as lab:
                    results |= store.run(lab, count, options.rounds)
    if "compression" in options.only:
        compression.run(options.rounds)
    if "backup" in options.only:
        backup.run(options.backup_gigabytes, options.rounds)
    if options.chart:
        options.chart.write_text(chart.draw(results))
    if "fleet" in options.only:
        print(flush=True)
        subprocess.run([sys.executable, "-m", "benchmarks.fleet"], check=True)


main()
