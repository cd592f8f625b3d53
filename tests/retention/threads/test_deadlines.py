"""When a thread is due."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.retention.graphs import ask, call, chain, say, thread
from tests.retention.harness import DAY, policy

LAST_ACTIVITY = {"clock": "LastActivity"}
INCLUDE = {"includeExisting": True}


def test_thread_goes_when_the_databases_own_clock_passes_its_ttl(app, retention):
    retention.apply({"default_ttl": 0.005})
    app.turn("old")
    time.sleep(0.5)
    assert retention.sweep().deleted == 1
    assert app.threads() == set()


def test_only_expired_threads_go(app, retention):
    retention.apply({"default_ttl": 60})
    app.turn("old")
    retention.wait(30)
    app.turn("young")
    kept = app.rows("young")
    assert retention.sweep().deleted == 0
    retention.wait(31)
    report = retention.sweep()
    assert (report.deleted, report.backlog, report.stopped) == (1, 0, "Done")
    assert app.threads() == {"young"}
    assert app.rows("young")["checkpoint_blobs"] == kept["checkpoint_blobs"]


def test_all_of_a_thread_goes_at_once_with_late_rows_pending_writes_and_subgraphs(app, retention):
    retention.apply({"default_ttl": 60})
    graph = app.compile(chain(call(chain(say("inner"), ask).compile())))
    app.turn("t")
    retention.wait(50)
    graph.invoke({"log": []}, thread("t"))
    assert app.value("SELECT count(DISTINCT checkpoint_ns) FROM checkpoint_writes") == 2
    retention.wait(11)
    assert retention.sweep().deleted == 1
    # It waited at an interrupt, so an empty checkpoint stands in for it for a week.
    assert [len(rows) for rows in app.rows().values()] == [1, 0, 0]
    assert not any(app.state("t").values())
    retention.wait(7 * DAY)
    assert (retention.sweep().deleted, app.threads()) == (0, set())


@pytest.mark.parametrize(("settings", "left"), [({}, set()), (LAST_ACTIVITY, {"t"})])
def test_activity_extends_a_thread_only_on_the_last_activity_clock(app, retention, settings, left):
    retention.apply({"default_ttl": 60}, for_threads=settings)
    app.turn("t")
    retention.wait(50)
    app.turn("t")
    retention.wait(20)
    retention.sweep()
    assert app.threads() == left
    retention.wait(41)
    retention.sweep()
    assert app.threads() == set()


def test_due_thread_waits_for_five_quiet_minutes(app, retention):
    retention.apply({"default_ttl": 60})
    app.turn("t")
    retention.wait(61)
    app.turn("t")
    retention.wait(4.5)
    assert retention.sweep().deleted == 0
    retention.wait(0.6)
    assert retention.sweep().deleted == 1


def test_thread_from_before_the_policy_survives_new_turns(app, retention):
    app.turn("earlier", "idle")
    assert retention.apply({"default_ttl": 60}).existing_threads == 2
    app.turn("earlier", "later")
    retention.wait(100 * DAY)
    report = retention.sweep()
    assert (report.deleted, report.existing_threads) == (1, 2)
    assert app.threads() == {"earlier", "idle"}


def test_thread_from_before_the_policy_is_exempt_though_its_clock_ran_ahead(app, retention):
    app.turn("earlier")
    retention.wait(-60)
    retention.apply({"default_ttl": 1})
    retention.wait(DAY)
    assert retention.sweep().deleted == 0


def test_thread_begun_while_there_was_no_default_ttl_is_exempt(app, retention):
    retention.apply({})
    app.turn("t")
    retention.apply({"default_ttl": 1})
    retention.wait(DAY)
    assert retention.sweep().deleted == 0


def test_correcting_a_wrong_ttl_rescues_the_threads_begun_meanwhile(app, retention):
    retention.apply({"default_ttl": 43200})
    app.turn("before")
    retention.apply({"default_ttl": 43})
    app.turn("meanwhile")
    retention.wait(60)
    retention.apply({"default_ttl": 43200})
    assert retention.sweep().deleted == 0
    retention.wait(43200)
    assert retention.sweep().deleted == 2


def test_shorter_ttl_does_not_hasten_an_earlier_thread(app, retention):
    retention.apply({"default_ttl": 600})
    app.turn("earlier")
    retention.apply({"default_ttl": 10})
    app.turn("later")
    retention.wait(599)
    retention.sweep()
    assert app.threads() == {"earlier"}


@pytest.mark.parametrize("between", [{"default_ttl": 6000}, {}, None])
def test_rescued_thread_is_due_again_when_its_own_ttl_returns(app, retention, between):
    retention.apply({"default_ttl": 10})
    app.turn("t")
    retention.apply(between)
    retention.wait(20)
    assert retention.sweep().deleted == 0
    retention.apply({"default_ttl": 10})
    assert retention.sweep().deleted == 1


def test_thread_must_be_due_on_both_clocks_after_the_clock_changes(app, retention):
    retention.apply({"default_ttl": 60}, for_threads=LAST_ACTIVITY)
    app.turn("t")
    retention.apply({"default_ttl": 60})
    retention.wait(50)
    app.turn("t")
    retention.wait(50)
    assert retention.sweep().deleted == 0


@pytest.mark.parametrize("order", [("delete", "keep_latest"), ("keep_latest", "delete")])
def test_thread_is_only_pruned_if_either_policy_says_keep_latest(app, retention, order):
    retention.apply({"default_ttl": 10, "strategy": order[0]})
    state = app.turn("t")
    retention.apply({"default_ttl": 10, "strategy": order[1]})
    retention.wait(11)
    assert retention.sweep().pruned == 1
    retention.wait(100 * DAY)
    retention.sweep()
    assert app.state("t") == state


def test_include_existing_drains_a_full_database_by_checkpoint_time(app, retention):
    app.turn("old")
    app.clone("old", 700)
    retention.wait(120)
    app.turn("young")
    assert retention.apply({"default_ttl": 60}).existing_threads == 702
    assert retention.sweep().deleted == 0
    assert retention.apply({"default_ttl": 60}, for_threads=INCLUDE).existing_threads == 0
    assert retention.sweep().deleted == 701
    assert app.threads() == {"young"}


def test_include_existing_counts_from_the_last_checkpoint_on_the_activity_clock(app, retention):
    app.turn("idle", "busy")
    retention.wait(120)
    app.turn("busy")
    retention.wait(30)
    retention.apply({"default_ttl": 60}, for_threads=INCLUDE | LAST_ACTIVITY)
    retention.sweep()
    assert app.threads() == {"busy"}


def test_include_existing_hastens_threads_of_a_longer_policy_until_switched_off(app, retention):
    retention.apply({"default_ttl": 6000})
    app.turn("t")
    retention.wait(120)
    retention.apply({"default_ttl": 60}, for_threads=INCLUDE)
    assert retention.sweep(dry_run=True).backlog == 1
    retention.apply({"default_ttl": 60})
    assert retention.sweep().deleted == 0


def test_imported_thread_gets_a_new_clock_unless_existing_threads_are_included(app, retention):
    app.turn("source")
    retention.wait(DAY)
    retention.apply({"default_ttl": 60})
    app.clone("source", 1)
    retention.wait(10)
    assert retention.sweep().deleted == 0
    retention.apply({"default_ttl": 60}, for_threads=INCLUDE)
    assert retention.sweep().deleted == 2


@pytest.mark.parametrize("deletion", ["sweep", "delete_thread", "truncate"])
def test_id_used_again_is_a_new_thread_with_a_new_clock(app, retention, deletion):
    retention.apply({"default_ttl": 60})
    app.turn("t")
    retention.wait(61)
    {
        "sweep": retention.sweep,
        "delete_thread": lambda: app.saver.delete_thread("t"),
        "truncate": lambda: app.sql("TRUNCATE checkpoints, checkpoint_blobs, checkpoint_writes"),
    }[deletion]()
    assert app.turn("t")["log"] == ["hi", "hello"]
    retention.wait(59)
    assert retention.sweep().deleted == 0
    retention.wait(2)
    assert retention.sweep().deleted == 1


def test_id_of_an_exempt_thread_is_covered_when_it_is_used_again(app, retention):
    app.turn("t")
    retention.apply({"default_ttl": 60})
    app.saver.delete_thread("t")
    app.turn("t")
    retention.wait(61)
    assert retention.sweep().deleted == 1


def test_thread_that_the_application_deleted_is_not_counted(app, retention):
    retention.apply({"default_ttl": 60})
    app.turn("t")
    app.saver.delete_thread("t")
    retention.wait(61)
    assert retention.sweep(dry_run=True).backlog == 0
    assert retention.sweep().deleted == 0


def test_ledger_forgets_threads_that_are_gone(app, retention):
    app.turn("exempt", "exempt and deleted")
    retention.apply({"default_ttl": 60})
    app.turn("swept")
    app.saver.delete_thread("exempt and deleted")
    for _ in range(2):
        retention.wait(31 * DAY)
        retention.sweep()
    assert retention.ledger_size() == 1


def test_task_that_finishes_during_a_long_step_is_activity(app, retention):
    retention.apply({"default_ttl": 60}, for_threads=LAST_ACTIVITY)
    app.turn("t")
    retention.wait(50)
    app.saver.put_writes(app.saver.get_tuple(thread("t")).config, [("log", ["done"])], "task")
    retention.wait(59)
    assert retention.sweep().deleted == 0
    retention.wait(1.1)
    assert retention.sweep().deleted == 1


@pytest.mark.parametrize("swept_before", [False, True])
def test_pending_write_of_a_new_run_waits_a_full_ttl_after_delete_thread(
    app, retention, swept_before
):
    retention.apply({"default_ttl": 60})
    app.turn("t")
    if swept_before:
        retention.wait(1)
        retention.sweep()
    retention.wait(58)
    app.saver.delete_thread("t")
    app.saver.put_writes(thread("t", checkpoint_ns="", checkpoint_id="f"), [("log", 1)], "task")
    retention.wait(6)
    assert retention.sweep().deleted == 0
    retention.wait(53)
    assert retention.sweep().deleted == 0
    retention.wait(8)
    assert (retention.sweep().deleted, app.threads()) == (1, set())


@pytest.mark.parametrize(
    ("edit", "settings"),
    [
        ({"default_ttl": 43}, INCLUDE | LAST_ACTIVITY),
        ({"default_ttl": 43200}, INCLUDE),
        ({"default_ttl": 43, "strategy": "keep_latest"}, INCLUDE),
    ],
    ids=["ttl", "clock", "strategy"],
)
@pytest.mark.parametrize("reverted", [False, True])
def test_edit_under_include_existing_reaches_earlier_threads_after_a_day(
    app, retention, edit, settings, reverted
):
    retention.apply({"default_ttl": 43200}, for_threads=INCLUDE | LAST_ACTIVITY)
    app.turn("earlier")
    retention.wait(43200)
    app.turn("earlier")
    retention.wait(60)
    foretold = retention.report(policy(edit, for_threads=settings)).threads
    applied = retention.apply(edit, for_threads=settings)
    assert (foretold.due, foretold.grace_threads, applied.grace_threads) == (0, 1, 1)
    assert applied.grace_ends_at - datetime.now(UTC) == pytest.approx(
        timedelta(days=1), abs=timedelta(minutes=1)
    )
    retention.wait(DAY - 1)
    report = retention.sweep()
    assert (report.deleted, report.pruned, report.grace_threads) == (0, 0, 1)
    if reverted:
        retention.apply({"default_ttl": 43200}, for_threads=INCLUDE | LAST_ACTIVITY)
    retention.wait(2)
    report = retention.sweep()
    assert (report.deleted + report.pruned, report.grace_threads) == (int(not reverted), 0)


@pytest.mark.parametrize("before", [{}, None, {"default_ttl": 43, "strategy": "keep_latest"}])
def test_ttl_that_begins_to_delete_under_include_existing_waits_a_day_too(app, retention, before):
    app.turn("earlier")
    retention.wait(60)
    retention.apply(before, for_threads=INCLUDE)
    retention.apply({"default_ttl": 43}, for_threads=INCLUDE)
    app.turn("later")
    retention.wait(DAY - 1)
    assert (retention.sweep().deleted, app.threads()) == (1, {"earlier"})
    retention.wait(2)
    assert retention.sweep().deleted == 1


def test_second_edit_neither_ends_the_first_ones_day_nor_shares_it(app, retention):
    retention.apply({"default_ttl": 30 * DAY}, for_threads=INCLUDE)
    app.turn("20 days")
    retention.wait(18 * DAY)
    app.turn("2 days")
    retention.wait(2 * DAY)
    for minutes, then_wait in (7 * DAY, 0), (7 * DAY + 1, DAY - 10), (7, 0):
        retention.apply({"default_ttl": minutes}, for_threads=INCLUDE)
        retention.wait(then_wait)
    assert retention.sweep().deleted == 0
    retention.wait(20)
    assert (retention.sweep().deleted, app.threads()) == (1, {"2 days"})
    retention.wait(DAY)
    assert retention.sweep().deleted == 1


def test_threads_that_keep_a_longer_ttl_are_counted(app, retention):
    retention.apply({"default_ttl": 365 * DAY})
    app.turn("a", "b", "own")
    retention.set_ttl("own", 400 * DAY)
    week = {"default_ttl": 7 * DAY}
    assert retention.report(policy(week)).threads.longer_ttl_threads == 2
    assert retention.apply(week).longer_ttl_threads == 2
    app.turn("later")
    assert (
        retention.report().threads.longer_ttl_threads == retention.sweep().longer_ttl_threads == 2
    )
    assert retention.apply(week, for_threads=INCLUDE).longer_ttl_threads == 0
