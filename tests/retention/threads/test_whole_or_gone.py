"""A thread that we delete is whole or gone, whatever a run does meanwhile."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.types import Command

from devkit.processes import wait_until
from langgraph_persistence.retention.connection import session
from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import ask, call, chain, delta_state, fan_out, say, thread
from tests.retention.harness import DAY
from tests.retention.threads.late_runs import expire, meanwhile, modes, refused

GOLD = {"plan": "gold"}

SHAPES = {
    "plain": lambda slow: chain(slow, say("after")),
    "before a subgraph": lambda slow: chain(
        lambda state: slow(state) and call(chain(say("inner")).compile())(state)
    ),
    "inside a subgraph": lambda slow: chain(call(chain(slow, say("inner")).compile())),
    "parallel branches": fan_out,
}


@modes
def test_langgraphs_own_prune_silently_loses_state_under_a_running_graph(app, durability):
    app.turn("t", profile=GOLD)
    delete = meanwhile(app, lambda: PostgresSaver(app.connect()).prune(["t"], strategy="delete"))
    app.compile(chain(delete)).invoke({"log": []}, thread("t"), durability=durability)
    assert app.state("t")["log"]
    assert "profile" not in app.state("t")


@modes
@pytest.mark.parametrize("shape", SHAPES)
def test_run_that_outlives_its_thread_fails_and_its_leavings_are_swept(
    app, retention, durability, shape
):
    retention.apply({"default_ttl": 60})
    app.turn("t", profile=GOLD)
    graph = app.compile(SHAPES[shape](meanwhile(app, expire(retention))))
    with refused():
        graph.invoke({"log": []}, thread("t"), durability=durability)
    assert app.state("t") == {}
    retention.wait(61)
    retention.sweep()
    assert app.threads() == set()


@modes
def test_resumed_interrupt_that_outlives_its_thread_fails(app, retention, durability):
    retention.apply({"default_ttl": 60})
    graph = app.compile(chain(ask, meanwhile(app, expire(retention))))
    graph.invoke({"profile": GOLD}, thread("t"), durability=durability)
    with refused():
        graph.invoke(Command(resume="yes"), thread("t"), durability=durability)
    assert not any(app.state("t").values())


@modes
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("state", [{}, {"state": delta_state(5)}], ids=["plain", "delta"])
def test_fresh_runs_on_a_deleted_id_work(app, retention, durability, shape, state):
    retention.apply({"default_ttl": 60})
    app.turn("t")
    expire(retention)()
    graph = app.compile(chain(call(SHAPES[shape](say("first")).compile()), **state))
    for _ in range(2):
        ran = [graph.invoke({"log": []}, thread(i), durability=durability) for i in ("t", "new")]
        assert ran[0] == ran[1]


def test_late_run_cannot_write_into_the_thread_that_took_its_id(app, retention):
    def reuse():
        expire(retention)()
        app.turn("t")

    retention.apply({"default_ttl": 60})
    app.turn("t", profile=GOLD)
    with refused():
        app.compile(chain(meanwhile(app, reuse))).invoke({"log": []}, thread("t"))
    assert app.state("t") == {"log": ["hi", "hello"]}


def test_fresh_run_after_a_refused_one_gets_its_full_ttl(app, retention):
    retention.apply({"default_ttl": 60})
    app.turn("t")
    graph = app.compile(SHAPES["before a subgraph"](meanwhile(app, expire(retention))))
    with refused():
        graph.invoke({"log": []}, thread("t"), durability="sync")
    retention.wait(40)
    app.turn("t")
    retention.wait(59)
    assert retention.sweep().deleted == 0


def test_leavings_of_a_refused_run_go_under_keep_latest_and_the_id_works_again(app, retention):
    retention.apply({"default_ttl": 60, "strategy": "keep_latest"})
    app.turn("t")
    graph = app.compile(SHAPES["before a subgraph"](meanwhile(app, lambda: retention.erase("t"))))
    with refused():
        graph.invoke({"log": []}, thread("t"), durability="sync")
    assert app.checkpoints("t") > 0
    retention.wait(61)
    retention.sweep()
    assert app.threads() == set()
    assert app.turn("t")


def test_writes_of_a_refused_run_go_from_the_thread_that_took_its_id(app, retention):
    retention.apply({})
    app.turn("t")
    with refused():
        graph = app.compile(chain(meanwhile(app, lambda: retention.erase("t"))))
        graph.invoke({"log": []}, thread("t"), durability="sync")
    app.turn("t", "untouched")
    retention.wait(7 * DAY + 1)
    retention.sweep()
    reused, untouched = ([len(rows) for rows in app.rows(i).values()] for i in ("t", "untouched"))
    assert reused == untouched


@pytest.mark.parametrize("durability", ["async", "exit"])
def test_first_run_fails_if_its_writes_are_erased_ahead_of_its_first_checkpoint(
    app, retention, durability
):
    class SlowSaver(PostgresSaver):
        def put(self, config, *args):
            wait_until(app.threads, "the first writes")
            retention.erase("t")
            return super().put(config, *args)

    retention.apply({"default_ttl": 60})
    graph = chain(say("a"), state=delta_state(100)).compile(SlowSaver(app.connect()))
    with refused():
        graph.invoke({"log": ["hi"]}, thread("t"), durability=durability)
    assert app.turn("t") == {"log": ["hi", "hello"]}


def test_first_run_with_only_subgraph_checkpoints_is_not_pruned(app, retention):
    def sweep_later():
        assert app.checkpoints("t") > 0
        retention.wait(61)
        assert retention.sweep().pruned == 0

    retention.apply({"default_ttl": 60, "strategy": "keep_latest"})
    subgraph = chain(say("inner")).compile(checkpointer=True)
    graph = app.compile(chain(call(subgraph), meanwhile(app, sweep_later)))
    graph.invoke({"log": []}, thread("t"), durability="exit")
    retention.wait(61)
    assert retention.sweep().pruned == 1


def test_applications_own_bulk_delete_is_neither_stalled_nor_a_deadlock_victim(app, retention):
    retention.apply({"default_ttl": 60})
    app.turn("first")
    app.clone("first", 20)
    app.turn("last")
    retention.wait(61)
    bulk = app.connect(autocommit=False)
    bulk.execute("DELETE FROM checkpoints WHERE thread_id LIKE 'copy%'")
    with ThreadPoolExecutor() as pool:
        sweeping = pool.submit(retention.sweep)
        while not (sweeping.done() or app.value("SELECT count(*) FROM pg_locks WHERE NOT granted")):
            pass
        bulk.execute("DELETE FROM checkpoints WHERE thread_id = 'first'")
        report = sweeping.result()
    bulk.rollback()
    assert (report.failed, report.stopped) == (0, "Done")
    assert "last" not in app.threads()
    assert report.backlog == len(app.threads()) >= 20


def test_guard_holds_for_seven_days_and_no_other_thread_is_guarded(app, retention):
    def continue_from_nothing(thread_id):
        app.compile().invoke({"log": []}, thread(thread_id, checkpoint_id="gone"))

    retention.apply({"default_ttl": 60})
    app.turn("t")
    expire(retention)()
    retention.wait(7 * DAY - 1)
    retention.sweep()
    with refused():
        continue_from_nothing("t")
    continue_from_nothing("other")
    retention.wait(2)
    continue_from_nothing("t")
    assert app.checkpoints("t") == app.checkpoints("other") > 0


def test_thread_with_an_uncommitted_write_waits(app, retention):
    retention.apply({"default_ttl": 60})
    app.turn("t", profile=GOLD)
    retention.wait(61)
    writer = app.connect(autocommit=False)
    chain(say("late")).compile(PostgresSaver(writer)).invoke({"log": []}, thread("t"))
    assert retention.sweep().deleted == 0
    writer.commit()
    assert retention.sweep().deleted == 0
    assert app.state("t") == {"log": ["hi", "hello", "late"], "profile": GOLD}


def test_uncommitted_write_that_changes_no_ledger_row_holds_off_sweeps_and_erasure(
    app, retention, monkeypatch
):
    retention.apply({"default_ttl": 60})
    app.turn("t")
    app.sql(f"UPDATE {retention.name('ledger')} SET written_at = now() + '5 s'")
    writer = app.connect(autocommit=False)
    config = thread("t", checkpoint_ns="", checkpoint_id="next")
    PostgresSaver(writer).put_writes(config, [("log", ["late"])], str(uuid.uuid4()))
    changed = "SELECT count(*) FROM pg_locks WHERE relation = %s::regclass AND mode ~ 'Exclusive'"
    assert app.value(changed, retention.name("ledger")) == 0
    retention.wait(61)
    assert retention.sweep().deleted == 0
    monkeypatch.setattr(session, "PATIENCE_SECONDS", 0.2)
    with pytest.raises(ProblemError, match="a long transaction"):
        retention.erase("t")
    writer.commit()
    assert (retention.sweep().deleted, app.threads()) == (1, set())


def test_import_of_many_threads_in_one_transaction_needs_no_lock_for_each(app, retention):
    app.turn("t")
    retention.apply({"default_ttl": 60})
    with app.connection.transaction():
        app.sql(
            "INSERT INTO checkpoints (thread_id, checkpoint_id, checkpoint) "
            "SELECT n / 2, n, '{}' FROM generate_series(0, 19999) AS n"
        )
        assert app.value("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()") < 100
    assert retention.ledger_size() == 10_001


def test_write_that_arrives_while_its_thread_is_being_deleted_is_refused(app, retention):
    retention.apply({"default_ttl": 60})
    app.turn("t", profile=GOLD)
    retention.wait(61)
    app.sql("""
        CREATE FUNCTION wait_for_a_writer() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            FOR attempt IN 1..3000 LOOP
                EXIT WHEN EXISTS (
                    SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))
                );
                PERFORM pg_sleep(0.01);
            END LOOP;
            RETURN NULL;
        END $$;
        CREATE TRIGGER pause BEFORE DELETE ON checkpoints EXECUTE FUNCTION wait_for_a_writer()
    """)
    pausing = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND usename = user"
    with ThreadPoolExecutor() as pool:
        sweep = pool.submit(retention.sweep)
        wait_until(lambda: app.sql(pausing), "the sweep to have claimed the thread", 60)
        with refused():
            app.turn("t")
        assert sweep.result().deleted == 1
    assert app.state("t") == {}


@modes
def test_erasure_stops_a_running_graph_with_no_policy_installed(app, retention, durability):
    def erase():
        assert retention.erase("t", "unknown") == ["t"]

    app.turn("t", "other", profile=GOLD)
    with refused():
        graph = app.compile(chain(meanwhile(app, erase)))
        graph.invoke({"log": []}, thread("t"), durability=durability)
    assert app.state("t") == {}
    retention.apply({})
    retention.wait(5.1)
    retention.sweep()
    assert app.threads() == {"other"}
