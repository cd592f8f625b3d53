"""Runs us and each peer in turn on copies of one database, and checks that they agree."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from statistics import median

from benchmarks.lab import Connection, Lab, Run, connect, lgpersist

US = "lgpersist"
FLOOR = "floor"

_KEYS = {
    "threads": {
        "checkpoints": "thread_id || checkpoint_id",
        "checkpoint_blobs": "thread_id || channel || version",
        "checkpoint_writes": "thread_id || checkpoint_id || task_id || idx",
    },
    "store": {"store": "prefix || key", "store_vectors": "prefix || key"},
}


def race(
    title: str,
    lab: Lab,
    target: str,
    peers: Mapping[str, Callable[[Connection], object]],
    rounds: int,
    floor: Callable[[str], float] | None = None,
) -> dict[str, float]:
    """Prints and returns each one's median seconds, not counting start-up or connecting."""
    times: dict[str, list[float]] = defaultdict(list)
    runs: list[Run] = []
    left = {}
    for number in range(rounds):
        for name in [US, *peers, *([FLOOR] if floor else [])]:
            with lab.copy() as uri, connect(uri) as connection:
                if name == US:
                    runs.append(lgpersist("sweep", target, "--json", uri=uri))
                    times[name].append(runs[-1].report["seconds"])
                elif floor and name == FLOOR:
                    times[name].append(floor(uri))
                else:
                    began = time.perf_counter()
                    peers[name](connection)
                    times[name].append(time.perf_counter() - began)
                if number == 0:
                    left[name] = fingerprint(connection, target)
                    if left[name] != left[US]:
                        raise AssertionError(f"{title}: {name} and {US} left different rows")

    medians = {name: median(seconds) for name, seconds in times.items()}
    handled = sum(runs[0].report[count] for count in ("deleted", "pruned", "trimmed"))
    print(f"\n{title}: {handled:,} handled, the same rows left")
    for name, seconds in medians.items():
        spread = f"({min(times[name]):.3f} to {max(times[name]):.3f})"
        print(f"  {name:<28}{seconds:8.3f} s {spread:<22}{seconds / medians[US]:7.2f}x")
    start_up = median(run.seconds - run.report["seconds"] for run in runs)
    memory = max(run.mebibytes for run in runs)
    if floor:
        fastest = min(medians[name] for name in peers)
        print(f"  the floor is {fastest / medians.pop(FLOOR):.2f} times as fast as the best peer")
    print(f"  our start-up {start_up:.2f} s, peak memory {memory:.0f} MiB", flush=True)
    return medians


def fingerprint(connection: Connection, target: str) -> list[object]:
    return [
        connection.execute(
            f"SELECT count(*), sum(hashtextextended({key}, 0)) FROM {table}"
        ).fetchone()
        for table, key in _KEYS[target].items()
    ]
