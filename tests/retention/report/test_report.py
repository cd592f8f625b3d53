"""The report agrees with what sweeps then do."""

import pytest

from tests.retention.harness import DAY, policy

HOUR = {"default_ttl": 60, "sweep_interval_minutes": 5}
INCLUDE = {"includeExisting": True}


def counts(holdings):
    return {bucket.within_minutes: bucket.count for bucket in holdings.expiring if bucket.count}


def test_report_sorts_threads_by_their_fate(app, retention):
    app.turn("earlier")
    retention.apply(HOUR)
    app.turn("due", "never", "next week")
    retention.set_ttl("never", None)
    retention.set_ttl("next week", 6 * DAY)
    retention.wait(61)
    app.turn("young", "young")
    threads = retention.report(older_than=30).threads
    assert (threads.stored, threads.covered, threads.due) == (5, 3, 1)
    assert threads.exempt == {"BeganBeforePolicy": 1, "OwnTtlIsNever": 1}
    assert counts(threads) == {0: 1, 60: 1, 7 * DAY: 1}
    assert threads.older == threads.exempt | {"AwaitingSweep": 1, "NotYetDue": 1}
    assert (threads.largest[0].thread_id, threads.largest[0].checkpoints) == ("young", 6)
    assert retention.sweep().deleted == threads.due


@pytest.mark.parametrize("installed", [None, {"default_ttl": 6000}])
@pytest.mark.parametrize("strategy", ["delete", "keep_latest"])
@pytest.mark.parametrize("threads", [{}, INCLUDE, INCLUDE | {"clock": "LastActivity"}])
def test_report_on_a_file_foretells_the_sweep_and_changes_nothing(
    app, retention, installed, strategy, threads
):
    app.turn("earlier", "busy")
    if installed:
        retention.apply(installed)
    app.turn("old")
    retention.wait(120)
    app.turn("busy", "young")
    retention.wait(10)
    ttl = HOUR | {"strategy": strategy}
    foretold = retention.report(policy(ttl, for_threads=threads)).threads
    assert retention.report().threads.due == 0
    assert (foretold.due_bytes > 0) == bool(threads)
    retention.apply(ttl, for_threads=threads)
    swept = retention.sweep()
    assert (foretold.due, foretold.due_to_prune) == (swept.deleted + swept.pruned, swept.pruned)


def test_report_sorts_items_by_their_fate(app, retention):
    store = app.store()
    for key, ttl in ("due", 1), ("tomorrow", 600), ("for ever", None):
        store.put(("user",), key, {}, ttl=ttl)
    retention.apply(store=HOUR)
    retention.wait(2)
    items = retention.report(older_than=5).store
    assert (items.exempt, counts(items), items.older) == ({"NoExpiry": 1}, {0: 1, DAY: 1}, {})
    included = retention.report(policy(store=HOUR, for_store=INCLUDE)).store
    assert counts(included) == {0: 1, 60: 1, DAY: 1}
    unswept = retention.report(policy(store={"default_ttl": 60}), older_than=1).store
    assert unswept.older == {"StoreNotSwept": 2, "NoExpiry": 1}


def test_report_on_an_empty_database_says_that_there_are_no_tables(new_app, retention):
    found = retention.report()
    assert (found.policy, found.threads, found.store) == (None, None, None)
