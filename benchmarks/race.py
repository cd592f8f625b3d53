"""Runs us and each peer in turn on copies of one database, and checks that they agree."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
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


class Times:
    """The seconds that each contender took in each round."""

    def __init__(self) -> None:
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._mebibytes = 0.0

    def add(self, name: str, took: float | Run) -> None:
        if isinstance(took, Run) and name == US:
            self._mebibytes = max(self._mebibytes, took.mebibytes)
        self._seconds[name].append(took.seconds if isinstance(took, Run) else took)

    def is_far_behind(self, name: str) -> bool:
        """Whether it is a peer that took three times as long as another did."""
        peers = {peer: min(each) for peer, each in self._seconds.items() if peer not in (US, FLOOR)}
        return name in peers and peers[name] > 3 * min(peers.values())

    def show(self, title: str) -> dict[str, float]:
        """Prints and returns the medians."""
        medians = {name: median(seconds) for name, seconds in self._seconds.items()}
        print(f"\n{title}{f', in {self._mebibytes:.0f} MiB' if self._mebibytes else ''}")
        for name, seconds in medians.items():
            spread = f"({min(self._seconds[name]):.3f} to {max(self._seconds[name]):.3f})"
            ratio = seconds / medians[US]
            print(f"  {name:<28}{seconds:8.3f} s {spread:<22}{ratio:7.2f}x", flush=True)
        return medians


def contest(
    title: str, lab: Lab, target: str, contenders: Mapping[str, Callable[[str], float]], rounds: int
) -> Times:
    """Each contender is given the URI of a fresh copy, and returns its seconds."""
    times, left = Times(), {}
    for number in range(rounds):
        for name, work in contenders.items():
            if times.is_far_behind(name):
                continue
            with lab.copy() as uri:
                times.add(name, work(uri))
                if number == 0:
                    with connect(uri) as connection:
                        left[name] = fingerprint(connection, target)
                    if left[name] != left[US]:
                        raise AssertionError(f"{title}: {name} and {US} left different rows")
    return times


def race(
    title: str,
    lab: Lab,
    target: str,
    peers: Mapping[str, Callable[[Connection], object]],
    rounds: int,
    floor: Callable[[str], float] | None = None,
) -> dict[str, float]:
    """A sweep. Prints and returns each one's median seconds, without start-up or connecting."""
    runs: list[Run] = []

    def ours(uri: str) -> float:
        runs.append(lgpersist("sweep", target, "--json", uri=uri))
        return float(runs[-1].report["seconds"])

    contenders: dict[str, Callable[[str], float]] = {US: ours}
    contenders |= {name: partial(_time, peer) for name, peer in peers.items()}
    if floor:
        contenders[FLOOR] = floor
    times = contest(title, lab, target, contenders, rounds)
    handled = sum(runs[0].report[count] for count in ("deleted", "pruned", "trimmed"))
    medians = times.show(f"{title}: {handled:,} handled, the same rows left")
    if floor:
        fastest = min(medians[name] for name in peers)
        print(f"  the floor is {fastest / medians.pop(FLOOR):.2f} times as fast as the best peer")
    start_up = median(run.seconds - run.report["seconds"] for run in runs)
    memory = max(run.mebibytes for run in runs)
    print(f"  our start-up {start_up:.2f} s, peak memory {memory:.0f} MiB", flush=True)
    return medians


def _time(peer: Callable[[Connection], object], uri: str) -> float:
    with connect(uri) as connection:
        began = time.perf_counter()
        peer(connection)
        return time.perf_counter() - began


def fingerprint(connection: Connection, target: str) -> list[object]:
    return [
        connection.execute(
            f"SELECT count(*), sum(hashtextextended({key}, 0)) FROM {table}"
        ).fetchone()
        for table, key in _KEYS[target].items()
    ]
