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
from typing import Any, NamedTuple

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


class _Chat(NamedTuple):
    node_seconds: float
    threads: int
    words: int = 150
    """In each node's message."""
    turns_apart: bool = False
    """Whether a thread's next turn comes after one of every other, some seconds later."""


_CHATS = {
    "25 ms nodes": _Chat(0.025, 20),
    "the same, 10-word messages": _Chat(0.025, 20, words=10),
    "the same, turns 6 s apart": _Chat(0.025, 35, turns_apart=True),
    "50 ms nodes": _Chat(0.05, 8),
    "nodes that do nothing": _Chat(0, 100),
}

Sides = tuple[Connection, Connection]
"""Without our triggers, and with them."""


def run(plain: Lab, watched: Lab, source: Lab, rounds: int) -> None:
    labs = plain, watched
    with connect(plain.uri) as first, connect(watched.uri) as second:
        for connection in first, second:
            PostgresSaver(connection).setup()
        lgpersist("apply", "-", uri=watched.uri, spec=_SPEC)
        print("\nThree turns of a chat graph with three nodes, without our triggers and with them")
        for title, chat in _CHATS.items():
            results = [_turns(labs, chat) for _ in range(rounds)]
            for what in "server CPU", "graph.invoke":
                without, with_ours = (
                    median(each[what][side] for each in results) for side in (0, 1)
                )
                changes = sorted(each[what][1] / each[what][0] - 1 for each in results)
                times = f"{without * 1000:7.2f} ms{with_ours * 1000:8.2f} ms"
                spread = f"({changes[0]:+.1%} to {changes[-1]:+.1%})"
                print(f"  {title:<32}{what:<14}{times}{median(changes):+8.1%} {spread}", flush=True)
        print(f"\nImporting {_IMPORTED_THREADS:,} threads, without our triggers and with them")
        _imports((first, second), source, rounds)


def _cpu_seconds(connection: Connection) -> float:
    """Of the server's process for this connection."""
    return int(Path(f"/proc/{connection.info.backend_pid}/schedstat").read_text().split()[0]) / 1e9


def _turns(labs: tuple[Lab, Lab], chat: _Chat) -> dict[str, list[float]]:
    """Seconds for a turn on each side, on new connections: server processes differ in speed."""
    dice = random.Random(1)

    def text(words: int) -> str:
        start = dice.randrange(len(_WORDS) - words)
        return " ".join(_WORDS[start : start + words])

    def node(state: MessagesState) -> dict[str, Any]:
        time.sleep(chat.node_seconds)
        return {"messages": [("ai", text(chat.words))]}

    def take_turns(thread_ids: list[str]) -> list[float]:
        seconds: list[list[float]] = [[], []]
        for number, thread_id in enumerate(thread_ids):
            same_words = dice.random()
            for side in number % 2, 1 - number % 2:
                dice.seed(same_words)
                question: Any = {"messages": [("user", text(12))]}
                began = time.perf_counter()
                graphs[side].invoke(question, {"configurable": {"thread_id": thread_id}})
                seconds[side].append(time.perf_counter() - began)
        return [median(each) for each in seconds]

    builder = StateGraph(MessagesState).add_sequence([(name, node) for name in "abc"])
    builder.add_edge(START, "a")
    ids = [str(uuid.uuid4()) for _ in range(chat.threads + 6)]
    with connect(labs[0].uri) as first, connect(labs[1].uri) as second:
        graphs = [builder.compile(PostgresSaver(side)) for side in (first, second)]
        # Until the server has planned each statement for good.
        take_turns(ids[:6])
        before = {side: _cpu_seconds(side) for side in (first, second)}
        seconds = take_turns(ids[6:] * 3 if chat.turns_apart else sorted(ids[6:] * 3))
        cpu = [(_cpu_seconds(side) - start) / (3 * chat.threads) for side, start in before.items()]
    return {"server CPU": cpu, "graph.invoke": seconds}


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
