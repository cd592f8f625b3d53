"""What `erase` finds, and that it takes nothing else."""

import asyncio
import random
import time

import pytest

from langgraph_persistence import retention as product
from langgraph_persistence.retention import prefixes
from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import ask, chain, thread
from tests.retention.harness import Retention, contents
from tests.retention.threads.late_runs import meanwhile, refused

HOUR = {"default_ttl": 60}


def talk(app, thread_id, **metadata):
    app.compile().invoke({"log": [f"text of {thread_id}"]}, thread(thread_id, **metadata))


def rows_read(app, work):
    """From `checkpoints` and its indexes, as PostgreSQL counts them when a session has ended."""

    def count():
        others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
        while app.value(others + " AND backend_type ~ 'client|parallel'") > 2:
            time.sleep(0.01)
        for connection in (app.connection, app.saver.conn):
            connection.execute("SELECT pg_stat_force_next_flush()")
        return app.value(
            "SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i "
            "WHERE i.relid = t.relid) FROM pg_stat_user_tables t WHERE relname = 'checkpoints'"
        )

    before = count()
    return work(), count() - before


def test_selectors_add_up_and_a_preview_changes_nothing(app, retention):
    talk(app, "first", user="ada")
    talk(app, "first")
    talk(app, "numbered", org=42)
    talk(app, "flagged", trial=True)
    talk(app, "kept", user="Ada", org=420, trial=False, other="ada")
    app.turn("a%_\\'1", "abc\\'1", "listed", "listed too")
    selectors = {
        "metadata": [("user", "ada"), ("org", "42"), ("trial", "true"), ("x' OR true --", "y")],
        "id_prefixes": ["a%_\\'"],
        "ids": [" listed\t", "unknown"],
    }
    before, wanted = contents(app), ["a%_\\'1", "first", "flagged", "listed", "numbered"]
    preview = retention.find(**selectors).preview
    assert (preview.thread_ids, preview.not_found, preview.erased) == (wanted, ["unknown"], False)
    assert contents(app) == before
    receipt = retention.erase_all(**selectors)
    assert (receipt.thread_ids, receipt.erased) == (wanted, True)
    assert app.threads() == {"kept", "abc\\'1", "listed too"}
    assert retention.erase_all(**selectors).thread_ids == []


def test_line_with_spaces_that_is_a_threads_id_is_refused(app, retention):
    app.turn("t", "t ")
    with pytest.raises(ProblemError, match="'t ' has them"):
        retention.erase_all(ids=["t "])
    assert app.threads() == {"t", "t "}


@pytest.mark.parametrize("shortened_by", ["keep_latest", "history"])
def test_metadata_of_removed_checkpoints_is_found_and_then_forgotten(app, retention, shortened_by):
    if shortened_by == "history":
        retention.apply(for_threads={"history": {"keepLast": 1, "keepMinutes": 0}})
    else:
        retention.apply(HOUR | {"strategy": "keep_latest"})
    users = {"first": ["ada", "bob"], "last": ["bob", "ada"], "bob's": ["bob", "bob"]}
    for thread_id, (first, last) in users.items():
        talk(app, thread_id, user=first)
        talk(app, thread_id, user=last)
    # Twice, so that the second removal has only the ledger to remember from.
    for _ in range(2):
        app.turn(*users)
        retention.wait(61)
        retention.sweep()
    assert not app.holds("ada")

    receipt = retention.erase_all(metadata=[("user", "ada"), ("friend", "bob")])
    assert (receipt.thread_ids, app.threads()) == (["first", "last"], {"bob's"})
    hashes = "num_nonnulls(remembered, first_metadata, metadata) > 0"
    assert app.sql(f"SELECT thread_id FROM {retention.name('ledger')} WHERE {hashes}") == [
        ("bob's",)
    ]


@pytest.mark.parametrize("triggers", ["ENABLE", "DISABLE"])
def test_thread_that_took_over_an_id_is_not_found_by_its_earlier_user(app, retention, triggers):
    retention.apply(for_threads={"history": {"keepLast": 1, "keepMinutes": 0}})
    talk(app, "shared", user="ada")
    app.turn("shared")
    assert retention.sweep().trimmed == 1
    app.saver.delete_thread("shared")
    app.sql(f"ALTER TABLE checkpoints {triggers} TRIGGER USER")
    talk(app, "shared", user="bob")
    assert retention.erase_all(metadata=[("user", "ada")]).thread_ids == []
    assert app.state("shared")


def test_prefix_takes_leftovers_and_placeholders_too(app, retention):
    retention.apply(HOUR)
    app.compile(chain(ask)).invoke({"log": []}, thread("ada-waiting"))
    retention.wait(61)
    retention.sweep()
    app.turn("ada-torn")
    app.sql("DELETE FROM checkpoints WHERE thread_id = 'ada-torn'")
    assert retention.erase_all(id_prefixes=["ada-"]).thread_ids == ["ada-torn"]
    assert app.threads() == set()


def test_running_graph_is_stopped_with_no_policy(app, retention):
    talk(app, "t", user="ada")
    erase = meanwhile(app, lambda: retention.erase_all(metadata=[("user", "ada")]))
    with refused():
        app.compile(chain(erase)).invoke({"log": []}, thread("t"), durability="sync")
    assert not app.holds("text of t")


def test_any_number_of_metadata_selectors_is_one_pass(app, retention):
    talk(app, "t", user="ada")
    app.clone("t", 300)
    pairs = [(f"key{n % 7}", f"user{n}") for n in range(1000)]
    found, read = rows_read(app, lambda: retention.find(metadata=pairs))
    assert (found.ids, read) == ([], app.value("SELECT count(*) FROM checkpoints"))


def test_threads_that_the_ledger_knows_by_metadata_cost_no_further_pass(app, retention):
    retention.apply(for_threads={"history": {"keepLast": 2, "keepMinutes": 0}})
    talk(app, "t", user="ada")
    app.clone("t", 100)
    assert retention.sweep().trimmed == 101
    app.sql("VACUUM checkpoints")  # Index entries of the trimmed rows would count as read.
    found, read = rows_read(app, lambda: retention.find(metadata=[("user", "ada")]))
    assert len(found.ids) == 101
    assert read < 4 * app.value("SELECT count(*) FROM checkpoints")


@pytest.mark.parametrize("collation", ["C", "en-US-x-icu", "und-x-icu"])
def test_prefix_is_looked_up_in_the_index(app, retention, collation):
    app.sql(f'ALTER TABLE checkpoints ALTER thread_id TYPE text COLLATE "{collation}"')
    app.turn("t", "tenant-9-a", "tenant-z")
    app.clone("t", 500, prefix="tenant")
    found, read = rows_read(app, lambda: retention.find(id_prefixes=["tenant-499", "tenant-z"]))
    assert found.ids == ["tenant-499", "tenant-z"]
    assert read < 30


def test_prefix_finds_the_same_in_every_collation(app):
    app.sql("CREATE COLLATION numbers (provider = icu, locale = 'en-u-kn-true')")
    app.sql("CREATE COLLATION shifted (provider = icu, locale = 'en-u-ka-shifted')")
    dice, letters = random.Random(1), "aAchzZyY019-_ .:%\\éñßαж中\u0301\ud7ff\U0010ffff"
    values = {"".join(dice.choices(letters, k=dice.randint(1, 4))) for _ in range(6000)}
    starts = [*letters, *(each[:2] for each in dice.sample(sorted(values), 40))]
    collations = ["default", "en-US-x-icu", "cs-x-icu", "da-x-icu", "numbers", "shifted"]
    of_the_system = "SELECT collname FROM pg_collation WHERE collname IN ('en_US.utf8', 'C.utf8')"

    async def search():
        async with product.Database(app.uri).session() as session:
            return [await prefixes.starting_with(session, "t", "id", [each]) for each in starts]

    for collation in [*collations, *(name for [name] in app.sql(of_the_system))]:
        app.sql(
            f'DROP TABLE IF EXISTS t; CREATE TABLE t (id text COLLATE "{collation}" PRIMARY KEY)'
        )
        app.sql("INSERT INTO t SELECT unnest(%s::text[])", list(values))
        expected = [{each for each in values if each.startswith(start)} for start in starts]
        assert asyncio.run(search()) == expected, collation


def test_namespace_is_whole_labels_and_takes_its_vectors(new_app, retention):
    store = new_app.store(vectors=True)
    spaces = [
        "users.ada",
        "users.ada.notes",
        "users.adam",
        "users",
        "users.ada:x",
        "a_%.b",
        "abc.b",
    ]
    for space in spaces:
        store.put(tuple(space.split(".")), space, {"text": space})
    new_app.sql(
        "INSERT INTO store (prefix, key, value) "
        "SELECT 'users.ada.' || n % 600, n, '{}' FROM generate_series(1, 1700) AS n"
    )
    wanted = ["users.ada", "users.ada.notes", "a_%"]
    assert retention.find(store_namespaces=wanted).preview.items == 1703
    assert retention.erase_all(store_namespaces=wanted).items == 1703
    kept = {"users.adam", "users", "users.ada:x", "abc.b"}
    assert new_app.keys() == {key for [key] in new_app.sql("SELECT key FROM store_vectors")} == kept
    assert new_app.value("SELECT to_regnamespace('langgraph_ttl')") is None


def test_store_that_is_too_old_to_expire_is_erased(new_app, retention):
    new_app.store().put(("ada",), "k", {})
    new_app.sql("ALTER TABLE store DROP expires_at, DROP ttl_minutes")
    assert (retention.erase_all(store_namespaces=["ada"]).items, new_app.keys()) == (1, set())


def test_items_that_a_trigger_keeps_give_no_receipt(new_app, retention):
    new_app.store().put(("ada",), "k", {})
    new_app.sql(
        "CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
        "CREATE TRIGGER keep BEFORE DELETE ON store FOR EACH ROW EXECUTE FUNCTION keep()"
    )
    with pytest.raises(ProblemError, match="keeps items"):
        retention.erase_all(store_namespaces=["ada"])


def test_missing_tables_are_an_error_and_nothing_goes(app, retention):
    app.turn("t")
    with pytest.raises(ProblemError, match="no store table"):
        retention.erase_all(ids=["t"], store_namespaces=["ada"])
    with pytest.raises(ProblemError, match="no checkpoint tables"):
        Retention(app.uri, "elsewhere").erase_all(ids=["t"])
    assert app.threads() == {"t"}


def test_reader_can_preview_but_not_erase(app, retention, new_role):
    role, uri = new_role()
    retention.apply(HOUR)
    talk(app, "t", user="ada")
    app.sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
    assert Retention(uri).find(metadata=[("user", "ada")]).preview.thread_ids == ["t"]
    with pytest.raises(ProblemError, match="GRANT"):
        Retention(uri).erase_all(metadata=[("user", "ada")])
    assert app.threads() == {"t"}
