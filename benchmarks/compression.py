"""The server's CPU for one conversation: a managed database, beside PostgreSQL as it ships.

The servers take turns, so that a change in the machine's speed falls on all alike.
"""

import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.conversations import Agent
from benchmarks.lab import connect, cpu_seconds, lgpersist
from devkit.database_pod import DatabasePod
from devkit.postgres import Postgres
from devkit.processes import children

_SPEC = {"checkpointer": {"ttl": {"default_ttl": 43200}}}
_STOCK = "stock, no triggers, no TLS"
_CONVERSATIONS = {10: 12, 40: 2}
"""For each length in turns, how many make one round."""


class _Side(NamedTuple):
    server_pid: int
    uri: str


class _Cost(NamedTuple):
    server_cpu_seconds: float
    connection_cpu_seconds: float
    invoke_seconds: float
    stored_megabytes: float


def run(rounds: int) -> None:
    with ExitStack() as servers:

        def stock() -> _Side:
            server = servers.enter_context(Postgres())
            return _Side(server.pid, server.create_database())

        def managed(ssl_mode: str) -> _Side:
            pod = servers.enter_context(DatabasePod())
            pod.start()
            with connect(pod.uri) as connection:
                Agent(connection)
            lgpersist("apply", "-", uri=pod.uri, spec=_SPEC)
            return _Side(pod.daemon.process.pid, f"{pod.uri}?sslmode={ssl_mode}")

        sides = {
            _STOCK: stock(),
            "managed, with triggers and TLS": managed("require"),
            "the same, without TLS": managed("disable"),
            "stock, with lz4 alone": stock(),
        }
        with connect(sides["stock, with lz4 alone"].uri) as connection:
            connection.execute("ALTER ROLE CURRENT_USER SET default_toast_compression = lz4")
        for turns, count in _CONVERSATIONS.items():
            results = [_round(sides, turns, count, seed) for seed in range(rounds)]
            print(f"\nA conversation of {turns} turns")
            for name in sides:
                print(f"  {name}")
                for index, what in enumerate(_Cost._fields):
                    value = median(each[name][index] for each in results)
                    ratios = sorted(each[name][index] / each[_STOCK][index] for each in results)
                    spread = f"({ratios[0]:.2f} to {ratios[-1]:.2f})"
                    print(f"    {what:<24}{value:8.3f}{median(ratios):7.2f}x {spread}", flush=True)


def _round(sides: dict[str, _Side], turns: int, count: int, seed: int) -> dict[str, _Cost]:
    size = "SELECT pg_total_relation_size('checkpoint_blobs') AS bytes"
    with ExitStack() as stack:
        connections = {name: stack.enter_context(connect(side.uri)) for name, side in sides.items()}
        agents = {name: Agent(connection, seed) for name, connection in connections.items()}
        seconds = dict.fromkeys(sides, 0.0)

        def totals(name: str) -> _Cost:
            stored = connections[name].execute(size).fetchall()[0]["bytes"]
            server = _total_cpu_seconds(sides[name].server_pid)
            return _Cost(server, cpu_seconds(connections[name]), seconds[name], stored / 1e6)

        before = {name: totals(name) for name in sides}
        for turn in range(turns * count):
            for name, agent in agents.items():
                began = time.perf_counter()
                agent.turn(f"{turns}-{seed}-{turn // turns}")
                seconds[name] += time.perf_counter() - began
        return {
            name: _Cost(*((b - a) / count for a, b in zip(start, totals(name), strict=True)))
            for name, start in before.items()
        }


def _total_cpu_seconds(server_pid: int) -> float:
    """Of all the server's processes, also those that have ended, such as autovacuum's."""
    ticks = 0
    for pid in server_pid, *children(server_pid):
        with suppress(OSError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")
