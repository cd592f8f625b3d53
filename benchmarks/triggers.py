"""What our triggers add to `graph.invoke`, where no model call hides it."""

import time
import uuid
from collections import defaultdict
from statistics import median

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, StateGraph

from benchmarks.data import Chat
from benchmarks.lab import connect, lgpersist


def run(plain_uri: str, watched_uri: str, threads: int) -> None:
    """Alternates between two databases, so that the machine's moods fall on both alike."""
    builder = StateGraph(Chat)
    builder.add_sequence([(name, lambda state: None) for name in "abc"]).add_edge(START, "a")
    with connect(plain_uri) as plain, connect(watched_uri) as watched:
        savers = [PostgresSaver(plain), PostgresSaver(watched)]
        graphs = [builder.compile(saver) for saver in savers]

        def time_turn(side: int, thread_id: str) -> float:
            began = time.perf_counter()
            graphs[side].invoke({"messages": ["hello"]}, {"configurable": {"thread_id": thread_id}})
            return time.perf_counter() - began

        earlier_ids = [str(uuid.uuid4()) for _ in range(threads)]
        for side, saver in enumerate(savers):
            saver.setup()
            for thread_id in earlier_ids:
                time_turn(side, thread_id)
        lgpersist(
            "apply", "-", uri=watched_uri, spec={"checkpointer": {"ttl": {"default_ttl": 60}}}
        )
        times: dict[str, list[list[float]]] = defaultdict(lambda: [[], []])
        for number, earlier in enumerate(earlier_ids):
            new = str(uuid.uuid4())
            turns = {"first turn": new, "later turn": new, "with no TTL": earlier}
            for name, thread_id in turns.items():
                for side in number % 2, 1 - number % 2:
                    times[name][side].append(time_turn(side, thread_id))
    print(f"\ngraph.invoke with three no-op nodes, {threads:,} times of each kind on each side")
    for name, sides in times.items():
        without, with_ours = (median(side) * 1000 for side in sides)
        cost = f"{with_ours / without - 1:+.1%}"
        print(f"  {name:<12}{without:6.2f} ms without our triggers, {with_ours:.2f} with: {cost}")
