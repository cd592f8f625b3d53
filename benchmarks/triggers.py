"""What our triggers cost the application, beside the same work on a database without them.

The two databases take turns, so that a change in the machine's speed falls on both alike.
"""

import random
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, MessagesState, StateGraph

from benchmarks import data
from benchmarks.lab import Lab, connect, lgpersist
from benchmarks.peers import Connection
from langgraph_persistence.retention.connection.queries import Queries
from langgraph_persistence.retention.install.layout import THREAD_TABLES

_SPEC = {"checkpointer": {"ttl": {"default_ttl": 43200}}}
_IMPORTED_THREADS = 3000
_WORDS = (Path(__file__).parents[1] / "LICENSE").read_text().split()

Sides = tuple[Connection, Connection]
"""Without our triggers, and with them."""


def run(plain: Lab, watched: Lab, source: Lab, rounds: int) -> None:
    with connect(plain.uri) as first, connect(watched.uri) as second:
        sides = first, second
        for connection in sides:
            PostgresSaver(connection).setup()
        lgpersist("apply", "-", uri=watched.uri, spec=_SPEC)
        print("\nThree turns of a chat graph with three nodes, without our triggers and with them")
        _turns(sides, "25 ms nodes", node_seconds=0.025, threads=40 * rounds)
        _turns(sides, "25 ms nodes, turns 6 s apart", node_seconds=0.025, threads=40, apart=True)
        _turns(sides, "50 ms nodes", node_seconds=0.05, threads=12 * rounds)
        _turns(sides, "nodes that do nothing", node_seconds=0, threads=100 * rounds)
        print(f"\nImporting {_IMPORTED_THREADS:,} threads, without our triggers and with them")
        _imports(sides, source, rounds)


def _cpu_seconds(connection: Connection) -> float:
    """Of the server's process for this connection."""
    return int(Path(f"/proc/{connection.info.backend_pid}/schedstat").read_text().split()[0]) / 1e9


def _turns(
    sides: Sides, title: str, node_seconds: float, threads: int, apart: bool = False
) -> None:
    """With `apart`, a thread's next turn comes after a turn of every other, as in a real chat."""

    dice = random.Random(1)

    def text(words: int) -> str:
        return " ".join(dice.choices(_WORDS, k=words))

    def node(state: MessagesState) -> dict[str, Any]:
        time.sleep(node_seconds)
        return {"messages": [("ai", text(60))]}

    builder = StateGraph(MessagesState).add_sequence([(name, node) for name in "abc"])
    builder.add_edge(START, "a")
    graphs = [builder.compile(PostgresSaver(side)) for side in sides]
    ids = [str(uuid.uuid4()) for _ in range(threads)]
    seconds: list[list[float]] = [[], []]
    cpu = [-_cpu_seconds(side) for side in sides]
    for number, thread_id in enumerate(ids * 3 if apart else sorted(ids * 3)):
        for side in number % 2, 1 - number % 2:
            question: Any = {"messages": [("user", text(12))]}
            began = time.perf_counter()
            graphs[side].invoke(question, {"configurable": {"thread_id": thread_id}})
            seconds[side].append(time.perf_counter() - began)
    used = [(cpu[side] + _cpu_seconds(sides[side])) / (3 * threads) for side in (0, 1)]
    for what, (without, with_ours) in ("server CPU", used), ("graph.invoke", map(median, seconds)):
        change = (
            f"{without * 1000:7.2f} ms{with_ours * 1000:8.2f} ms{with_ours / without - 1:+8.1%}"
        )
        print(f"  {title:<30}{what:<14}{change}", flush=True)


def _imports(sides: Sides, source: Lab, rounds: int) -> None:
    data.fill_threads(source.uri, _IMPORTED_THREADS)
    rows = {}
    with connect(source.uri) as connection:
        for table in THREAD_TABLES:
            with connection.cursor().copy(f"COPY {table} TO STDOUT") as copy:
                rows[table] = [bytes(row) for row in copy]
    for side in sides:
        for table in THREAD_TABLES:
            side.execute(f"CREATE TABLE old_{table} (LIKE {table})")
        _copy(side, rows, "old_")

    def insert(connection: Connection) -> None:
        for table in THREAD_TABLES:
            connection.execute(f"INSERT INTO {table} SELECT * FROM old_{table}")

    dice = random.Random(1)
    orders = {
        "in order": rows,
        "newest first": {table: each[::-1] for table, each in reversed(rows.items())},
        "shuffled": {table: dice.sample(each, len(each)) for table, each in rows.items()},
    }
    _compare(sides, "INSERT ... SELECT", insert, rounds)
    for name, ordered in orders.items():
        _compare(sides, f"COPY, {name}", partial(_copy, rows=ordered), rounds)


def _copy(connection: Connection, rows: dict[str, list[bytes]], prefix: str = "") -> None:
    for table, lines in rows.items():
        with connection.cursor().copy(f"COPY {prefix}{table} FROM STDIN") as copy:
            copy.write(b"".join(lines))


def _compare(sides: Sides, title: str, work: Callable[[Connection], None], rounds: int) -> None:
    seconds: list[list[float]] = [[], []]
    for _ in range(rounds):
        sides[1].execute(f"TRUNCATE {Queries('public').name('ledger')}")
        for side, connection in enumerate(sides):
            connection.execute(f"TRUNCATE {', '.join(THREAD_TABLES)}")
            began = time.perf_counter()
            work(connection)
            seconds[side].append(time.perf_counter() - began)
    without, with_ours = map(median, seconds)
    print(
        f"  {title:<44}{without:7.3f} s {with_ours:8.3f} s {with_ours / without:7.2f}x", flush=True
    )
