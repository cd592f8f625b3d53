"""`keep_latest` on generated rows: shapes that graphs seldom leave, and sizes that they can."""

import random

import pytest
from psycopg.types.json import Jsonb

from devkit.postgres import Postgres
from devkit.processes import wait_until
from tests.retention.harness import App, Oracle, Retention

KEEP_LATEST = {"strategy": "keep_latest", "default_ttl": 60}
CHANNELS = ["log", "notes", 'odd, "name"']
COLUMNS = {
    "checkpoints": "checkpoint_id, parent_checkpoint_id, checkpoint, metadata",
    "checkpoint_blobs": "channel, version, type",
    "checkpoint_writes": "checkpoint_id, task_id, idx, channel, blob",
}


def random_namespace(dice, is_root):
    """Forks, gaps and loops, any format, and any mix of the signs of a DeltaChannel."""

    def some(choices, chance):
        return [each for each in choices if dice.random() < chance]

    ids = [f"c{number}" for number in range(9)]
    delta, stores = dice.choice([0, 0.1, 0.7]), dice.choice([0.1, 0.5])
    for number, id_ in enumerate(ids[: dice.randint(int(is_root), 8)]):
        parent = dice.choice([ids[number - 1]] * 10 + [dice.choice(ids), None])
        checkpoint = {
            "v": dice.choice([1, 3, 4, 4]),
            "channel_versions": {name: dice.choice("123") for name in some(CHANNELS, 0.8)},
            "channel_values": {
                name: dice.choice([True, 7, None] if delta else [7, None])
                for name in some(CHANNELS, stores)
            },
        }
        metadata = {
            "source": dice.choice(["loop", "update", "input", None]),
            "parents": {"": dice.choice(ids)},
            "counters_since_delta_snapshot": dict.fromkeys(some(CHANNELS, 0.5), (1, 2)),
            "delta_writes_versioned": True,
        }
        for sign in some(["counters_since_delta_snapshot", "delta_writes_versioned"], 1 - delta):
            del metadata[sign]
        yield "checkpoints", (id_, parent, Jsonb(checkpoint), Jsonb(metadata))
    for name, version in some([(name, version) for name in CHANNELS for version in "123"], stores):
        yield "checkpoint_blobs", (name, version, dice.choice(["msgpack", "msgpack", "empty"]))
    for id_ in ids:
        for index, name in enumerate(some([*CHANNELS, "__pregel_tasks"], 0.25)):
            yield "checkpoint_writes", (id_, "task", index, name, b"")


def load(app, rows):
    for table, columns in COLUMNS.items():
        statement = f"COPY {table} (thread_id, checkpoint_ns, {columns}) FROM STDIN"
        with app.connection.cursor().copy(statement) as copy:
            for row in rows:
                if row[0] == table:
                    copy.write_row(row[1:])


def test_random_rows_are_left_as_langgraphs_prune_leaves_them(app, retention):
    dice, oracle = random.Random(1), Oracle(app)
    retention.apply(KEEP_LATEST)
    rows = [
        (table, f"t{number}", namespace, *row)
        for number in range(800)
        for namespace in ("", "remembering", "call:1", "call:1|nested:2")
        for table, row in random_namespace(dice, namespace == "")
    ]
    load(app, rows)
    # These checkpoints have no time, so each counts as written when it is first seen.
    retention.apply(KEEP_LATEST)
    retention.wait(61)
    expected = oracle.prune()
    assert retention.sweep().failed == 0
    assert app.rows() == expected
    assert 0.3 < sum(map(len, expected.values())) / len(rows) < 0.9


def huge_thread(size):
    """Its only snapshot is at its start, so the whole chain is read. Each step calls a subgraph."""
    for number in range(size):
        id_, parent = f"c{number:06}", f"c{number - 1:06}"
        versions = {"log": id_, "flag": id_, "summary": "1"}
        values = {"flag": True, "summary": True if number == 0 else None}
        checkpoint = Jsonb({"v": 3, "channel_versions": versions, "channel_values": values})
        counters = {"counters_since_delta_snapshot": {"log": [1, 1]}}
        for namespace, metadata in ("", counters), (f"call:{number}", {"parents": {"": id_}}):
            yield "checkpoints", "huge", namespace, id_, parent, checkpoint, Jsonb(metadata)
            yield "checkpoint_blobs", "huge", namespace, "log", id_, "empty"
            yield "checkpoint_writes", "huge", namespace, id_, "task", 0, CHANNELS[number % 2], b""
    yield "checkpoint_blobs", "huge", "", "summary", "1", "msgpack"


@pytest.mark.parametrize("version", [15, 18])
def test_huge_thread_that_the_planner_takes_for_a_tiny_one_is_not_read_over_and_over(version):
    """Neither by the triggers as it is written, nor by the sweeps."""
    size = 2000
    with Postgres(version, {"autovacuum": "off"}) as server, App(server.create_database()) as app:
        app.setup()
        ordinary = list(huge_thread(1))[:3]
        # Long keys give the primary keys more levels than the other indexes, as in a large table.
        load(
            app, [(row[0], f"t{n}", "x" * 200, *row[3:]) for n in range(20_000) for row in ordinary]
        )
        app.sql("ANALYZE")
        retention = Retention(app.uri)
        retention.apply(KEEP_LATEST)
        load(app, list(huge_thread(size)))
        retention.set_ttl("huge", 1)

        def sweep_when_due():
            times = "check_at, written_at, override_set_at, removed_at"
            app.sql(
                f"UPDATE {retention.name('ledger')} SET ({times}) = (SELECT t, t, t, t "
                "FROM CAST('2020-01-01' AS timestamptz) AS t) WHERE thread_id = 'huge'"
            )
            return retention.sweep().pruned

        # The second sweep ends the guard period.
        assert [sweep_when_due(), sweep_when_due()] == [1, 0]
        assert app.checkpoints("huge") == size / 2 + 2

        # A connection hands in its statistics as it ends.
        others = "FROM pg_stat_activity WHERE usename = user AND pid <> pg_backend_pid()"
        app.saver.conn.close()
        wait_until(lambda: not app.value(f"SELECT count(*) {others}"), "the sweeps' statistics")
        app.sql("SELECT pg_stat_force_next_flush()")
        assert app.value("SELECT sum(idx_tup_read) FROM pg_stat_user_indexes") < size * size / 4
        assert (
            app.value("SELECT n_tup_upd FROM pg_stat_user_tables WHERE relname ~ '^ledger'")
            < size / 2
        )
