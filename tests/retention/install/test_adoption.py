"""Tables that come and go, tables that are not LangGraph's, and odd data."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.checkpoint.postgres import PostgresSaver, ShallowPostgresSaver

from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import thread
from tests.retention.harness import DAY, App

HOUR = {"default_ttl": 60}
INCLUDE = {"includeExisting": True}
DROP = "DROP TABLE checkpoints, checkpoint_blobs, checkpoint_writes, checkpoint_migrations"


def test_tables_made_after_the_policy_are_picked_up_with_threads_dated_by_ts(new_app, retention):
    assert retention.apply(HOUR).thread_tables == "Absent"
    assert retention.sweep().stopped == "NoTables"
    new_app.setup().turn("restored", "old")
    new_app.sql(
        'UPDATE checkpoints SET checkpoint = checkpoint || \'{"ts": "2020-01-01T00:00:00Z"}\' '
        "WHERE thread_id = 'restored'"
    )
    retention.wait(61)
    new_app.turn("young")
    assert retention.sweep().deleted == 1
    assert new_app.threads() == {"restored", "young"}
    retention.wait(61)
    assert (retention.sweep().deleted, new_app.threads()) == (1, {"restored"})


def test_recreated_tables_are_picked_up_and_their_threads_get_new_clocks(app, retention):
    app.turn("was exempt")
    retention.apply({})
    retention.apply(HOUR)
    app.turn("was due", "had its own")
    retention.set_ttl("had its own", 1)
    retention.wait(61)
    app.sql(DROP)
    app.setup().turn("was exempt", "was due", "had its own")
    retention.wait(59)
    assert retention.sweep().deleted == 0
    retention.wait(2)
    assert retention.sweep().deleted == 3


def test_writes_made_while_a_trigger_was_off_are_found_and_overrides_stay(app, retention):
    retention.apply(HOUR, for_threads={"clock": "LastActivity"})
    app.turn("written", "never", "idle")
    retention.set_ttl("never", None)
    retention.wait(50)
    for table in "checkpoints", "checkpoint_blobs", "checkpoint_writes":
        app.sql(f"ALTER TABLE {table} DISABLE TRIGGER USER")
    app.turn("written")
    retention.wait(20)
    retention.sweep()
    assert app.threads() == {"written", "never"}
    retention.wait(DAY)
    retention.sweep()
    assert app.threads() == {"never"}


def test_install_that_is_cut_short_is_finished_by_the_next_sweep(app, retention):
    def crash(doing, done, share):
        raise KeyboardInterrupt

    app.turn("t")
    app.clone("t", 399)
    retention.wait(120)
    with pytest.raises(KeyboardInterrupt):
        retention.apply(HOUR, for_threads=INCLUDE, progress=crash)
    assert 0 < retention.ledger_size() < 400
    assert retention.sweep().deleted == 400


def test_existing_threads_are_included_while_the_application_writes(app, retention):
    app.turn("t")
    app.clone("t", 1500)
    retention.wait(120)
    written = set()
    with ThreadPoolExecutor() as pool:
        applying = pool.submit(
            retention.apply, HOUR, for_threads=INCLUDE | {"clock": "LastActivity"}
        )
        while not applying.done():
            written.add(thread_id := f"copy-{len(written) * 7 % 1500 + 1}")
            app.turn(thread_id)
        applying.result()
    retention.wait(30)
    retention.sweep()
    assert app.threads() == written


@pytest.mark.parametrize("strategy", ["delete", "keep_latest"])
def test_rows_with_no_checkpoint_are_counted_and_go_after_a_ttl(app, retention, strategy):
    app.turn("orphan")
    app.sql("DELETE FROM checkpoints")
    assert retention.report().threads.without_checkpoint == 1
    retention.apply(HOUR | {"strategy": strategy}, for_threads=INCLUDE)
    retention.wait(59)
    assert retention.sweep().deleted == 0
    retention.wait(2)
    assert (retention.sweep().deleted, app.threads()) == (1, set())


def test_replicas_that_run_setup_during_the_install_all_finish(database_uri, new_app, retention):
    def start_replica():
        with App(database_uri) as replica:
            # Replicas of LangGraph race each other, with or without us; one goes at a time.
            while not replica.value("SELECT pg_try_advisory_lock(1)"):
                pass
            replica.setup().store(vectors=True)
            return replica.turn("t")

    with ThreadPoolExecutor(4) as pool:
        replicas = [pool.submit(start_replica) for _ in range(4)]
        while not all(replica.done() for replica in replicas):
            retention.apply(HOUR, HOUR, for_store={"enforceDefault": True})
        assert all(replica.result() for replica in replicas)
    assert new_app.value("SELECT count(*) FROM pg_index WHERE NOT indisvalid") == 0


def test_install_behind_a_long_transaction_does_not_hold_up_other_writes(app, retention):
    idle = app.connect(autocommit=False)
    PostgresSaver(idle).delete_thread("none")
    app.saver.conn.execute("SET lock_timeout = '5s'")
    with ThreadPoolExecutor() as pool:
        applying = pool.submit(retention.apply, HOUR)
        try:
            while not app.value("SELECT count(*) FROM pg_locks WHERE NOT granted"):
                assert not applying.done()
            assert app.turn("t")
        finally:
            idle.commit()
        assert applying.result().existing_threads == 1


def agent_server_tables(app):
    app.sql(
        "CREATE TABLE checkpoints (thread_id uuid, checkpoint_id uuid, run_id uuid, "
        "checkpoint_ns text, PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id))"
    )


def shallow_tables(app):
    with warnings.catch_warnings(action="ignore"):
        ShallowPostgresSaver(app.connect()).setup()


@pytest.mark.parametrize(
    ("create", "named"),
    [
        (agent_server_tables, "Agent Server"),
        (shallow_tables, "shallow saver"),
        (lambda app: app.sql("CREATE TABLE checkpoints (id int)"), "lacks the column"),
        (lambda app: app.sql("CREATE TABLE store (city text)"), "public.store"),
    ],
)
def test_unknown_layout_is_refused_by_name_and_untouched(new_app, retention, create, named):
    create(new_app)
    with pytest.raises(ProblemError, match=named):
        retention.apply(HOUR, HOUR)
    assert new_app.value("SELECT to_regnamespace('langgraph_ttl')") is None


@pytest.mark.parametrize("ts", ['"yesterday"', '"2026-13-01T00:00:00Z"', "null", "5", "{}"])
def test_thread_with_an_unreadable_time_is_reported_and_kept(app, retention, ts):
    app.turn("odd", "sound")
    retention.wait(120)
    app.sql(
        "UPDATE checkpoints SET checkpoint = jsonb_set(checkpoint, '{ts}', %s) "
        "WHERE thread_id = 'odd'",
        ts,
    )
    retention.apply(HOUR, for_threads=INCLUDE)
    report = retention.sweep()
    assert (report.deleted, app.threads()) == (1, {"odd"})
    assert "'odd'" in report.warnings[0].message


@pytest.mark.parametrize("damage", ['{"channel_versions": 5}', '{"v": "four"}', '{"v": 5}'])
def test_malformed_thread_is_reported_and_kept_while_the_others_are_pruned(app, retention, damage):
    retention.apply(HOUR | {"strategy": "keep_latest"})
    app.turn("a", "odd", "z")
    app.sql("UPDATE checkpoints SET checkpoint = checkpoint || %s WHERE thread_id = 'odd'", damage)
    retention.wait(61)
    rows = app.rows("odd")
    report = retention.sweep()
    assert (report.pruned, report.failed, report.backlog) == (2, 1, 1)
    assert "'odd'" in report.warnings[0].message
    assert app.rows("odd") == rows


def test_thread_that_a_foreign_key_holds_stays_whole_until_it_is_let_go(app, retention):
    retention.apply(HOUR | {"sweep_limit": 1})
    app.turn("pinned", "free")
    app.sql(
        "CREATE TABLE pin AS SELECT thread_id t, checkpoint_ns n, checkpoint_id c FROM checkpoints "
        "WHERE thread_id = 'pinned'; ALTER TABLE pin ADD FOREIGN KEY (t, n, c) "
        "REFERENCES checkpoints DEFERRABLE INITIALLY DEFERRED"
    )
    retention.wait(61)
    rows = app.rows("pinned")
    report = retention.sweep()
    assert (report.deleted, report.failed, app.rows()) == (1, 1, rows)
    app.sql("DROP TABLE pin")
    assert retention.sweep().deleted == 1


def test_any_text_works_as_a_thread_id(app, retention):
    ids = ["", " ", "NULL", "a'b\"c\\", "{x,y}", "línea\n☃", "%s $1", "x" * 1000]
    for thread_id in ids[1:]:
        app.turn(thread_id)
    app.saver.put_writes(thread("", checkpoint_ns="", checkpoint_id="1"), [("log", 1)], "task")
    retention.apply(HOUR, for_threads=INCLUDE)
    retention.wait(61)
    assert (retention.sweep().deleted, app.threads()) == (len(ids), set())
