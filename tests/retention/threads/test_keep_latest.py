"""`keep_latest` leaves what LangGraph's own `prune` leaves, and the thread carries on."""

import psycopg
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langgraph.types import Command

from tests.retention.graphs import State, ask, call, chain, delta_state, say, thread
from tests.retention.harness import DAY, Oracle
from tests.retention.threads.generated import build, edit, graphs, steps, take_turn

KEEP_LATEST = {"strategy": "keep_latest", "default_ttl": 60}


@pytest.fixture
def prune(app, retention):
    retention.apply(KEEP_LATEST)

    def prune():
        retention.wait(61)
        report = retention.sweep()
        assert (report.deleted, report.failed, report.backlog) == (0, 0, 0)
        return report.pruned

    return prune


def test_value_set_at_the_first_step_survives_a_prune_at_the_fiftieth(app, prune):
    app.turn("t", profile={"plan": "gold"})
    state = app.turn(*["t"] * 17)
    assert prune() == 1
    assert app.checkpoints("t") == 1
    assert app.state("t") == state
    assert state["profile"] == {"plan": "gold"}


def test_it_counts_from_the_last_write_and_the_next_write_arms_it_again(app, retention, prune):
    app.turn("t")
    retention.wait(50)
    app.turn("t")
    retention.wait(50)
    assert retention.sweep().pruned == 0
    assert [prune(), prune()] == [1, 0]
    app.turn("t")
    assert retention.sweep().pruned == 0
    assert prune() == 1


def test_it_covers_an_earlier_thread_from_its_next_write(app, retention):
    app.turn("idle", "written")
    retention.apply(KEEP_LATEST)
    app.turn("written")
    retention.wait(61)
    assert retention.sweep().pruned == 1
    assert (app.checkpoints("idle"), app.checkpoints("written")) == (3, 1)


@pytest.mark.parametrize("turns", range(1, 6))
def test_delta_channel_reads_the_same_before_at_and_after_a_snapshot(app, prune, turns):
    graph = app.compile(chain(say("hello"), state=delta_state(6)))
    for number in range(turns):
        state = graph.invoke({"log": [number]}, thread("t"))
    assert prune() == 1
    assert app.checkpoints("t") <= 6
    assert graph.get_state(thread("t")).values == state
    assert graph.invoke({"log": ["next"]}, thread("t"))["log"] == [*state["log"], "next", "hello"]


def test_interrupt_inside_a_subgraph_resumes_there(app, prune):
    visits = []
    graph = app.compile(chain(call(chain(lambda state: visits.append(1), ask).compile())))
    graph.invoke({"log": []}, thread("t"))
    assert prune() == 1
    assert graph.invoke(Command(resume="yes"), thread("t"))["log"] == ["answer: yes"]
    assert visits == [1]


def test_writes_that_wait_for_their_checkpoint_survive_but_not_for_ever(app, retention, prune):
    def write_ahead():
        config = thread("t", checkpoint_ns="", checkpoint_id="f-not-saved-yet")
        app.saver.put_writes(config, [("log", ["ahead"])], "task")

    app.turn("t")
    write_ahead()
    assert prune() == 1
    assert len(app.rows("t")["checkpoint_writes"]) == 1
    retention.wait(7 * DAY)
    retention.sweep()
    assert app.rows("t")["checkpoint_writes"] == []
    assert app.state("t") == {"log": ["hi", "hello"]}


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
@pytest.mark.parametrize("state", [State, delta_state(2), delta_state(50)], ids=range(3))
def test_run_from_a_removed_checkpoint_fails_and_the_state_stays(
    app, retention, prune, durability, state
):
    graph = app.compile(chain(call(chain(say("inner")).compile()), state=state))
    graph.invoke({"log": ["one"]}, thread("t"))
    removed = graph.get_state(thread("t")).config
    latest = graph.invoke({"log": ["two"]}, thread("t"))
    prune()
    assert app.saver.get_tuple(removed) is None or state is not State
    if app.saver.get_tuple(removed):
        removed = thread("t", checkpoint_id="0-removed")
    before = {table: len(rows) for table, rows in app.rows().items()}
    with pytest.raises(psycopg.IntegrityError, match='thread "t" expired'):
        graph.invoke({"log": ["three"]}, removed, durability=durability)
    assert graph.get_state(thread("t")).values == latest
    prune()
    retention.wait(7 * DAY)
    retention.sweep()
    assert graph.get_state(thread("t")).values == latest
    assert app.checkpoints("t") == before["checkpoints"]


def test_generated_graphs_leave_the_same_rows_and_next_turn_as_langgraphs_prune(app, retention):
    retention.apply(KEEP_LATEST)
    oracle = Oracle(app)

    def prune_both():
        retention.wait(61)
        expected = oracle.prune()
        assert retention.sweep().failed == 0
        assert app.rows() == expected

    @settings(max_examples=80, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(graphs, st.lists(steps, max_size=5))
    def check(shape, history):
        app.saver.delete_thread("t")
        graph, config = build(app.saver, **shape), thread("t")
        take_turn(graph, config)
        for step, durability in history:
            if step == "turn":
                take_turn(graph, config, durability)
            elif step == "update":
                edit(graph, config)
            elif step == "fork":
                past = list(graph.get_state_history(config))
                graph.invoke({"log": ["fork"]}, past[len(past) // 2].config, durability=durability)
            else:
                prune_both()
                take_turn(graph, config, durability)
        state = graph.get_state(config).values
        prune_both()
        assert graph.get_state(config).values == state
        assert take_turn(graph, config) == take_turn(build(oracle.saver, **shape), config)

    check()
