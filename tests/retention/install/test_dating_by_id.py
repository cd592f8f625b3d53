"""Threads from before the first TTL are dated by checkpoint ids, and checked before they go."""

import uuid
from datetime import timedelta

import pytest
from langgraph.types import Command

from tests.retention.graphs import ask, chain, say, thread
from tests.retention.harness import DAY, policy
from tests.retention.threads.late_runs import refused

HOUR = {"default_ttl": 60}
INCLUDE = {"includeExisting": True}
COLUMNS = [
    ("checkpoints", "checkpoint_id"),
    ("checkpoints", "parent_checkpoint_id"),
    ("checkpoint_writes", "checkpoint_id"),
]


def rename_checkpoints(app, thread_id, rename):
    for [old] in app.sql("SELECT checkpoint_id FROM checkpoints WHERE thread_id = %s", thread_id):
        for table, column in COLUMNS:
            app.sql(f"UPDATE {table} SET {column} = %s WHERE {column} = %s", rename(old), old)


def age_ids(app, thread_id, minutes):
    def earlier(old):
        ticks = f"{uuid.UUID(old).time - minutes * 600_000_000:015x}"
        return f"{ticks[:8]}-{ticks[8:12]}-6{ticks[12:]}{old[18:]}"

    rename_checkpoints(app, thread_id, earlier)


def age_ts(app, thread_id, minutes, where="true"):
    app.sql(
        "UPDATE checkpoints SET checkpoint = checkpoint || jsonb_build_object('ts', "
        f"(checkpoint ->> 'ts')::timestamptz - %s) WHERE thread_id = %s AND {where}",
        timedelta(minutes=minutes),
        thread_id,
    )


def age(app, thread_id, minutes):
    age_ids(app, thread_id, minutes)
    age_ts(app, thread_id, minutes)


def dated_by_id(app, retention):
    query = f"SELECT thread_id FROM {retention.name('ledger')} WHERE dated_by_id"
    return {row[0] for row in app.sql(query)}


@pytest.mark.parametrize(
    ("clock", "due"), [("Created", {"old", "resumed", "odd"}), ("LastActivity", {"old", "odd"})]
)
def test_ids_give_the_deadlines_that_ts_gives(app, retention, clock, due):
    app.turn("old", "young", "resumed", "odd")
    for thread_id, minutes in {"old": 61, "young": 58, "resumed": 90, "odd": 70}.items():
        age(app, thread_id, minutes)
    app.turn("resumed")
    age(app, "resumed", 10)
    rename_checkpoints(app, "odd", lambda old: f"{old[:7]}z{old[8:]}")
    settings = {"for_threads": INCLUDE | {"clock": clock}}

    assert retention.report(policy(HOUR, **settings)).threads.due == len(due)
    retention.apply(HOUR, **settings)
    assert dated_by_id(app, retention) == {"old", "young", "resumed"}
    first_ts = app.value(
        "SELECT min((checkpoint ->> 'ts')::timestamptz) FROM checkpoints WHERE thread_id = 'young'"
    )
    late_by = retention.deadlines()["young"] - first_ts - timedelta(minutes=60)
    assert timedelta(0) <= late_by < timedelta(seconds=5)
    assert retention.sweep().deleted == len(due)
    assert app.threads() == {"old", "young", "resumed", "odd"} - due


def test_they_stay_without_include_existing(app, retention):
    app.turn("t")
    age(app, "t", DAY)
    assert retention.apply(HOUR).existing_threads == 1
    assert dated_by_id(app, retention) == {"t"}
    assert retention.sweep().deleted == 0


@pytest.mark.parametrize(("shift", "due"), [(age_ids, 0), (age_ts, 1)])
def test_ts_decides_where_the_ids_say_otherwise(app, retention, shift, due):
    app.turn("t")
    shift(app, "t", 90)
    assert retention.report(policy(HOUR, for_threads=INCLUDE)).threads.due == due
    retention.apply(HOUR, for_threads=INCLUDE)
    assert dated_by_id(app, retention) == set()
    assert retention.sweep().deleted == due


@pytest.mark.parametrize(
    ("strategy", "clock", "step"),
    [("delete", "Created", -1), ("delete", "LastActivity", 1), ("keep_latest", "Created", 1)],
)
def test_later_ts_that_the_sample_missed_postpones_its_thread(
    app, retention, strategy, clock, step
):
    app.turn("t", "other")
    age(app, "t", 90)
    age(app, "other", 90)
    retention.apply(HOUR | {"strategy": strategy}, for_threads=INCLUDE | {"clock": clock})
    age_ts(app, "t", -60, f"metadata -> 'step' = '{step}'")
    assert retention.sweep().handled == 1
    assert app.checkpoints("t") == 3
    retention.wait(29)
    assert retention.sweep().handled == 0
    retention.wait(2)
    assert retention.sweep().handled == 1


def test_one_that_waits_at_an_interrupt_leaves_a_placeholder(app, retention):
    graph = app.compile(chain(ask, say("paid")))
    graph.invoke({"log": []}, thread("t"))
    app.turn("finished")
    age(app, "t", 90)
    age(app, "finished", 90)
    retention.apply(HOUR, for_threads=INCLUDE)
    assert dated_by_id(app, retention) == {"t", "finished"}
    assert retention.sweep().deleted == 2
    assert app.threads() == {"t"}
    with refused():
        graph.invoke(Command(resume="yes"), thread("t"))


def test_large_database_is_read_whole_and_tells_how_far_it_is(app, retention):
    app.turn("t")
    age(app, "t", 90)
    app.clone("t", 11_999)
    app.sql("DELETE FROM checkpoints WHERE thread_id LIKE '%00'")
    app.sql("ANALYZE")
    shares = {"report": [], "apply": [], "sweep": []}

    def record(command):
        return lambda doing, done, share: shares[command].append(share)

    wanted = policy(HOUR, for_threads=INCLUDE)
    assert retention.report(wanted, progress=record("report")).threads.due == 11_881
    retention.apply(HOUR, for_threads=INCLUDE, progress=record("apply"))
    assert retention.ledger_size() == 12_000
    assert retention.sweep(progress=record("sweep")).deleted == 11_881
    for each in shares.values():
        assert len(each) > 2 and each == sorted(each)
        assert each[0] < 0.4 and 0.5 < each[-1] < 1.6
