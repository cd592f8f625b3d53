"""The rows decide: restores, replication, and whatever else the triggers do not see."""

import random
import time

import pytest

from devkit.postgres import Postgres
from devkit.processes import wait_until
from langgraph_persistence.retention.install.layout import THREAD_TABLES
from tests.retention.graphs import ask, call, chain, delta_state, say, thread
from tests.retention.harness import DAY, App, Retention

HOUR = {"default_ttl": 60}
INCLUDE, LAST_ACTIVITY = {"includeExisting": True}, {"clock": "LastActivity"}
TABLES = ", ".join(THREAD_TABLES)
ORDERS = {
    "children first": lambda rows: {table: each[::-1] for table, each in rows.items()},
    "checkpoints last": lambda rows: dict(reversed(rows.items())),
    "shuffled": lambda rows: {
        table: random.Random(1).sample(each, len(each)) for table, each in rows.items()
    },
}
orders = pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)


@pytest.fixture
def unseen(postgres, admin):
    """The application on a connection that fires no trigger, as replication's does."""
    with App(postgres.uri(admin.info.dbname)) as app:
        for connection in app.connection, app.saver.conn:
            connection.execute("SET session_replication_role = replica")
        yield app


def converse(app, thread_id):
    """With a DeltaChannel, both kinds of subgraph, and an interrupt that waits."""
    inner, remembering = (chain(say("inner")).compile(checkpointer=own) for own in (None, True))
    graph = app.compile(chain(call(inner), call(remembering), ask, state=delta_state(4)))
    for _ in range(3):
        graph.invoke({"log": ["hi"]}, thread(thread_id))
    return lambda: graph.get_state(thread(thread_id))


@pytest.mark.parametrize("settings", [{}, INCLUDE])
@pytest.mark.parametrize("sweep_at_once", [False, True])
def test_threads_restored_after_a_wrong_ttl_get_a_new_full_one(
    app, retention, postgres, settings, sweep_at_once
):
    dump = postgres.directory / f"{app.connection.info.dbname}.dump"
    retention.apply({"default_ttl": 43}, for_threads=settings)
    app.turn("in use", "never", "untouched")
    retention.wait(44)
    postgres.run("pg_dump", "-Fc", "-t", "checkpoint*", "-f", dump, "-d", app.uri)
    assert retention.sweep().deleted == 3
    retention.apply({"default_ttl": 600}, for_threads=settings)
    retention.wait(DAY)
    postgres.run("pg_restore", "--clean", "--exit-on-error", "-d", app.uri, dump)
    if sweep_at_once:
        assert retention.sweep().deleted == 0
    retention.set_ttl("never", None)
    assert app.turn("never", "in use")["log"] == ["hi", "hello"] * 2
    for minutes in 6, 590:
        retention.wait(minutes)
        assert retention.report().threads.due == retention.sweep().deleted == 0
    retention.wait(11)
    assert retention.report().threads.due == retention.sweep().deleted == 2
    assert app.threads() == {"never"}


def test_rows_that_arrive_by_logical_replication_keep_a_thread_and_are_found():
    with (
        Postgres(settings={"wal_level": "logical", "fsync": "off"}) as server,
        App(server.create_database()) as source,
        App(server.create_database()) as replica,
    ):
        source_uri, replica_uri = (
            server.uri(db.connection.info.dbname) for db in (source, replica)
        )
        for db in source, replica:
            db.setup()
        source.turn("active")
        source.sql(f"CREATE PUBLICATION threads FOR TABLE {TABLES}")
        with App(source_uri) as publisher, App(replica_uri) as subscriber:
            publisher.sql("SELECT pg_create_logical_replication_slot('threads', 'pgoutput')")
            subscriber.sql(
                f"CREATE SUBSCRIPTION threads CONNECTION '{source_uri}' PUBLICATION threads "
                "WITH (create_slot = false)"
            )

        def turn(thread_id):
            source.turn(thread_id)
            wait_until(lambda: replica.rows(thread_id) == source.rows(thread_id), "replication")

        turn("active")
        retention = Retention(replica.uri)
        retention.apply({"default_ttl": 2 / 60}, for_threads=INCLUDE | LAST_ACTIVITY)
        turn("new")
        deleted, end = 0, time.monotonic() + 3
        while time.monotonic() < end or not deleted:
            turn("active")
            deleted += retention.sweep().deleted
            assert time.monotonic() < end + 30
        assert (deleted, replica.rows()) == (1, source.rows("active"))


@pytest.mark.parametrize("strategy", ["delete", "keep_latest"])
def test_unseen_checkpoint_counts_as_written_now_between_two_scans(
    app, retention, unseen, strategy
):
    """The ledger is large and has just been scanned, so only the check before removal can tell."""
    retention.apply(HOUR | {"strategy": strategy}, for_threads=LAST_ACTIVITY)
    app.turn("t")
    app.clone("t", 2500)
    retention.wait(1)
    retention.apply(HOUR | {"strategy": strategy}, for_threads=LAST_ACTIVITY)
    retention.wait(30)
    unseen.turn("copy-7")
    retention.wait(31)
    app.sql(f"UPDATE {retention.name('policy')} SET scanned_at = now()")
    rows = app.rows("copy-7")
    assert retention.report().threads.due == 2500
    report = retention.sweep()
    assert (report.deleted + report.pruned, report.failed, app.rows("copy-7")) == (2500, 0, rows)


def test_sweeps_find_every_unseen_thread_within_a_day_a_slice_at_a_time(app, retention, unseen):
    retention.apply({"default_ttl": 30 * DAY})
    app.turn("t")
    app.clone("t", 5999)
    unseen.sql(
        "INSERT INTO checkpoints SELECT (jsonb_populate_record(c, "
        "jsonb_build_object('thread_id', thread_id || ' unseen'))).* FROM checkpoints c "
        "WHERE thread_id LIKE '%0'"
    )
    sizes = []
    for _ in range(24):
        retention.wait(60)
        retention.sweep()
        sizes.append(retention.ledger_size())
    assert 6000 < sizes[0] < 6300
    assert sizes[-1] == 6599


def test_apply_finds_every_thread_that_the_ledger_lacks_or_has_wrong(app, retention, unseen):
    retention.apply(HOUR)
    app.turn("reused", "gone")
    retention.set_ttl("reused", 1)
    retention.wait(30)
    for thread_id in "reused", "gone":
        app.saver.delete_thread(thread_id)
    unseen.turn("reused", "new")
    retention.apply(HOUR)
    ledger = app.sql(f"SELECT thread_id, state, override_set_at FROM {retention.name('ledger')}")
    assert set(ledger) == {
        ("reused", "live", None),
        ("new", "live", None),
        ("gone", "missing", None),
    }


@pytest.mark.parametrize("durability", ["sync", "exit"])
@pytest.mark.parametrize("then_seen", [False, True])
def test_id_that_is_used_again_unseen_gets_a_new_clock(
    app, retention, unseen, durability, then_seen
):
    retention.apply(HOUR)
    app.turn("t")
    retention.wait(50)
    app.saver.delete_thread("t")
    unseen.compile().invoke({"log": []}, thread("t"), durability=durability)
    if then_seen:
        app.turn("t")
    retention.wait(59)
    assert retention.sweep().deleted == 0
    retention.wait(6)
    assert retention.sweep().deleted == 1


@orders
@pytest.mark.parametrize("strategy", ["delete", "keep_latest"])
def test_swept_or_pruned_thread_is_copied_back_whole_in_any_order(app, retention, order, strategy):
    retention.apply(HOUR | {"strategy": strategy})
    state = converse(app, "t")
    retention.wait(61)
    before, rows = state(), app.export()
    report = retention.sweep()
    assert report.deleted + report.pruned == 1
    if strategy == "keep_latest":
        app.saver.delete_thread("t")
    app.load(order(rows))
    for minutes in 0, 59:
        retention.wait(minutes)
        report = retention.sweep()
        assert report.deleted + report.pruned == 0
    assert all(len(app.export()[table]) >= len(each) for table, each in rows.items())
    assert (state().values, state().interrupts) == (before.values, before.interrupts)
    retention.wait(2)
    report = retention.sweep()
    assert report.deleted + report.pruned == 1


@orders
@pytest.mark.parametrize("sweep_between", [False, True])
def test_threads_that_the_application_copies_back_keep_their_clocks_and_overrides(
    app, retention, order, sweep_between
):
    retention.apply(HOUR)
    for thread_id in "plain", "never", "own":
        converse(app, thread_id)
    retention.set_ttl("never", None)
    retention.set_ttl("own", 600)
    retention.wait(30)
    deadlines, rows = retention.deadlines(), app.export()
    app.sql(f"TRUNCATE {TABLES}")
    for table, lines in order(rows).items():
        if sweep_between:
            assert retention.sweep().deleted == 0
        app.load({table: lines})
    assert retention.deadlines() == deadlines
    retention.wait(31)
    assert (retention.sweep().deleted, app.checkpoints("plain")) == (1, 1)


def test_restore_that_is_slow_to_reach_the_checkpoints_loses_nothing(app, retention):
    retention.apply({"default_ttl": DAY})
    app.turn("t", profile={"plan": "gold"})
    retention.wait(DAY + 1)
    rows, before = app.export(), app.rows()
    retention.sweep()
    for table in "checkpoint_blobs", "checkpoint_writes", "checkpoints":
        app.load({table: rows[table]})
        retention.wait(20)
        assert retention.sweep().deleted == 0
    assert app.rows()["checkpoint_blobs"] == before["checkpoint_blobs"]
    assert app.state("t")["profile"] == {"plan": "gold"}


def test_applications_own_prune_ends_no_override_and_restarts_no_clock(app, retention):
    retention.apply(HOUR)
    app.turn("plain", "plain", "never", "never")
    retention.set_ttl("never", None)
    app.turn("never")
    retention.wait(30)
    deadlines = retention.deadlines()
    app.saver.prune(["plain", "never"])
    app.turn("plain", "never")
    retention.sweep()
    assert retention.deadlines() == deadlines


def test_pruned_thread_whose_history_comes_back_unseen_is_pruned_again(app, retention, unseen):
    retention.apply(HOUR | {"strategy": "keep_latest"})
    app.turn("t", "t")
    retention.wait(61)
    rows = app.export()
    assert retention.sweep().pruned == 1
    unseen.saver.delete_thread("t")
    unseen.load(rows)
    assert retention.sweep().pruned == 0
    retention.wait(61)
    assert (retention.sweep().pruned, app.checkpoints("t")) == (1, 1)


@pytest.mark.parametrize("id_is_reused", [False, True])
def test_trimming_hides_no_unseen_write_and_no_new_use_of_an_id(
    app, retention, unseen, id_is_reused
):
    settings = {"history": {"keepLast": 1, "keepMinutes": 0}}
    retention.apply(HOUR, for_threads=settings if id_is_reused else settings | LAST_ACTIVITY)
    app.turn("t")
    retention.sweep()
    app.turn("t")
    retention.wait(30)
    if id_is_reused:
        unseen.saver.delete_thread("t")
    unseen.turn("t")
    # With a large ledger, no scan would come first.
    app.sql(f"UPDATE {retention.name('policy')} SET scanned_at = now()")
    app.sql(
        f"INSERT INTO {retention.name('ledger')} (thread_id, state, written_at, check_at) "
        "SELECT n, 'deleted', now(), 'infinity' FROM generate_series(1, 2100) AS n; ANALYZE"
    )
    assert retention.sweep().trimmed == 1
    retention.wait(35)
    assert retention.sweep().deleted == 0
    retention.wait(62)
    assert retention.sweep().deleted == 1


@pytest.mark.parametrize(
    ("old", "new", "stays_for"),
    [
        ({"default_ttl": 600}, HOUR, 600),
        (HOUR, {"default_ttl": 600}, 600),
        (HOUR, HOUR | {"strategy": "keep_latest"}, None),
    ],
)
def test_thread_that_may_be_old_or_new_gets_the_gentler_settings(
    app, unseen, retention, old, new, stays_for
):
    retention.apply(old)
    app.turn("t")
    retention.wait(10)
    retention.apply(new)
    unseen.saver.delete_thread("t")
    unseen.compile().invoke({"log": ["hi"]}, thread("t"), durability="exit")
    retention.apply({"default_ttl": 30})
    retention.wait(599)
    assert retention.sweep().deleted == 0
    retention.wait(2)
    assert retention.sweep().deleted == (1 if stays_for else 0)
