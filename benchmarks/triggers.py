"""What our triggers cost the application, beside the same work on a database without them.

The databases take turns, so that a change in the machine's speed falls on both alike.
"""

import random
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, MessagesState, StateGraph

from benchmarks import data, history, rules
from benchmarks.lab import Connection, Lab, connect, cpu_seconds, lgpersist
from langgraph_persistence.retention.connection.queries import Queries
from langgraph_persistence.retention.install.layout import THREAD_TABLES

_TTL = {"checkpointer": {"ttl": {"default_ttl": 43200}}}
_SPECS = {
    "a TTL": _TTL,
    "a TTL and 20 rules": _TTL | {"retention": {"threads": {"rules": rules.RULES}}},
    "a TTL and history": _TTL | history.spec(3),
}
_IMPORTED_THREADS = 3000
_WORDS = (Path(__file__).parents[1] / "LICENSE").read_text().split()


class _Chat(NamedTuple):
    node_seconds: float
    threads: int
    words: int = 150
    """In each node's message."""
    turns_apart: bool = False
    """Whether a thread's next turn comes after one of every other, some seconds later."""
    swept: bool = False
    """Whether each thread has had a turn and a sweep before."""
    policies: tuple[str, ...] = ("a TTL",)


_CHATS = {
    "25 ms nodes": _Chat(0.025, 20, policies=("a TTL", "a TTL and 20 rules")),
    "the same, after a sweep": _Chat(0.025, 12, swept=True, policies=tuple(_SPECS)),
    "the same, 10-word messages": _Chat(0.025, 20, words=10),
    "the same, turns 6 s apart": _Chat(0.025, 35, turns_apart=True),
    "50 ms nodes": _Chat(0.05, 8),
    "nodes that do nothing": _Chat(0, 100),
}

Sides = tuple[Connection, Connection]
"""Without our triggers, and with them."""


def run(new_lab: Callable[[], Lab], rounds: int) -> None:
    labs = {name: new_lab() for name in ("no triggers", *_SPECS)}
    for name, lab in labs.items():
        with connect(lab.uri) as connection:
            PostgresSaver(connection).setup()
        if name in _SPECS:
            lgpersist("apply", "-", uri=lab.uri, spec=_SPECS[name])
    print("\nThree turns of a chat graph with three nodes: no triggers, and what each policy adds")
    for title, chat in _CHATS.items():
        names = ["no triggers", *chat.policies]
        results = [_turns([labs[name] for name in names], chat) for _ in range(rounds)]
        for what in "server CPU", "graph.invoke":
            print(f"  {title:<32}{what:<14}{median(r[what][0] for r in results) * 1000:7.2f} ms")
            for side, name in enumerate(chat.policies, 1):
                changes = sorted(each[what][side] / each[what][0] - 1 for each in results)
                spread = f"({changes[0]:+.1%} to {changes[-1]:+.1%})"
                print(f"    {name:<44}{median(changes):+8.1%} {spread}", flush=True)
    for kind, fill in ("such chats", data.fill_chats), ("small threads", data.fill_threads):
        print(f"\nImporting {_IMPORTED_THREADS:,} {kind}, without our triggers and with them")
        fill((source := new_lab()).uri, _IMPORTED_THREADS)
        with connect(labs["no triggers"].uri) as first, connect(labs["a TTL"].uri) as second:
            _imports((first, second), source, rounds)


def _turns(labs: list[Lab], chat: _Chat) -> dict[str, list[float]]:
    """Seconds for a turn on each side, on new connections: server processes differ in speed."""
    dice = random.Random(1)

    def text(words: int) -> str:
        start = dice.randrange(len(_WORDS) - words)
        return " ".join(_WORDS[start : start + words])

    def node(state: MessagesState) -> dict[str, Any]:
        time.sleep(chat.node_seconds)
        return {"messages": [("ai", text(chat.words))]}

    def take_turns(thread_ids: list[str]) -> list[float]:
        seconds: list[list[float]] = [[] for _ in labs]
        for number, thread_id in enumerate(thread_ids):
            same_words = dice.random()
            for side in ((number + offset) % len(labs) for offset in range(len(labs))):
                dice.seed(same_words)
                question: Any = {"messages": [("user", text(12))]}
                config: Any = {"configurable": {"thread_id": thread_id, **rules.METADATA}}
                began = time.perf_counter()
                graphs[side].invoke(question, config)
                seconds[side].append(time.perf_counter() - began)
        return [median(each) for each in seconds]

    builder = StateGraph(MessagesState).add_sequence([(name, node) for name in "abc"])
    builder.add_edge(START, "a")
    ids = [str(uuid.uuid4()) for _ in range(chat.threads + 6)]
    with ExitStack() as connections:
        sides = [connections.enter_context(connect(lab.uri)) for lab in labs]
        graphs = [builder.compile(PostgresSaver(side)) for side in sides]
        if chat.swept:
            take_turns(ids)
            for lab in labs[1:]:
                lgpersist("sweep", "threads", uri=lab.uri)
        # Until the server has planned each statement for good.
        take_turns(ids[:6])
        before = {side: cpu_seconds(side) for side in sides}
        seconds = take_turns(ids[6:] * 3 if chat.turns_apart else sorted(ids[6:] * 3))
        cpu = [(cpu_seconds(side) - start) / (3 * chat.threads) for side, start in before.items()]
    return {"server CPU": cpu, "graph.invoke": seconds}


def _imports(sides: Sides, source: Lab, rounds: int) -> None:
    rows = {}
    with connect(source.uri) as connection:
        for table in THREAD_TABLES:
            with connection.cursor().copy(f"COPY {table} TO STDOUT") as copy:
                rows[table] = [bytes(row) for row in copy]
    for side in sides:
        for table in THREAD_TABLES:
            side.execute(f"DROP TABLE IF EXISTS old_{table}")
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
