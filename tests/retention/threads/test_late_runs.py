"""A late approval runs no node, and nothing of a removed thread reaches a later run."""

import pytest
from langgraph.func import entrypoint, task
from langgraph.types import Command, interrupt

from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import State, ask, call, chain, delta_state, say, thread
from tests.retention.harness import DAY
from tests.retention.threads.late_runs import expire, meanwhile, modes, refused

HOUR = {"default_ttl": 60}


def approval_graph(app, ran, shape):
    def draft(state):
        ran.append("draft")

    def pay(state):
        ran.append("pay")

    if shape == "functional":

        @entrypoint(checkpointer=app.saver)
        def workflow(state):
            task(draft)(state).result()
            answer = interrupt("question")
            task(pay)(state).result()
            return {"log": [*state["log"], f"answer: {answer}"]}

        return workflow
    asking = call(chain(ask).compile()) if shape == "subgraph" else ask
    return app.compile(
        chain(draft, asking, pay, state=delta_state(50) if shape == "delta" else State)
    )


@modes
@pytest.mark.parametrize("shape", ["plain", "delta", "subgraph", "functional"])
def test_late_approval_is_refused_and_runs_no_node_and_a_fresh_run_asks_again(
    app, retention, durability, shape
):
    ran = []
    graph = approval_graph(app, ran, shape)
    retention.apply(HOUR)
    config = thread("t", user="private") | {"metadata": {"title": "private"}}
    graph.invoke({"log": ["private"]}, config, durability=durability)
    expire(retention)()
    assert (app.holds("private"), retention.report().threads.stored) == (False, 0)
    retention.wait(7 * DAY - 1)
    retention.sweep()
    with refused():
        graph.invoke(Command(resume="yes"), thread("t"), durability=durability)
    assert ran == ["draft"]

    assert graph.invoke({"log": ["new"]}, thread("t"), durability=durability)["__interrupt__"]
    retention.wait(59)
    assert retention.sweep().deleted == 0
    result = graph.invoke(Command(resume="no"), thread("t"), durability=durability)
    assert (result["log"], ran) == (["new", "answer: no"], ["draft", "draft", "pay"])
    retention.wait(6)
    assert (retention.sweep().deleted, app.threads()) == (1, set())


def test_approval_by_interrupt_id_runs_no_node_either(app, retention):
    ran = []
    graph = approval_graph(app, ran, "plain")
    retention.apply(HOUR)
    [waiting] = graph.invoke({"log": []}, thread("t"))["__interrupt__"]
    expire(retention)()
    graph.invoke(Command(resume={waiting.id: "yes"}), thread("t"))
    assert graph.invoke({"log": []}, thread("t"))["__interrupt__"]
    assert ran == ["draft", "draft"]


def test_only_expiry_at_an_interrupt_leaves_a_placeholder(app, retention):
    retention.apply(HOUR)
    graph = app.compile(chain(ask))
    for thread_id in "waiting", "answered", "erased", "erased later":
        graph.invoke({"log": []}, thread(thread_id))
    graph.invoke(Command(resume="yes"), thread("answered"))
    assert retention.erase("erased") == ["erased"]
    retention.wait(1)
    retention.sweep()
    retention.wait(60)
    assert retention.sweep().deleted == 3
    assert retention.erase("erased later") == []
    assert app.threads() == {"waiting"}


def test_placeholder_outlasts_the_leftovers_of_a_late_run(app, retention):
    retention.apply(HOUR)
    graph = app.compile(
        chain(lambda state: ask(state) and meanwhile(app, expire(retention))(state))
    )
    graph.invoke({"log": []}, thread("t"))
    with refused():
        graph.invoke(Command(resume="yes"), thread("t"), durability="sync")
    retention.wait(6)
    retention.sweep()
    assert [len(rows) for rows in app.rows().values()] == [1, 0, 0]
    with refused():
        graph.invoke(Command(resume="yes"), thread("t"))


@modes
@pytest.mark.parametrize("turns_before", [1, 3])
@pytest.mark.parametrize("same_node", [False, True])
def test_erased_text_does_not_reach_a_later_run_through_a_subgraphs_memory(
    app, retention, durability, turns_before, same_node
):
    remembering = chain(say("inner")).compile(checkpointer=True)
    erasing = []

    def slow(state):
        if erasing:
            meanwhile(app, lambda: retention.erase(erasing.pop()))(state)
        return {"log": [f"about {state['log']}"]}

    def recall(state):
        if same_node:
            slow(state)
        return {"log": remembering.invoke({"log": state["log"]})["log"]}

    retention.apply(HOUR)
    graph = app.compile(chain(recall) if same_node else chain(slow, recall))
    for _ in range(turns_before):
        graph.invoke({"log": ["private"]}, thread("t"), durability=durability)
    erasing.append("t")
    with refused():
        graph.invoke({"log": ["private"]}, thread("t"), durability=durability)
    fresh = [graph.invoke({"log": ["hi"]}, thread(i), durability=durability) for i in ("t", "new")]
    assert fresh[0] == fresh[1]
    retention.sweep()
    assert not app.holds("private")
    assert graph.invoke({"log": []}, thread("t")) == graph.invoke({"log": []}, thread("new"))


@pytest.mark.parametrize("command", ["erase", "sweep", "apply"])
def test_erasure_with_no_policy_records_no_other_thread_and_forgets_the_id(app, retention, command):
    app.turn("t", "earlier")
    with refused():
        graph = app.compile(chain(meanwhile(app, lambda: retention.erase("t"))))
        graph.invoke({"log": []}, thread("t"), durability="sync")
    app.turn("earlier", "later")
    assert retention.ledger_size() == 1
    retention.wait(7 * DAY + 1)
    if command == "erase":
        retention.erase("later")
    elif command == "apply":
        retention.apply(store=HOUR)
    else:
        with pytest.raises(ProblemError, match="has no policy"):
            retention.sweep()
    assert ("t",) not in app.sql(f"SELECT thread_id FROM {retention.name('ledger')}")
    assert "t" not in app.threads()
    assert app.state("earlier")["log"] == ["hi", "hello"] * 2
