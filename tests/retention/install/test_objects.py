"""What we put in a database: its text, its versions and its removal."""

import os
import re
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from langgraph_persistence.retention.connection.queries import FOLDER
from langgraph_persistence.retention.install import objects
from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import ask, chain, thread
from tests.retention.harness import DAY, contents

HOUR = {"default_ttl": 60}
GOLDEN = Path(__file__).parent / "golden.sql"


def test_uninstall_removes_our_objects_and_no_row(app, retention):
    store = app.store()
    retention.apply(HOUR, HOUR, for_store={"enforceDefault": True})
    app.turn("t")
    store.put(("n",), "k", {})
    rows = app.rows()
    assert retention.uninstall() == ["public"]
    assert (app.rows(), app.keys()) == (rows, {"k"})
    assert app.value("SELECT to_regnamespace('langgraph_ttl')") is None
    assert app.value("SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal") == 0
    assert app.turn("t")
    assert retention.uninstall() == []


def test_released_migrations_never_change():
    released = [FOLDER / "migrations" / "1.sql"]
    digests = {file.stem: sha256(file.read_bytes()).hexdigest()[:12] for file in released}
    assert digests == {"1": "d45e90d1d0dc"}


def test_database_of_a_later_release_is_refused(app, retention):
    retention.apply(HOUR)
    app.sql(f"UPDATE {retention.name('policy')} SET format = format + 1")
    with pytest.raises(ProblemError, match="upgrade lgpersist"):
        retention.sweep()


def test_sweep_replaces_the_trigger_functions_of_another_release(app, retention):
    retention.apply(HOUR)
    app.sql(
        f"UPDATE {retention.name('policy')} SET functions_digest = 'other';"
        f"CREATE OR REPLACE FUNCTION {retention.name('on_task_write')}() RETURNS trigger "
        "LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"
    )
    retention.sweep()
    app.turn("t")
    assert app.state("t") == {"log": ["hi", "hello"]}


def lgpersist_sql(*args):
    command = [Path(sys.executable).with_name("lgpersist"), "sql", *args]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_printed_sql_is_the_golden_file():
    """Rewrite it with UPDATE_GOLDEN=1. After a release, a change also raises objects.VERSION."""
    if os.environ.get("UPDATE_GOLDEN"):
        GOLDEN.write_text(lgpersist_sql())
    assert lgpersist_sql() == GOLDEN.read_text()


def test_printed_sql_is_what_apply_installs(app, retention, postgres):
    def definitions():
        dump = postgres.run("pg_dump", "--schema-only", "--dbname", app.uri)
        return re.sub(r"(?m)^.(un)?restrict .*", "", dump)

    app.store()
    retention.apply(HOUR, HOUR, for_store={"enforceDefault": True})
    applied = definitions()
    retention.uninstall()
    app.connection.execute(lgpersist_sql("--schema", "public"))
    assert definitions() == applied


def test_every_table_view_and_function_has_a_comment(app, retention):
    retention.apply(HOUR)
    ours = "'langgraph_ttl'::regnamespace"
    comments = app.sql(
        "SELECT proname::text, obj_description(oid, 'pg_proc') FROM pg_proc "
        f"WHERE pronamespace = {ours} "
        "UNION ALL SELECT relname, obj_description(oid, 'pg_class') FROM pg_class "
        f"WHERE relnamespace = {ours} AND relkind <> 'i'"
    )
    assert len(comments) > 20
    assert [name for name, comment in comments if not comment] == []


def test_uninstall_takes_placeholders_with_it(app, retention):
    retention.apply(HOUR)
    app.compile(chain(ask)).invoke({"log": []}, thread("t"))
    retention.wait(61)
    retention.sweep()
    assert app.threads() == {"t"}
    retention.uninstall()
    assert app.threads() == set()


@pytest.mark.parametrize("command", ["dry run", "sweep", "apply", "erase"])
def test_older_program_leaves_newer_functions_alone(app, retention, monkeypatch, command):
    with monkeypatch.context() as later_release:
        later_release.setattr(objects, "VERSION", objects.VERSION + 1)
        retention.apply(HOUR)
    app.turn("t")
    retention.wait(DAY)
    before = contents(app)
    with pytest.raises(ProblemError, match="upgrade lgpersist"):
        {
            "dry run": lambda: retention.sweep(dry_run=True),
            "sweep": retention.sweep,
            "apply": lambda: retention.apply({"default_ttl": 1}),
            "erase": lambda: retention.erase("t"),
        }[command]()
    assert contents(app) == before


def test_shared_function_is_replaced_only_by_a_later_version(app, retention, monkeypatch):
    def version():
        source = app.value("SELECT prosrc FROM pg_proc WHERE proname = 'set_thread_ttl'")
        return int(re.search(r"Version (\d+)", source)[1])

    retention.apply(HOUR)
    first = version()
    app.sql("CREATE SCHEMA later; CREATE SCHEMA earlier")
    with monkeypatch.context() as later_release:
        later_release.setattr(objects, "VERSION", first + 1)
        type(retention)(app.uri, "later").apply(HOUR)
    type(retention)(app.uri, "earlier").apply(HOUR)
    assert version() == first + 1


@pytest.mark.parametrize("by_policy", [False, True])
def test_dry_run_changes_nothing_and_counts_threads_that_the_ledger_lacks(
    new_app, retention, by_policy
):
    store = {"default_ttl": 60, "sweep_interval_minutes": 5}
    retention.apply(HOUR, store, dryRun=by_policy)
    new_app.setup().turn("t")
    new_app.store().put(("user",), "k", {}, ttl=1)
    new_app.sql(f"UPDATE {retention.name('policy')} SET functions_digest = 'another build'")
    retention.wait(61)
    before = contents(new_app)
    for target in "threads", "store":
        assert retention.sweep(target, dry_run=not by_policy).backlog == 1
    assert contents(new_app) == before
