"""The store sweep against LangGraph's own, and what each does to the application's writes."""

import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks import data, floor
from benchmarks.lab import Lab, connect, lgpersist
from benchmarks.race import US, race

_SPEC = {"store": {"ttl": {"default_ttl": 1440, "sweep_interval_minutes": 5}}}
_UPSTREAM = "upstream sweep_ttl"


def prepare(lab: Lab, count: int) -> None:
    data.fill_store(lab.uri, count)
    lgpersist("apply", "-", uri=lab.uri, spec=_SPEC)
    lab.settle()


def run(lab: Lab, count: int, rounds: int) -> dict[str, dict[str, float]]:
    prepare(lab, count)
    peer = {_UPSTREAM: lambda connection: data.open_store(connection).sweep_ttl()}
    swept = race(f"{count:,} items with vectors, half due", lab, "store", peer, rounds, floor.store)
    return {"store": swept, "worst write stall": stalls(lab, count, rounds)}


def stalls(lab: Lab, count: int, rounds: int) -> dict[str, float]:
    sweeps = {US: lambda uri: lgpersist("sweep", "store", uri=uri), _UPSTREAM: _sweep_upstream}
    worst = [
        {name: _worst_put(lab, count, each) for name, each in sweeps.items()} for _ in range(rounds)
    ]
    medians = {name: median(each[name] for each in worst) for name in sweeps}
    print("\nThe application's slowest put during that sweep")
    for name, seconds in medians.items():
        print(f"  {name:<28}{seconds * 1000:8.0f} ms{seconds / medians[US]:29.1f}x", flush=True)
    return medians


def _sweep_upstream(uri: str) -> None:
    with connect(uri) as connection:
        data.open_store(connection).sweep_ttl()


def _worst_put(lab: Lab, count: int, sweep: Callable[[str], object]) -> float:
    numbers, worst = random.Random(1), 0.0
    with lab.copy() as uri, connect(uri) as connection, ThreadPoolExecutor(1) as pool:
        store = data.open_store(connection)
        store.put(*data.item_address(0), {"text": "warm up"})
        sweeping = pool.submit(sweep, uri)
        while not sweeping.done():
            began = time.perf_counter()
            store.put(*data.item_address(numbers.randrange(count)), {"text": "changed"})
            worst = max(worst, time.perf_counter() - began)
            time.sleep(0.005)
        sweeping.result()
    return worst
