"""Thread sweeps against their peers, on a database in steady use."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from benchmarks import data, floor, history, peers
from benchmarks.lab import Connection, Lab, connect, lgpersist
from benchmarks.race import race
from langgraph_persistence.retention.connection.queries import Queries

_DELETERS = {
    "scan on checkpoint_id": peers.scan_ids,
    "scan on ts": peers.scan_times,
    "per thread": peers.delete_each,
}
_PRUNERS = {"per thread": peers.prune_each, "upstream prune": peers.prune_upstream}

# The strategy, the percentage of threads that is due, and the peers.
WORK = {
    "nothing due": ("delete", 0, _DELETERS),
    "1% due": ("delete", 1, _DELETERS),
    "keep_latest": ("keep_latest", 3, _PRUNERS),
    "30% due": ("delete", 30, _DELETERS | {"bulk delete, handed the ids": peers.handed_the_ids}),
}


def spec(strategy: str, percent: int) -> dict[str, Any]:
    minutes = (data.DAYS - percent) * 1440
    return {
        "checkpointer": {"ttl": {"strategy": strategy, "default_ttl": minutes}},
        "retention": {"threads": {"clock": "LastActivity", "includeExisting": True}},
    }


def prepare(
    lab: Lab, count: int, shape: data.Shape = "plain", lengths: Sequence[int] = data.TURNS
) -> None:
    data.fill_threads(lab.uri, count, shape, lengths)
    with connect(lab.uri) as connection:
        peers.create_expiry_table(connection)
    lab.settle()


def run(lab: Lab, count: int, rounds: int) -> dict[str, dict[str, float]]:
    prepare(lab, count)
    results = {}
    for work, (strategy, percent, others) in WORK.items():
        switch_policy(lab, spec(strategy, percent))
        days = data.DAYS - percent
        bound = {name: partial(_with_days, peer, days) for name, peer in others.items()}
        least: Callable[[str], float] | None = None
        if strategy == "keep_latest":
            least = floor.trimming(lab, bound["per thread"])
        elif percent:
            least = partial(floor.threads, days)
        results[work] = race(f"{count:,} threads, {work}", lab, "threads", bound, rounds, least)
        if not percent:
            _time_hourly_scan(lab)
    return results


def _time_hourly_scan(lab: Lab) -> None:
    """The races follow an apply, which checks every thread. An hourly sweep checks a twelfth."""
    with lab.copy() as uri, connect(uri) as connection:
        policy = Queries("public").name("policy")
        connection.execute(f"UPDATE {policy} SET scanned_at = now() - interval '1 hour'")
        seconds = lgpersist("sweep", "threads", "--json", uri=uri).report["seconds"]
    print(f"  {'an hour after the last scan':<28}{seconds:8.3f} s")


def other_shape(lab: Lab, shape: data.Shape, count: int, rounds: int) -> None:
    """The three statements of the per-thread peer are wrong for these, so it does not run."""
    prepare(lab, count, shape)
    switch_policy(lab, spec("keep_latest", 10))
    peer = {"upstream prune": partial(_with_days, peers.prune_upstream, data.DAYS - 10)}
    race(f"{count:,} threads with {shape}, keep_latest", lab, "threads", peer, rounds)


def huge_thread(lab: Lab, checkpoints: int) -> None:
    data.fill_threads(lab.uri, 1000)
    data.fill_huge_thread(lab.uri, checkpoints)
    print(f"\n1,000 threads, the oldest with {checkpoints:,} checkpoints")
    wanted = {name: spec(name, 1) for name in ("delete", "keep_latest")}
    for name, policy in (wanted | {"keepLast: 10": history.spec(10)}).items():
        with lab.copy() as uri:
            lgpersist("apply", "-", uri=uri, spec=policy)
            swept = lgpersist("sweep", "threads", "--json", uri=uri)
        print(f"  {name:<28}{swept.report['seconds']:8.3f} s, {swept.mebibytes:.0f} MiB")


def switch_policy(lab: Lab, wanted: dict[str, Any]) -> None:
    # Switched off and on, includeExisting acts at once, and not after a day.
    lgpersist("apply", "-", uri=lab.uri, spec={})
    lgpersist("apply", "-", uri=lab.uri, spec=wanted)
    # As if the threads had begun under the triggers: checked by a scan, and in order of age, as the
    # peers' expiry table is.
    ledger = Queries("public").name("ledger")
    with connect(lab.uri) as connection:
        connection.execute(
            f"UPDATE {ledger} SET dated_by_id = false, may_be_interrupted = false WHERE dated_by_id"
        )
        connection.execute(f"CLUSTER {ledger} USING {ledger.split('.')[1]}_check_at_idx")
    lab.settle()


def _with_days(peer: peers.Peer, days: int, connection: Connection) -> None:
    peer(connection, days)
