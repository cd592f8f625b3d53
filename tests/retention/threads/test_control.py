"""Overrides, limits, dry runs, and whose policy counts."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import AsyncMock

import psycopg
import pytest

from langgraph_persistence.retention.batches import Sweeper
from langgraph_persistence.spec.errors import ProblemError
from tests.retention.harness import DAY, policy

HOUR = {"default_ttl": 60}


def revision(generation, owner="team/agent", created="2026-01-01T00:00:00Z"):
    return {"owner": owner, "created": created, "generation": generation}


def override(app, *args):
    return app.value(f"SELECT langgraph_ttl.set_thread_ttl({', '.join(['%s'] * len(args))})", *args)


@pytest.fixture
def expired(app, retention):
    """Five hundred threads that are due."""
    app.turn("t")
    app.clone("t", 499)
    retention.wait(120)
    return lambda ttl=HOUR, **more: retention.apply(
        ttl, for_threads={"includeExisting": True}, **more
    )


def test_own_ttl_counts_from_now_and_beats_the_policy(app, retention):
    app.turn("earlier")
    retention.apply(HOUR, for_threads={"includeExisting": True})
    app.turn("short", "long", "never")
    retention.wait(30)
    for thread_id, minutes in ("earlier", 10), ("short", 10), ("long", 600), ("never", None):
        override(app, thread_id, minutes)
    for minutes, left in (9, 4), (2, 2), (588, 2), (2, 1), (1000 * DAY, 1):
        retention.wait(minutes)
        retention.sweep()
        assert len(app.threads()) == left
    assert app.threads() == {"never"}


@pytest.mark.parametrize("used_before", [False, True])
def test_own_ttl_can_be_set_before_the_first_checkpoint(app, retention, used_before):
    retention.apply(HOUR)
    if used_before:
        app.turn("t")
        app.saver.delete_thread("t")
    assert retention.set_ttl("t", None) is None
    retention.wait(90 * DAY)
    retention.sweep()
    app.turn("t")
    retention.wait(90 * DAY)
    assert retention.sweep().deleted == 0


def test_own_ttl_does_not_pass_to_the_next_thread_with_that_id(app, retention):
    retention.apply(HOUR)
    app.turn("t")
    override(app, "t", 1)
    app.saver.delete_thread("t")
    app.turn("t")
    retention.wait(59)
    assert retention.sweep().deleted == 0


def test_own_ttl_keeps_the_threads_strategy_unless_given_one(app, retention):
    retention.apply({"strategy": "keep_latest"})
    app.turn("inherits", "deletes")
    override(app, "inherits", 1)
    override(app, "deletes", 1, "public", "delete")
    retention.wait(2)
    report = retention.sweep()
    assert (report.pruned, report.deleted, app.threads()) == (1, 1, {"inherits"})


def test_no_thread_is_swept_without_a_checkpointer_block_not_even_by_its_own_ttl(app, retention):
    retention.apply(HOUR)
    app.turn("t")
    override(app, "t", 1)
    retention.apply(None)
    retention.wait(DAY)
    assert (retention.sweep().stopped, app.threads()) == ("NotConfigured", {"t"})


@pytest.mark.parametrize("arguments", [(0,), (-1,), (float("nan"),), (1e12,), (5, None, "keep")])
def test_own_ttl_refuses_a_bad_value(app, retention, arguments):
    retention.apply(HOUR)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=r"minutes is|strategy is"):
        override(app, "t", *arguments)


def test_sweep_limit_bounds_a_sweep_and_the_backlog_is_reported(app, retention, expired):
    expired(HOUR | {"sweep_limit": 333})
    report = retention.sweep()
    assert (report.deleted, report.backlog, report.stopped) == (333, 167, "SweepLimit")
    assert report.oldest_overdue_seconds == pytest.approx(3600, abs=120)
    assert len(app.threads()) == 167
    assert (retention.sweep().stopped, app.threads()) == ("Done", set())


def test_time_budget_stops_a_sweep_and_says_so(app, retention, expired):
    expired()
    report = retention.sweep(time_budget=1e-9)
    assert (report.stopped, report.backlog) == ("TimeBudget", 500)


@pytest.mark.parametrize(("setting", "flag"), [(True, False), (False, True)])
def test_dry_run_only_counts(app, retention, expired, setting, flag):
    expired(dryRun=setting)
    report = retention.sweep(dry_run=flag)
    assert (report.dry_run, report.deleted, report.backlog) == (True, 0, 500)
    assert len(app.threads()) == 500


def test_suspended_policy_deletes_nothing(app, retention, expired):
    expired(suspend=True)
    assert (retention.sweep().stopped, len(app.threads())) == ("Suspended", 500)


def test_new_policy_stops_a_running_sweep(app, retention, expired, monkeypatch):
    # One connection, so that no batch is open while this test holds up the event loop.
    monkeypatch.setattr(Sweeper, "_help", AsyncMock())

    def correct_the_ttl(*_):
        with ThreadPoolExecutor() as pool:
            pool.submit(retention.apply, {"default_ttl": 6000}).result()

    expired()
    report = retention.sweep(progress=correct_the_ttl)
    assert report.stopped == "PolicyChanged"
    assert len(app.threads()) == 500 - report.deleted > 0


def test_older_policy_never_replaces_a_newer(app, retention):
    retention.apply(HOUR, revision=revision(2))
    retention.apply(HOUR, revision=revision(2))
    for older in revision(1), revision(9, created="2025-01-01T00:00:00Z"):
        with pytest.raises(ProblemError, match="newer policy"):
            retention.apply({"default_ttl": 1}, revision=older)
    recreated = revision(1, created="2026-02-01T00:00:00Z")
    retention.apply(HOUR, revision=recreated)
    assert retention.report().policy == policy(HOUR, revision=recreated)


@pytest.mark.parametrize("second", [revision(5, "team/other"), None])
def test_second_owner_is_told_of_the_first_unless_it_takes_over(app, retention, second):
    retention.apply(HOUR, revision=revision(1))
    with pytest.raises(ProblemError, match=r"team/agent.*take-over"):
        retention.apply({"default_ttl": 1}, revision=second)
    retention.apply({"default_ttl": 1}, revision=second, take_over=True)
    assert retention.report().policy == policy({"default_ttl": 1}, revision=second)


@pytest.mark.parametrize(
    ("expected", "reason"),
    [
        (revision(3), "PolicyNotInstalled"),
        (revision(1), "PolicySuperseded"),
        (revision(2, "team/other"), "OwnedByAnother"),
    ],
)
def test_sweep_that_does_not_find_its_own_policy_deletes_nothing(
    app, retention, expired, expected, reason
):
    expired(revision=revision(2))
    with pytest.raises(ProblemError) as raised:
        retention.sweep(expect=policy(HOUR, revision=expected))
    assert (raised.value.problem.reason, len(app.threads())) == (reason, 500)


def test_many_threads_that_a_foreign_key_holds_stay_whole_and_all_others_go(app, retention):
    app.turn("t")
    app.clone("t", 999)
    retention.wait(61)
    retention.apply({"default_ttl": 60}, for_threads={"includeExisting": True})
    app.sql("""
        CREATE TABLE bookmarks AS SELECT thread_id, checkpoint_ns, checkpoint_id FROM checkpoints
        WHERE thread_id LIKE '%07' OR thread_id LIKE 'copy-50_';
        ALTER TABLE bookmarks ADD FOREIGN KEY (thread_id, checkpoint_ns, checkpoint_id)
            REFERENCES checkpoints
    """)
    held = {row[0]: app.rows(row[0]) for row in app.sql("SELECT thread_id FROM bookmarks")}
    for deleted in 1000 - len(held), 0:
        report = retention.sweep()
        assert (report.deleted, report.failed, report.backlog) == (deleted, len(held), len(held))
        assert "bookmarks" in report.warnings[0].message
        assert {each: app.rows(each) for each in app.threads()} == held
