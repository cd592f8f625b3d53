"""`langgraph_ttl.erase_thread`, as the application calls it."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver

from tests.retention.graphs import ask, chain, say, thread
from tests.retention.harness import App, Retention
from tests.retention.threads.late_runs import meanwhile, refused

HOUR = {"default_ttl": 60}
ERASE = "SELECT langgraph_ttl.erase_thread(%s)"


@pytest.fixture(params=["a policy", "no policy"])
def installed(request, app, retention):
    """With no policy, an earlier erasure has left the triggers, which record nothing."""
    if request.param == "a policy":
        retention.apply(HOUR)
    else:
        retention.erase("earlier")


def wait_for_a_lock(app, work):
    while not app.value("SELECT count(*) FROM pg_locks WHERE NOT granted"):
        assert not work.done()


def test_it_commits_and_rolls_back_with_its_caller(app, retention, installed):
    app.compile(chain(ask)).invoke({"log": ["private"]}, thread("t"))
    app.turn("other")
    before = app.rows()
    with app.connection.transaction(force_rollback=True):
        assert (app.value(ERASE, "t"), app.threads()) == (True, {"other"})
    assert app.rows() == before
    assert [app.value(ERASE, each) for each in ("t", "t", "unknown")] == [True, False, False]
    assert app.threads() == {"other"}
    assert app.turn("t") == {"log": ["hi", "hello"]}


def test_it_stops_a_running_graph(app, installed):
    app.turn("t", profile={"name": "private"})
    graph = app.compile(chain(meanwhile(app, lambda: app.sql(ERASE, "t"))))
    with refused():
        graph.invoke({"log": []}, thread("t"), durability="sync")
    assert (app.state("t"), app.holds("private")) == ({}, False)


def test_write_waits_for_the_callers_commit_and_is_refused(app, installed):
    app.turn("t")
    caller = app.connect(autocommit=False)
    caller.execute(ERASE, ["t"])
    with ThreadPoolExecutor() as pool:
        run = pool.submit(app.turn, "t")
        wait_for_a_lock(app, run)
        caller.commit()
        with refused():
            run.result()
    assert app.state("t") == {}


def test_it_waits_for_a_write_and_takes_that_too(app, installed):
    app.turn("t")
    writer = app.connect(autocommit=False)
    chain(say("late")).compile(PostgresSaver(writer)).invoke({"log": []}, thread("t"))
    with ThreadPoolExecutor() as pool:
        erasing = pool.submit(app.connect().execute, ERASE, ["t"])
        wait_for_a_lock(app, erasing)
        writer.commit()
        erasing.result()
    assert app.threads() == set()


@pytest.mark.parametrize("level", ["REPEATABLE READ", "SERIALIZABLE"])
def test_snapshot_that_could_miss_a_checkpoint_is_refused(app, retention, level):
    retention.apply(HOUR)
    app.turn("t")
    app.sql(f"SET default_transaction_isolation = '{level}'")
    with pytest.raises(psycopg.errors.InvalidTransactionState, match="READ COMMITTED"):
        app.sql(ERASE, "t")
    assert app.threads() == {"t"}


def test_it_finds_the_schema_and_names_what_is_missing(app):
    app.sql('CREATE SCHEMA "Other One"')
    with App(app.uri, "Other One") as other:
        other.setup().turn("a", "b")
        Retention(app.uri, "Other One").apply(HOUR)
        app.turn("a", "b")
        assert other.value(ERASE, "a")
        assert app.value("SELECT langgraph_ttl.erase_thread('b', schema => 'Other One')")
        assert (other.threads(), app.threads()) == (set(), {"a", "b"})
        with pytest.raises(psycopg.errors.InvalidParameterValue, match="thread_id is NULL"):
            other.sql(ERASE, None)
    with pytest.raises(psycopg.errors.UndefinedObject, match="apply one first"):
        app.sql(ERASE, "a")


def test_caller_erases_only_what_it_may_delete(app, retention, new_role):
    role, uri = new_role()
    retention.apply(HOUR)
    app.turn("mine", "theirs", "read only")
    app.sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
    with App(uri) as tenant:
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="GRANT DELETE"):
            tenant.sql(ERASE, "mine")
        app.sql(f"GRANT DELETE ON checkpoints TO {role}")
        app.sql("ALTER TABLE checkpoints ENABLE ROW LEVEL SECURITY")
        app.sql("CREATE POLICY own ON checkpoints USING (thread_id = 'mine')")
        app.sql("CREATE POLICY shared ON checkpoints FOR SELECT USING (thread_id = 'read only')")
        for thread_id in "theirs", "read only", "unknown":
            for statement in (
                ERASE,
                f"INSERT INTO {retention.name('erase_requests')} VALUES (%s, 99)",
            ):
                with pytest.raises(psycopg.errors.InsufficientPrivilege, match="row-level"):
                    tenant.sql(statement, thread_id)
        assert tenant.value(ERASE, "mine")
    assert app.threads() == {"theirs", "read only"}
