"""Trimming, against the SQL that teams write for it by hand."""

from functools import partial
from typing import Any

from langgraph.checkpoint.postgres import PostgresSaver

from benchmarks import data, floor, peers
from benchmarks.lab import Lab, connect, lgpersist
from benchmarks.race import race

_KEEP = 10


def spec(keep_last: int) -> dict[str, Any]:
    history = {"keepLast": keep_last, "keepMinutes": 0}
    return {"retention": {"threads": {"history": history, "includeExisting": True}}}


def first_sweep(lab: Lab, count: int, rounds: int) -> dict[str, dict[str, float]]:
    data.fill_threads(lab.uri, count, lengths=[40] * 10)
    lgpersist("apply", "-", uri=lab.uri, spec=spec(_KEEP))
    lab.settle()
    title = f"{count:,} threads of 40 turns, cut to {_KEEP} checkpoints"
    return {"history, first": _race(title, lab, rounds)}


def later_sweep(lab: Lab, count: int, turns: int, rounds: int) -> dict[str, dict[str, float]]:
    data.fill_threads(lab.uri, count, lengths=[4] * 100)
    lgpersist("apply", "-", uri=lab.uri, spec=spec(_KEEP))
    lgpersist("sweep", "threads", uri=lab.uri)
    lab.settle()
    with connect(lab.uri) as connection:
        graph = data.chat_graph(PostgresSaver(connection))
        query = "SELECT DISTINCT thread_id FROM checkpoints ORDER BY 1"
        for row in connection.execute(query).fetchall()[:: count // turns]:
            data.take_turn(graph, row["thread_id"])
    lab.settle()
    title = f"{count:,} trimmed threads, after {turns:,} of them had a turn"
    return {"history, later": _race(title, lab, rounds)}


def _race(title: str, lab: Lab, rounds: int) -> dict[str, float]:
    peer = partial(peers.trim_each, keep=_KEEP)
    return race(title, lab, "threads", {"per thread": peer}, rounds, floor.trimming(lab, peer))


def endless_thread(lab: Lab) -> None:
    print(f"\nOne thread, trimmed to {_KEEP} checkpoints and vacuumed after every 50 turns")
    with connect(lab.uri) as connection:
        saver = PostgresSaver(connection)
        saver.setup()
        lgpersist("apply", "-", uri=lab.uri, spec=spec(_KEEP))
        graph = data.chat_graph(saver)
        for turn in range(1, 401):
            data.take_turn(graph, "endless")
            if turn % 50 == 0:
                lgpersist("sweep", "threads", uri=lab.uri)
                lab.settle()
            if turn % 100 == 0:
                threads = lgpersist("report", "--json", uri=lab.uri).report["threads"]
                state = graph.get_state({"configurable": {"thread_id": "endless"}}).values
                sizes = len(str(state)), threads["largest"][0]["sizeBytes"], threads["storedBytes"]
                line = "  {} turns: its state {:,} bytes, its rows {:,}, the tables {:,}"
                print(line.format(turn, *sizes), flush=True)
