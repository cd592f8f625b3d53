"""The application barely notices us: no failed write, no deadlock and no long wait."""

import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver, ShallowPostgresSaver
from langgraph.types import Command, interrupt

from devkit.processes import wait_until
from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import chain, say, thread

HOUR = {"default_ttl": 60}
KEYS = [f"key{number}" for number in range(8)]


@pytest.mark.parametrize(("isolation", "may_fail"), [("read committed", 0), ("repeatable read", 4)])
def test_two_workers_resume_the_same_interrupt(app, retention, isolation, may_fail):
    """At the stricter level LangGraph's own inserts can conflict, which is no fault of ours."""

    def approve(state):
        answer = interrupt("question")
        return {key: [answer] for key in KEYS}

    def resume(graph, config):
        together.wait()
        try:
            graph.invoke(Command(resume="yes"), config)
        except psycopg.Error as error:
            if isolation == "read committed" or "langgraph_ttl" in (error.diag.context or ""):
                failures.append(error)

    # So short that nearly every write has to change the ledger.
    retention.apply({"default_ttl": 0.0005})
    builder = chain(approve, state=TypedDict("Wide", dict.fromkeys(KEYS, list), total=False))
    workers, together, failures = [], threading.Barrier(2), []
    for _ in range(2):
        connection = app.connect()
        connection.execute(f"SET default_transaction_isolation = '{isolation}'")
        workers.append(builder.compile(PostgresSaver(connection)))
    with ThreadPoolExecutor() as pool:
        for number in range(400):
            config = thread(str(number))
            app.compile(builder).invoke({}, config)
            list(pool.map(resume, workers, [config] * 2))
    assert len(failures) <= may_fail, failures[0]


@pytest.mark.parametrize("known", [False, True])
def test_transactions_that_write_two_threads_in_opposite_orders_both_commit(app, retention, known):
    def write(thread_ids):
        connection = app.connect(autocommit=False)
        for thread_id in thread_ids:
            chain(say("hello")).compile(PostgresSaver(connection)).invoke(
                {"log": []}, thread(thread_id)
            )
            together.wait(30)
        connection.commit()

    retention.apply(HOUR, for_threads={"clock": "LastActivity"})
    if known:
        app.turn("a", "b")
        retention.wait(50)
    together = threading.Barrier(2)
    with ThreadPoolExecutor() as pool:
        list(pool.map(write, ["ab", "ba"]))
    retention.wait(59)
    assert retention.sweep().deleted == 0
    retention.wait(2)
    assert retention.sweep().deleted == 2


def test_stricter_transaction_survives_a_sweeps_look_but_not_its_deletion(app, retention):
    retention.apply(HOUR, for_threads={"clock": "LastActivity"})
    app.turn("looked at", "deleted")
    retention.wait(50)
    app.turn("looked at")
    retention.wait(11)
    writer = app.connect(autocommit=False)
    writer.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
    writer.execute("SELECT FROM checkpoints")
    assert retention.sweep().deleted == 1
    graph = chain(say("hello")).compile(PostgresSaver(writer))
    graph.invoke({"log": []}, thread("looked at"))
    with pytest.raises(
        (psycopg.errors.SerializationFailure, psycopg.errors.InFailedSqlTransaction)
    ):
        graph.invoke({"log": []}, thread("deleted"), durability="sync")


def test_thread_in_use_does_not_wait_for_the_slow_deletion_of_another(app, retention):
    retention.apply(HOUR, for_threads={"clock": "LastActivity"})
    app.turn("in use", "huge")
    retention.wait(50)
    app.turn("in use")
    retention.wait(11)
    app.sql(
        "CREATE TABLE gate AS SELECT false AS open; CREATE FUNCTION slowly() RETURNS trigger "
        "LANGUAGE plpgsql AS 'BEGIN WHILE NOT (TABLE gate) LOOP PERFORM pg_sleep(0.01); END LOOP; "
        "RETURN OLD; END';"
        "CREATE TRIGGER slowly BEFORE DELETE ON checkpoints EXECUTE FUNCTION slowly()"
    )
    app.saver.conn.execute("SET statement_timeout = '10s'")
    with ThreadPoolExecutor() as pool:
        sweeping = pool.submit(retention.sweep)
        try:
            sleeping = (
                "SELECT FROM pg_stat_activity WHERE usename = user AND wait_event = 'PgSleep'"
            )
            wait_until(lambda: app.connection.execute(sleeping).rowcount, "the deletion")
            assert app.turn("in use")["log"] == ["hi", "hello"] * 3
        finally:
            app.sql("UPDATE gate SET open = true")
        assert sweeping.result().deleted == 1


def test_applications_lock_timeout_does_not_let_a_write_past_a_deletion(app, retention):
    retention.apply(HOUR)
    app.turn("t")
    sweep = app.connect(autocommit=False)
    sweep.execute(f"SELECT FROM {retention.name('ledger')} FOR UPDATE")
    app.saver.conn.execute("SET lock_timeout = 1")
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(app.turn, "t")
        time.sleep(0.5)
        waited = not writing.done()
        sweep.rollback()
        assert waited and writing.result()


def test_tables_altered_for_the_shallow_saver_take_writes_and_the_sweep_names_uninstall(
    app, retention
):
    retention.apply(HOUR)
    app.turn("erased")
    retention.erase("erased")
    app.sql(
        "ALTER TABLE checkpoints DROP checkpoint_id, DROP parent_checkpoint_id, "
        "ADD PRIMARY KEY (thread_id, checkpoint_ns);"
        "ALTER TABLE checkpoint_blobs DROP version, "
        "ADD PRIMARY KEY (thread_id, checkpoint_ns, channel)"
    )
    with warnings.catch_warnings(action="ignore"):
        graph = chain(say("hello")).compile(ShallowPostgresSaver(app.connect()))
    for thread_id in "new", "new", "erased":
        assert graph.invoke({"log": []}, thread(thread_id))["log"]
    with pytest.raises(ProblemError, match=r"shallow saver.*lgpersist uninstall"):
        retention.sweep()
    assert retention.uninstall() == ["public"]


@pytest.mark.parametrize(
    "change",
    [
        "ALTER SCHEMA public RENAME TO renamed",
        "ALTER SCHEMA langgraph_ttl RENAME TO renamed",
        "DROP TABLE {ledger} CASCADE",
        "DELETE FROM {policy}",
    ],
)
def test_writes_go_on_whatever_becomes_of_our_objects(app, retention, change):
    store = app.store()
    retention.apply(HOUR, HOUR, for_store={"enforceDefault": True})
    app.turn("t")
    app.sql(change.format(ledger=retention.name("ledger"), policy=retention.name("policy")))
    for connection in app.saver.conn, store.conn:
        connection.execute("SET search_path = public, renamed")
    assert app.turn("new", "t")["log"] == ["hi", "hello"] * 2
    store.put(("user",), "k", {})


def delete_trigger(app, body, table="checkpoints"):
    app.sql(
        "CREATE TABLE audit (thread_id text);"
        f"CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} END $$;"
        f"CREATE TRIGGER their_audit BEFORE DELETE ON {table} FOR EACH ROW EXECUTE FUNCTION note()"
    )


@pytest.mark.parametrize("how", ["delete", "keep_latest", "erase"])
def test_applications_delete_trigger_finds_its_tables_as_under_delete_thread(app, retention, how):
    retention.apply(HOUR | {"strategy": how.replace("erase", "delete")})
    delete_trigger(app, "INSERT INTO audit VALUES (OLD.thread_id); RETURN OLD;")
    app.turn("t")
    retention.wait(61)
    assert retention.erase("t") if how == "erase" else not retention.sweep().failed
    assert app.value("SELECT count(*) FROM audit") == 3 - app.checkpoints("t") > 0


@pytest.mark.parametrize(
    ("table", "objection", "named"),
    [
        ("checkpoints", "RAISE 'on hold';", "their_audit"),
        ("checkpoint_writes", "RAISE insufficient_privilege;", "their_audit"),
        ("checkpoint_blobs", "PERFORM FROM no_such_table;", "their_audit"),
        ("checkpoints", "RETURN NULL;", "a trigger or rule"),
    ],
)
def test_applications_delete_trigger_that_objects_keeps_only_that_thread(
    app, retention, table, objection, named
):
    retention.apply(HOUR)
    delete_trigger(app, f"IF OLD.thread_id = 'held' THEN {objection} END IF; RETURN OLD;", table)
    app.turn("a", "held", "z")
    retention.wait(61)
    rows = app.rows("held")
    report = retention.sweep()
    assert (report.deleted, report.failed, app.rows()) == (2, 1, rows)
    assert "'held'" in report.warnings[0].message and named in report.warnings[0].message
