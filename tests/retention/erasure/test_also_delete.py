"""The application's own rows go with their thread, and only then."""

import re
import uuid

import psycopg
import pytest
from langgraph.types import Command

from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import ask, chain, thread
from tests.retention.harness import DAY, App
from tests.retention.threads.late_runs import refused

HOUR = {"default_ttl": 60}
CHATS = {"table": "chats", "column": "id"}


def also(*tables):
    return {"for_threads": {"alsoDelete": list(tables or [CHATS])}}


@pytest.fixture(autouse=True)
def _table(app):
    app.sql("CREATE TABLE chats (id text PRIMARY KEY)")


def start(app, *thread_ids):
    app.sql("INSERT INTO chats SELECT unnest(%s::text[])", list(thread_ids))
    app.turn(*thread_ids)


def chats(app, table="chats"):
    return {row[0] for row in app.sql(f"SELECT id::text FROM {table}")}


def expire(retention):
    retention.wait(61)
    return retention.sweep()


def test_rows_go_on_expiry_and_on_every_kind_of_erasure(app, retention):
    assert retention.apply(HOUR, **also()).warnings == []
    start(app, "expires")
    retention.wait(61)
    start(app, "by id", "by prefix", "by function", "kept")
    app.sql("INSERT INTO chats VALUES ('empty'), ('empty too'), ('not begun')")
    assert retention.sweep().deleted == 1
    retention.erase("by id")
    receipt = retention.erase_all(id_prefixes=["by p"], ids=["empty"])
    app.sql(
        "SELECT langgraph_ttl.erase_thread(id) FROM unnest('{by function, empty too}'::text[]) id"
    )
    assert (chats(app), app.threads()) == ({"kept", "not begun"}, {"kept"})
    assert receipt.also_delete == ["chats"]


def test_pruning_and_a_dry_run_leave_them(app, retention):
    retention.apply(HOUR, dryRun=True, **also())
    start(app, "t")
    assert expire(retention).backlog == 1
    retention.apply(HOUR | {"strategy": "keep_latest"}, **also())
    assert (expire(retention).pruned, chats(app)) == (1, {"t"})


def test_row_for_a_thread_yet_to_begin_outlasts_a_placeholder_and_an_override(app, retention):
    retention.apply(HOUR, **also())
    app.compile(chain(ask)).invoke({"log": []}, thread("again"))
    expire(retention)
    retention.set_ttl("not begun", 1)
    app.sql("INSERT INTO chats VALUES ('again'), ('not begun')")
    retention.wait(8 * DAY)
    retention.sweep()
    assert (app.threads(), chats(app)) == (set(), {"again", "not begun"})


def test_names_and_ids_are_only_text(app, retention):
    app.sql(
        "CREATE COLLATION loose "
        "(provider = icu, locale = 'und-u-ks-level2', deterministic = false);"
        'CREATE SCHEMA "a.B"; CREATE TABLE "a.B"."x""; $$ %s" ("I\'d \\ %I" varchar COLLATE loose);'
    )
    table = {"schema": "a.B", "table": 'x"; $$ %s', "column": "I'd \\ %I"}
    retention.apply(HOUR, **also(table))
    name, due = '"a.B"."x""; $$ %s"', ["a%", "b_", "c\\", "d'\"", "Case", "{e,f}", "NULL"]
    kept = ["ab", "bc", "c", "case", "e"]
    app.sql(f"INSERT INTO {name.replace('%', '%%')} SELECT unnest(%s::text[])", due + kept)
    app.turn(*due)
    assert expire(retention).deleted == len(due)
    assert {row[0] for row in app.sql(f"TABLE {name}")} == set(kept)


def test_uuid_column_takes_any_spelling_and_passes_over_other_ids(app, retention):
    plain, capitals, digits, twin, kept = (uuid.uuid4() for _ in range(5))
    app.sql("CREATE DOMAIN key AS uuid; CREATE TABLE typed (id key PRIMARY KEY)")
    app.sql("INSERT INTO typed SELECT unnest(%s::uuid[])", [plain, capitals, digits, twin, kept])
    retention.apply(HOUR, **also({"table": "typed", "column": "id"}))
    app.turn(str(plain), str(capitals).upper(), digits.hex, twin.hex, "no uuid", f"{kept}\n")
    retention.wait(61)
    app.turn(str(twin))
    assert retention.sweep().deleted == 6
    assert chats(app, "typed") == {str(twin), str(kept)}


def test_tables_may_be_listed_in_any_order_and_a_held_row_keeps_its_thread(app, retention):
    app.sql("CREATE TABLE messages (id text REFERENCES chats); CREATE INDEX ON messages (id)")
    app.sql("CREATE TABLE invoices (id text REFERENCES chats)")
    retention.apply(HOUR, **also(CHATS, {"table": "messages", "column": "id"}))
    start(app, "free", "held")
    app.sql("INSERT INTO messages TABLE chats; INSERT INTO invoices VALUES ('held')")
    retention.wait(61)
    before, report = app.rows("held"), retention.sweep()
    assert (report.deleted, report.failed, app.rows()) == (1, 1, before)
    assert "invoices" in report.warnings[0].message
    with pytest.raises(ProblemError, match="invoices"):
        retention.erase("held")
    assert chats(app) == chats(app, "messages") == app.threads() == {"held"}


def test_a_batch_is_one_statement(app, retention):
    app.sql(
        "CREATE TABLE calls (); CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN INSERT INTO calls DEFAULT VALUES; RETURN NULL; END';"
        "CREATE TRIGGER note AFTER DELETE ON chats EXECUTE FUNCTION note()"
    )
    retention.apply(HOUR, **also())
    app.turn("t")
    app.clone("t", 99)
    app.sql("INSERT INTO chats SELECT DISTINCT thread_id FROM checkpoints")
    assert expire(retention).deleted == 100
    assert (chats(app), app.value("SELECT count(*) FROM calls")) == (set(), 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE chats", "no table public.chats"),
        ("ALTER TABLE chats RENAME id TO key", "public.chats has no column id"),
        ("ALTER TABLE chats ALTER id TYPE integer USING 1", "is integer, and must be text"),
        ("DROP TABLE chats; CREATE VIEW chats AS SELECT '' AS id", "is not a table"),
        (
            "REVOKE DELETE ON chats FROM CURRENT_USER",
            r"GRANT SELECT \(id\), DELETE ON public.chats",
        ),
    ],
)
def test_no_thread_goes_while_a_table_cannot_be_used(app, retention, change, cause):
    retention.apply(HOUR, **also())
    start(app, "t")
    app.sql(change)
    retention.wait(61)
    for report in retention.apply(HOUR, **also()), retention.sweep(dry_run=True):
        [warning] = report.warnings
        assert warning.reason == "AlsoDeleteBlocked" and re.search(cause, warning.message)
    for command in retention.sweep, lambda: retention.erase_all(ids=["t"]):
        with pytest.raises(ProblemError, match=cause):
            command()
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match=cause):
        app.sql("SELECT langgraph_ttl.erase_thread('t')")
    assert app.state("t") == {"log": ["hi", "hello"]}


def test_missing_index_is_a_warning_that_gives_the_statement(app, retention):
    app.sql("ALTER TABLE chats DROP CONSTRAINT chats_pkey")
    [warning] = retention.apply(HOUR, **also()).warnings
    start(app, "t")
    report = expire(retention)
    assert (warning.reason, report.warnings, chats(app)) == ("MissingIndex", [warning], set())
    app.sql(warning.message.partition("run: ")[2])
    assert retention.sweep().warnings == []


def test_our_owners_rights_are_not_lent_to_a_caller(app, retention, new_role):
    role, uri = new_role()
    retention.apply(HOUR, **also())
    start(app, "t")
    app.sql(f"GRANT ALL ON checkpoints, checkpoint_blobs, checkpoint_writes TO {role}")
    with App(uri) as caller:
        with pytest.raises(psycopg.Error, match=r"GRANT .* public.chats") as refusal:
            caller.sql("SELECT langgraph_ttl.erase_thread('t')")
        assert chats(app) == app.threads() == {"t"}
        app.sql(re.search("GRANT.*", str(refusal.value))[0])
        assert caller.value("SELECT langgraph_ttl.erase_thread('t')")
    assert chats(app) == app.threads() == set()


def test_sweep_refuses_a_table_whose_rows_are_hidden_from_it(app, retention):
    retention.apply(HOUR, **also())
    start(app, "t")
    app.sql("ALTER TABLE chats ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    with pytest.raises(ProblemError, match=r"row-level security hides rows of public\.chats"):
        expire(retention)
    assert app.threads() == {"t"}


def test_table_may_also_erase_its_threads_by_a_trigger(app, retention):
    retention.apply(HOUR, **also())
    app.sql(
        "CREATE FUNCTION erase() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN PERFORM langgraph_ttl.erase_thread(OLD.id); RETURN NULL; END';"
        "CREATE TRIGGER erase AFTER DELETE ON chats FOR EACH ROW EXECUTE FUNCTION erase()"
    )
    start(app, "deleted", "erased", "waiting")
    graph = app.compile(chain(ask))
    graph.invoke({"log": ["private"]}, thread("waiting"))
    app.sql(
        "INSERT INTO chats VALUES ('empty'); DELETE FROM chats WHERE id IN ('deleted', 'empty')"
    )
    assert retention.erase("erased") == ["erased"]
    assert (expire(retention).deleted, chats(app), app.holds("private")) == (1, set(), False)
    assert app.threads() == {"waiting"}
    with refused("waiting"):
        graph.invoke(Command(resume="yes"), thread("waiting"))
