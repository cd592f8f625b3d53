"""Graphs of many shapes, and things that users do with them, for property-based tests."""

from hypothesis import strategies as st
from langgraph.func import entrypoint, task
from langgraph.types import Command, interrupt

from tests.retention.graphs import State, ask, call, chain, delta_state, fan_out, say


def remembering(state):
    """A subgraph with its own memory, which tells how much it remembers."""
    count = chain(lambda state: {"log": [f"knows {len(state['log'])}"]}, state=state)
    return call(count.compile(checkpointer=True))


NODES = {
    "say": lambda: say("word"),
    "profile": lambda: lambda state: {"profile": {"seen": len(state["log"])}},
    "flag": lambda: lambda state: {"flag": True},
    "nothing": lambda: lambda state: None,
    "ask": lambda: ask,
    "subgraph": lambda: call(chain(say("inner")).compile()),
    "asking subgraph": lambda: call(chain(say("inner"), ask).compile()),
    "nested subgraph": lambda: call(chain(call(chain(ask).compile())).compile()),
    "remembering subgraph": lambda: remembering(State),
    "remembering subgraph with a DeltaChannel": lambda: remembering(delta_state(3)),
}
PLAIN = ["say", "profile", "flag", "nothing", "ask"]
graphs = st.fixed_dictionaries(
    {
        "nodes": st.lists(st.sampled_from(PLAIN), min_size=1, max_size=3)
        | st.lists(st.sampled_from(list(NODES)), min_size=1, max_size=3),
        "branches": st.sampled_from([0, 0, 2]),
        "snapshot_frequency": st.sampled_from([None, None, None, 2, 5]),
        "functional": st.sampled_from([False] * 5 + [True]),
    }
)
steps = st.tuples(
    st.sampled_from(["turn", "turn", "update", "fork", "sweep"]),
    st.sampled_from(["sync", "async", "exit"]),
)


def build(saver, nodes, branches, snapshot_frequency, functional):
    if functional:
        return workflow(saver, asks="ask" in nodes, tasks=1 + branches)
    state = delta_state(snapshot_frequency) if snapshot_frequency else State
    actions = [NODES[name]() for name in nodes]
    builder = fan_out(actions[0], branches, state) if branches else chain(*actions, state=state)
    return builder.compile(checkpointer=saver)


def workflow(saver, asks, tasks):
    @task
    def work(number):
        return f"task {number}"

    @entrypoint(checkpointer=saver)
    def run(given, *, previous=None):
        done = [future.result() for future in map(work, range(tasks))]
        answers = [interrupt("question")] if asks else []
        return {"log": [*(previous or {}).get("log", []), *given["log"], *done, *answers]}

    return run


def edit(graph, config):
    if "node0" in graph.nodes:
        graph.update_state(config, {"log": ["edit"]}, as_node="node0")


def take_turn(graph, config, durability="sync"):
    waiting = graph.get_state(config).interrupts
    given = Command(resume="yes") if waiting else {"log": ["user"]}
    return values(graph.invoke(given, config, durability=durability))


def values(result):
    return {key: value for key, value in (result or {}).items() if key != "__interrupt__"}
