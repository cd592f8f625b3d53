"""When store items expire."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import AsyncMock

import pytest
from langgraph.store.postgres import PostgresStore

from langgraph_persistence.retention.batches import Sweeper
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.ttl import StoreTTL
from tests.retention.harness import DAY

HOUR = {"default_ttl": 60, "sweep_interval_minutes": 5}
ENFORCE, INCLUDE = {"enforceDefault": True}, {"includeExisting": True}
USER = ("user",)


def configured(app, ttl, **options):
    return app.store(StoreTTL.model_validate(ttl).for_application(), **options)


def sweep_after(retention, minutes):
    retention.wait(minutes)
    return retention.sweep("store")


def reasons(report):
    return [warning.reason for warning in report.warnings]


def test_items_follow_the_default_and_each_calls_own_ttl(app, retention):
    store = configured(app, HOUR)
    retention.apply(store=HOUR)
    store.put(USER, "default", {})
    store.put(USER, "short", {}, ttl=10)
    store.put(USER, "for ever", {}, ttl=None)
    assert sweep_after(retention, 9).deleted == 0
    assert (sweep_after(retention, 2).deleted, app.keys()) == (1, {"default", "for ever"})
    report = sweep_after(retention, 100 * DAY)
    assert (report.deleted, report.warnings, app.keys()) == (1, [], {"for ever"})


@pytest.mark.parametrize("enforced", [False, True])
@pytest.mark.parametrize("refresh", [True, False])
def test_reads_restart_the_timer_only_with_refresh_on_read(app, retention, refresh, enforced):
    ttl = HOUR | {"refresh_on_read": refresh}
    store = app.store() if enforced else configured(app, ttl)
    retention.apply(store=ttl, for_store={"enforceDefault": enforced})
    for key in "got", "searched", "peeked", "rewritten":
        store.put((key,), key, {})
    retention.wait(50)
    store.get(("got",), "got")
    store.search(("searched",))
    store.get(("peeked",), "peeked", refresh_ttl=False)
    store.put(("rewritten",), "rewritten", {})
    sweep_after(retention, 20)
    assert app.keys() == {"rewritten"} | ({"got", "searched"} if refresh else set())


def test_read_does_not_expire_an_item_whose_ttl_is_a_fraction_of_a_minute(app, retention):
    ttl = HOUR | {"default_ttl": 0.4}
    store = configured(app, ttl)
    retention.apply(store=ttl)
    store.put(USER, "k", {})
    store.get(USER, "k")
    assert sweep_after(retention, 0.4).deleted == 0


def test_store_is_not_swept_without_an_interval(app, retention):
    configured(app, HOUR).put(USER, "k", {})
    retention.apply(store={"default_ttl": 60})
    assert (sweep_after(retention, DAY).stopped, app.keys()) == ("NotConfigured", {"k"})


def test_item_whose_refresh_races_the_sweep_survives(app, retention):
    configured(app, HOUR).put(USER, "k", {})
    retention.apply(store=HOUR)
    retention.wait(61)
    reader = app.connect(autocommit=False)
    assert PostgresStore(reader).get(USER, "k", refresh_ttl=True)
    assert retention.sweep("store").deleted == 0
    reader.commit()
    assert (retention.sweep("store").deleted, app.keys()) == (0, {"k"})


def test_vectors_go_with_their_items_over_many_batches(app, retention):
    store = configured(app, HOUR, vectors=True)
    retention.apply(store=HOUR)
    store.put(USER, "kept", {"text": "a"}, ttl=None)
    for number in range(350):
        store.put(USER, str(number), {"text": "b"})
    app.sql("UPDATE store SET expires_at = '-infinity' WHERE key < '2'")
    retention.wait(61)
    assert retention.sweep("store", dry_run=True).backlog == 350
    assert retention.sweep("store").deleted == 350
    assert app.sql("SELECT key FROM store_vectors") == [("kept",)]


def test_new_policy_stops_a_running_sweep(app, retention, monkeypatch):
    # One connection, so that no batch is open while this test holds up the event loop.
    monkeypatch.setattr(Sweeper, "_help", AsyncMock())

    def suspend(*_):
        with ThreadPoolExecutor() as pool:
            pool.submit(retention.apply, store=HOUR, suspend=True).result()

    store = configured(app, HOUR)
    retention.apply(store=HOUR)
    for number in range(300):
        store.put(USER, str(number), {})
    retention.wait(61)
    report = retention.sweep("store", progress=suspend)
    assert report.stopped == "PolicyChanged"
    assert len(app.keys()) == 300 - report.deleted > 0


def test_store_too_old_for_expiry_is_named_and_threads_are_still_swept(app, retention):
    app.sql(PostgresStore.MIGRATIONS[0])
    assert reasons(retention.apply({"default_ttl": 1}, HOUR)) == ["StoreTooOld"]
    app.turn("t")
    with pytest.raises(ProblemError, match="run the store's setup"):
        sweep_after(retention, 2)
    assert retention.sweep().deleted == 1


def test_database_adds_no_expiry_by_default_and_says_so_until_items_carry_one(app, retention):
    store = app.store()
    store.put(USER, "earlier", {})
    retention.apply(store=HOUR)
    assert reasons(retention.sweep("store")) == []
    store.put(USER, "k", {})
    report = sweep_after(retention, DAY)
    assert (report.deleted, reasons(report)) == (0, ["ItemsWithoutExpiry"])
    assert "LANGGRAPH_STORE" in report.warnings[0].message
    assert "enforceDefault" in report.warnings[0].message
    configured(app, HOUR).put(USER, "configured", {})
    assert reasons(sweep_after(retention, DAY)) == []
    store.put(USER, "after the config was lost", {})
    assert reasons(retention.sweep("store")) == ["ItemsWithoutExpiry"]


def test_enforce_default_covers_only_items_written_while_it_is_on(app, retention):
    store = app.store()
    store.put(USER, "before", {})
    retention.apply(store=HOUR, for_store=ENFORCE)
    store.put(USER, "during", {}, ttl=None)
    store.put(USER, "own", {}, ttl=6000)
    retention.apply(store=HOUR)
    store.put(USER, "after", {})
    sweep_after(retention, 61)
    assert app.keys() == {"before", "own", "after"}


def test_include_existing_counts_from_when_it_is_switched_on(app, retention):
    store = app.store()
    for number in range(250):
        store.put(USER, str(number), {})
    store.put(USER, "own", {}, ttl=10 * DAY)
    retention.apply(store=HOUR)
    retention.wait(DAY)
    written = app.sql("SELECT updated_at FROM store ORDER BY key")
    assert retention.apply(store=HOUR, for_store=INCLUDE).items_given_expiry == 250
    assert app.sql("SELECT updated_at FROM store ORDER BY key") == written
    store.put(USER, "later and for ever", {})
    retention.apply(store=HOUR, for_store=INCLUDE, dryRun=True)
    retention.apply(store=HOUR | {"default_ttl": 30}, for_store=INCLUDE)
    assert sweep_after(retention, 59).deleted == 0
    assert sweep_after(retention, 2).deleted == 250


def test_overtaken_apply_fails_and_the_newer_policy_gives_its_ttl_to_the_rest(app, retention):
    def overtake(*_):
        with ThreadPoolExecutor() as pool:
            longer = HOUR | {"default_ttl": DAY}
            pool.submit(retention.apply, store=longer, for_store=INCLUDE).result()

    store = app.store()
    for number in range(150):
        store.put(USER, str(number), {})
    with pytest.raises(ProblemError, match=r"replaced by .* before it had reached all") as raised:
        retention.apply(store=HOUR, for_store=INCLUDE, progress=overtake)
    assert raised.value.problem.reason == "PolicySuperseded"
    given = app.value("SELECT count(*) FROM store WHERE ttl_minutes = 60")
    assert 0 < given < 150
    assert sweep_after(retention, 61).deleted == given
    assert sweep_after(retention, DAY).deleted == 150 - given


def test_dry_run_adds_no_expiry(app, retention):
    store = app.store()
    store.put(USER, "before", {})
    retention.apply(store=HOUR, for_store=ENFORCE | INCLUDE, dryRun=True)
    store.put(USER, "after", {})
    retention.sweep("store")
    assert app.value("SELECT count(expires_at) FROM store") == 0


def test_store_made_after_the_policy_is_enforced_from_the_next_sweep(app, retention):
    assert retention.apply(store=HOUR, for_store=ENFORCE).store_tables == "Absent"
    assert retention.sweep("store").stopped == "NoTables"
    store = app.store()
    store.put(USER, "before the sweep", {})
    retention.sweep("store")
    store.put(USER, "after the sweep", {})
    assert sweep_after(retention, 61).deleted == 2


def test_item_that_the_application_holds_on_to_is_reported_and_the_others_go(app, retention):
    store = configured(app, HOUR)
    retention.apply(store=HOUR)
    for key in "abc":
        store.put(USER, key, {})
    app.sql("CREATE TABLE pin (p text, k text, FOREIGN KEY (p, k) REFERENCES store)")
    app.sql("INSERT INTO pin VALUES ('user', 'a')")
    report = sweep_after(retention, 61)
    assert (report.deleted, report.failed, report.backlog) == (2, 1, 1)
    assert reasons(report) == ["ItemsKept"]


@pytest.mark.parametrize("number", ["float", "real", "numeric(10, 2)", "bigint"])
def test_store_whose_ttl_column_is_another_kind_of_number_is_swept(app, retention, number):
    store = app.store()
    app.sql(f"ALTER TABLE store ALTER ttl_minutes TYPE {number}")
    assert retention.apply(store=HOUR, for_store=ENFORCE).warnings == []
    store.put(USER, "default", {})
    store.put(USER, "own", {}, ttl=1.5)
    assert [sweep_after(retention, minutes).deleted for minutes in (2, 60)] == [1, 1]
