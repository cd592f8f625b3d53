"""`history` keeps the last checkpoints of a thread, also while it is in use."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver

from langgraph_persistence.spec.policy import History
from langgraph_persistence.spec.reports import Reason
from tests.retention.graphs import State, ask, call, chain, delta_state, fan_out, say, thread
from tests.retention.harness import DAY, policy
from tests.retention.threads.generated import remembering


def last(count, minutes=0, **more):
    return {"history": {"keepLast": count, "keepMinutes": minutes}, **more}


def test_thread_in_use_is_cut_to_its_newest_checkpoints_and_carries_on(app, retention):
    retention.apply(for_threads=last(4))
    app.turn("t", profile={"plan": "gold"})
    state = app.turn(*["t"] * 5)
    app.turn("short")
    report = retention.sweep()
    assert (report.trimmed, report.deleted, report.pruned, report.backlog) == (1, 0, 0, 0)
    assert (app.checkpoints("t"), app.checkpoints("short")) == (4, 3)
    assert app.state("t") == state
    assert retention.sweep().trimmed == 0
    assert app.turn("t")["profile"] == {"plan": "gold"}
    assert (retention.sweep().trimmed, app.checkpoints("t")) == (1, 4)


def test_checkpoints_stay_for_an_hour_by_default_and_then_go_with_no_further_write(app, retention):
    retention.apply(for_threads={"history": {"keepLast": 1}})
    app.turn("t")
    retention.wait(30)
    app.turn("t")
    for minutes, left in (29, 6), (2, 3), (28, 3), (2, 1):
        retention.wait(minutes)
        retention.sweep()
        assert app.checkpoints("t") == left


def test_earlier_thread_is_covered_from_its_next_write_or_by_include_existing(app, retention):
    app.turn("idle", "written")
    retention.apply(for_threads=last(1))
    assert retention.sweep().trimmed == 0
    app.turn("written")
    assert retention.sweep().trimmed == 1
    assert (app.checkpoints("idle"), app.checkpoints("written")) == (3, 1)
    retention.apply(for_threads=last(1, includeExisting=True))
    assert (retention.sweep().trimmed, app.checkpoints("idle")) == (1, 1)


def test_edit_that_keeps_more_acts_at_once_and_one_that_keeps_less_at_the_next_write(
    app, retention
):
    retention.apply(for_threads=last(2))
    app.turn("t", "t", "t")
    retention.apply(for_threads=last(5))
    retention.sweep()
    retention.apply(for_threads=last(1))
    retention.sweep()
    assert app.checkpoints("t") == 5
    app.turn("t")
    retention.sweep()
    assert app.checkpoints("t") == 1


def test_taking_history_out_of_the_policy_stops_it(app, retention):
    retention.apply({"default_ttl": 60}, for_threads=last(1))
    app.turn("t")
    retention.apply({"default_ttl": 60})
    assert (retention.sweep().trimmed, app.checkpoints("t")) == (0, 3)


@pytest.mark.parametrize("clock", ["Created", "LastActivity"])
def test_trimming_is_no_activity_and_moves_no_deadline(app, retention, clock):
    retention.apply({"default_ttl": 60}, for_threads=last(1, 20, clock=clock, includeExisting=True))
    app.turn("t", "t")
    retention.wait(30)
    assert retention.sweep().trimmed == 1
    retention.wait(29)
    assert retention.sweep().deleted == 0
    retention.wait(2)
    assert retention.sweep().deleted == 1
    assert app.threads() == set()


def test_keep_latest_prunes_a_trimmed_thread_once_it_is_idle(app, retention):
    retention.apply({"default_ttl": 60, "strategy": "keep_latest"}, for_threads=last(4))
    state = app.turn("t", "t")
    assert retention.sweep().trimmed == 1
    retention.wait(61)
    assert (retention.sweep().pruned, app.checkpoints("t"), app.state("t")) == (1, 1, state)


def test_thread_that_is_set_to_never_is_left_whole_until_that_is_taken_back(app, retention):
    retention.apply(for_threads=last(1))
    app.turn("t")
    retention.set_ttl("t", None)
    app.turn("t")
    assert (retention.sweep().trimmed, app.checkpoints("t")) == (0, 6)
    retention.set_ttl("t", "default")
    assert (retention.sweep().trimmed, app.checkpoints("t")) == (1, 1)


@pytest.mark.parametrize("brake", [{"suspend": True}, {"dryRun": True}])
def test_suspend_and_dry_run_hold_it(app, retention, brake):
    retention.apply(for_threads=last(1), **brake)
    app.turn("t")
    assert (retention.sweep().trimmed, app.checkpoints("t")) == (0, 3)
    retention.apply(for_threads=last(1))
    assert retention.sweep().trimmed == 1


@pytest.mark.parametrize("durability", ["sync", "async", "exit"])
def test_run_from_a_trimmed_checkpoint_fails_and_the_state_stays(app, retention, durability):
    retention.apply(for_threads=last(2))
    graph = app.compile()
    app.turn("t")
    removed = graph.get_state(thread("t")).config
    latest = app.turn("t")
    retention.sweep()
    with pytest.raises(psycopg.IntegrityError, match='thread "t" expired'):
        graph.invoke({"log": ["late"]}, removed, durability=durability)
    assert app.state("t") == latest
    assert app.turn("t")["log"] == [*latest["log"], "hi", "hello"]


def test_thread_that_is_written_for_ever_levels_off(app, retention):
    retention.apply(for_threads=last(5))
    graph = app.compile(chain(call(chain(say("inner")).compile()), remembering(State)))
    sizes = []
    for _ in range(8):
        graph.invoke({"log": ["hi"]}, thread("t"))
        retention.sweep()
        sizes.append({table: len(rows) for table, rows in app.rows().items()})
    assert sizes[3:] == sizes[-1:] * 5


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("checkpoint || '{\"v\": 5}'", "format 5"),
        ("checkpoint - 'channel_versions'", "no channel_versions"),
        ('checkpoint || \'{"v": "text"}\'', "text"),
        ('checkpoint || \'{"ts": "soon"}\'', "no readable time"),
    ],
)
def test_thread_that_cannot_be_read_is_kept_whole_and_reported(app, retention, damage, cause):
    retention.apply(for_threads=last(1, 10))
    app.turn("odd", "fine")
    retention.wait(11)
    app.sql(f"UPDATE checkpoints SET checkpoint = {damage} WHERE thread_id = 'odd'")
    before = app.rows("odd")
    report = retention.sweep()
    assert (report.trimmed, report.failed, app.rows("odd")) == (1, 1, before)
    [problem] = report.warnings
    assert problem.reason == Reason.THREADS_KEPT
    assert "'odd'" in problem.message
    assert cause in problem.message
    assert retention.report(history=History(keepLast=1)).threads.stored == 2


def test_snapshot_that_new_input_takes_after_an_unfinished_run_ends_the_ancestors(app, retention):
    retention.apply(for_threads=last(1))
    state = delta_state(1000)
    half_done = chain(say("done"), state=state).add_node(ask).add_edge("__start__", "ask")
    app.compile(half_done).invoke({"log": ["one"]}, thread("t"))
    graph = app.compile(chain(say("reply"), state=state))
    values = graph.invoke({"log": ["two"]}, thread("t"))
    assert retention.sweep().trimmed == 1
    history = list(graph.get_state_history(thread("t")))
    assert [each.metadata["source"] for each in history] == ["loop", "loop", "input"]
    assert history[0].values == values


def test_thread_is_kept_whole_if_a_trigger_spares_one_of_its_old_checkpoints(app, retention):
    retention.apply(for_threads=last(1))
    app.turn("held", "fine")
    app.sql(
        "CREATE FUNCTION spare() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
        "CREATE TRIGGER spare BEFORE DELETE ON checkpoints FOR EACH ROW "
        "WHEN (OLD.thread_id = 'held' AND OLD.metadata -> 'step' = '0') EXECUTE FUNCTION spare()"
    )
    before = app.rows("held")
    report = retention.sweep()
    assert (report.trimmed, report.failed, app.rows("held")) == (1, 1, before)
    assert "a trigger or rule" in report.warnings[0].message


def test_quick_plan_for_a_plain_thread_is_the_full_plan(app, retention):
    retention.apply(for_threads=last(1))
    graph = app.compile()
    for _ in range(3):
        app.turn("t")
        retention.wait(30)
    for past in list(graph.get_state_history(thread("t")))[1::4]:
        graph.invoke(None, past.config)
    sets = ("to_keep", "kept_ids", "to_remove", "to_relink", "relinked_ids")
    columns = ", ".join(f"ARRAY(SELECT unnest({name}) ORDER BY 1)" for name in sets)
    select = f"SELECT {columns}, last_id, coalesce(removed_ids, '{{}}') FROM"
    quick = f"{retention.name('plain_trim_plan')}('t', %s, %s::interval, %s) WHERE is_plain"
    full = f"{retention.name('trim_plan')}('{{t}}', ARRAY[%s::int], ARRAY[%s::interval], %s)"
    for settings in (1, "0", True), *itertools.product([1, 4, 9, 99], ["0", "45 min"], [False]):
        [plan] = app.sql(f"{select} {quick}", *settings)
        assert [plan] == app.sql(f"{select} {full}", *settings)


def test_rows_that_no_trigger_saw_are_trimmed_too(app, admin, retention):
    retention.apply(for_threads=last(1))
    app.turn("t")
    retention.sweep()
    admin.execute("ALTER TABLE checkpoints DISABLE TRIGGER USER")
    admin.execute("ALTER TABLE checkpoint_writes DISABLE TRIGGER USER")
    state = app.turn("t")
    admin.execute("ALTER TABLE checkpoints ENABLE TRIGGER USER")
    admin.execute("ALTER TABLE checkpoint_writes ENABLE TRIGGER USER")
    retention.wait(DAY)
    retention.sweep()
    assert (app.checkpoints("t"), app.state("t")) == (1, state)


def test_runs_on_the_latest_state_never_fail_or_lose_a_value_under_constant_sweeps(app, retention):
    retention.apply(for_threads=last(1))
    builders = {
        "plain": chain(say("a"), say("b")),
        "delta": chain(say("a"), say("b"), state=delta_state(4)),
        "branches": fan_out(say("a"), state=delta_state(7)),
        "subgraphs": chain(call(chain(say("a"), say("b")).compile()), remembering(delta_state(3))),
    }
    done, turns = threading.Event(), 12

    def converse(name, durability):
        saver = PostgresSaver(app.connect())
        graph, config = builders[name].compile(checkpointer=saver), thread(f"{name} {durability}")
        graph.invoke({"log": [], "profile": {"plan": "gold"}}, config, durability=durability)
        for number in range(turns):
            graph.invoke({"log": [number]}, config, durability=durability)
        return graph.get_state(config).values

    def sweep_without_pause():
        reports = [retention.sweep() for _ in iter(done.is_set, True)]
        assert not any(report.failed for report in reports)
        return sum(report.trimmed for report in reports)

    cases = list(itertools.product(builders, ["sync", "async", "exit"]))
    with ThreadPoolExecutor(4) as pool:
        sweeps = pool.submit(sweep_without_pause)
        try:
            trimmed = list(pool.map(converse, *zip(*cases, strict=True)))
        finally:
            done.set()
    assert sweeps.result() >= len(cases)
    for name, durability in cases:
        app.saver.delete_thread(f"{name} {durability}")
    assert trimmed == list(itertools.starmap(converse, cases))


@pytest.mark.parametrize("keep_last", [1, 10])
def test_report_says_to_within_a_tenth_what_trimming_would_free(app, retention, keep_last):
    def size():
        app.sql("VACUUM FULL")
        return retention.report().threads.stored_bytes

    graph = app.compile()
    for name, turns in {"short": 2, "medium": 8, "long": 30}.items():
        for _ in range(turns):
            graph.invoke({"log": [app.value("SELECT md5(random()::text)") * 9]}, thread(name))
        app.clone(name, 900 // turns, name)
    before = size()
    threads = retention.report(history=History(keepLast=keep_last)).threads
    assert app.value("SELECT to_regnamespace('langgraph_ttl')") is None
    settings = last(keep_last, includeExisting=True)
    assert retention.report(policy(for_threads=settings)).threads.trim_bytes == threads.trim_bytes
    retention.apply(for_threads=settings)
    retention.sweep()
    assert threads.trim_bytes == pytest.approx(before - size(), rel=0.1)
    assert (threads.history_bytes == threads.trim_bytes) == (keep_last == 1)
