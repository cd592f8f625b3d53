"""Roles, their rights and row security, and what becomes of them later."""

import re
import time

import psycopg
import pytest
from langgraph.types import Command

from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import ask, chain, thread
from tests.retention.harness import App, Retention, policy, use_every_feature
from tests.retention.threads.late_runs import refused

HOUR = {"default_ttl": 60, "sweep_interval_minutes": 5}


def test_each_missing_privilege_is_named_as_the_grant_that_mends_it(app, admin, new_role):
    _, uri = new_role()
    retention, grants = Retention(uri), []
    app.store()
    for _ in range(3):
        with pytest.raises(ProblemError, match="GRANT") as raised:
            retention.apply(HOUR, HOUR)
        grants.append(re.search("GRANT.*", str(raised.value))[0])
        admin.execute(grants[-1])
    assert "TRIGGER" in grants[0] and "CREATE ON DATABASE" in grants[2]
    retention.apply(HOUR | {"default_ttl": 1e-6}, HOUR)
    app.turn("t")
    time.sleep(0.1)
    assert retention.sweep().deleted == 1
    assert retention.uninstall() == ["public"]


def test_second_role_gets_its_own_objects_and_cannot_touch_the_firsts(
    app, retention, admin, new_role
):
    role, uri = new_role()
    admin.execute(f"CREATE SCHEMA theirs AUTHORIZATION {role}")
    retention.apply(HOUR)
    with App(uri, "theirs") as theirs:
        with pytest.raises(ProblemError, match="GRANT CREATE ON SCHEMA langgraph_ttl"):
            Retention(uri, "theirs").apply(HOUR)
        admin.execute(f"GRANT CREATE ON SCHEMA langgraph_ttl TO {role}")
        use_every_feature(theirs, Retention(uri, "theirs"))
        app.turn("t")
        assert theirs.sql(f"TABLE {retention.name('ledger_view')}") == []
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            theirs.sql(f"SELECT undated_example FROM {retention.name('policy')}")
        with pytest.raises(ProblemError, match="GRANT app_"):
            Retention(uri, "public").sweep()


def test_writer_needs_no_grant_from_us_but_an_override_needs_delete(app, retention, new_role):
    role, uri = new_role()
    retention.apply(HOUR)
    app.sql(f"GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA public TO {role}")
    with App(uri) as writer:
        writer.turn("t", "own")
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="GRANT DELETE"):
            writer.sql("SELECT langgraph_ttl.set_thread_ttl('own', NULL)")
        app.sql(f"GRANT DELETE ON checkpoints TO {role}")
        writer.sql("SELECT langgraph_ttl.set_thread_ttl('own', NULL)")
    retention.wait(61)
    assert (retention.sweep().deleted, app.threads()) == (1, {"own"})


@pytest.mark.parametrize("installed", [False, True])
def test_read_only_role_can_report(app, retention, new_role, installed):
    role, uri = new_role()
    app.turn("t")
    app.store().put(("user",), "k", {})
    if installed:
        retention.apply(HOUR)
    app.sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
    found = Retention(uri).report(policy(HOUR, for_threads={"includeExisting": True}))
    assert (found.threads.covered, found.store.stored) == (1, 1)
    assert (app.value("SELECT to_regnamespace('langgraph_ttl')") is not None) == installed


def test_role_with_one_connection_sweeps_everything(app, admin, new_role):
    role, uri = new_role(options="CONNECTION LIMIT 1")
    admin.execute(f"GRANT {app.value('SELECT current_user')} TO {role}")
    app.turn("t")
    app.clone("t", 999)
    Retention(app.uri).apply({"default_ttl": 1e-6}, for_threads={"includeExisting": True})
    assert Retention(uri).sweep().deleted == 1000


def grant_what_is_asked(admin, command):
    """Runs each statement that the errors of `command` name, until it succeeds."""
    for _ in range(6):
        try:
            return command()
        except ProblemError as error:
            admin.execute(re.search(r"have this run: (.*;)", str(error))[1])
    raise AssertionError("the remedies did not help")


@pytest.mark.parametrize("force", [False, True])
def test_row_security_that_comes_later_ends_no_override_and_fails_no_write(
    app, postgres, admin, new_role, force
):
    _, uri = new_role()
    sweeper = Retention(uri)
    grant_what_is_asked(admin, lambda: sweeper.apply(HOUR | {"strategy": "keep_latest"}))
    clock = Retention(postgres.uri(admin.info.dbname))
    app.turn("never", "pruned")
    sweeper.set_ttl("never", None)
    clock.wait(61)
    assert sweeper.sweep().pruned == 1
    app.sql("ALTER TABLE checkpoints ENABLE ROW LEVEL SECURITY")
    app.sql("CREATE POLICY own ON checkpoints TO CURRENT_USER USING (true)")
    if force:
        app.sql("ALTER TABLE checkpoints FORCE ROW LEVEL SECURITY")
    assert app.turn("new", "never", "pruned")["log"] == ["hi", "hello"] * 2
    with pytest.raises(ProblemError, match="NO FORCE" if force else "connect as its owner"):
        sweeper.sweep()
    clock.wait(61)
    assert grant_what_is_asked(admin, sweeper.sweep).pruned == 2
    assert sweeper.deadlines()["never"] is None
    assert app.checkpoints("never") == 6


def test_tenant_can_neither_list_nor_expire_the_threads_of_another(app, retention, new_role):
    role, uri = new_role()
    retention.apply(HOUR)
    app.turn("mine", "theirs")
    app.sql(f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role}")
    app.sql("ALTER TABLE checkpoints ENABLE ROW LEVEL SECURITY")
    app.sql("CREATE POLICY own ON checkpoints USING (thread_id LIKE 'mine%')")
    app.sql("CREATE POLICY shared ON checkpoints FOR SELECT USING (thread_id = 'read only')")
    app.turn("read only")
    before, rows = retention.deadlines(), app.rows()
    with App(uri) as tenant:
        listed = tenant.sql(f"SELECT thread_id FROM {retention.name('ledger_view')} ORDER BY 1")
        assert listed == [("mine",), ("read only",)]
        for thread_id in "theirs", "read only", "not yet":
            for statement in (
                "SELECT langgraph_ttl.set_thread_ttl(%s, 1)",
                f"INSERT INTO {retention.name('override_requests')} "
                "(thread_id, minutes, deletable) VALUES (%s, 1, 99)",
            ):
                with pytest.raises(psycopg.errors.InsufficientPrivilege, match="row-level"):
                    tenant.sql(statement, thread_id)
        tenant.sql("SELECT langgraph_ttl.set_thread_ttl('mine', NULL)")
    assert (retention.deadlines(), app.rows()) == (before | {"mine": None}, rows)


def test_next_short_lived_role_takes_over_with_no_grant(app, admin, new_role):
    owner = app.value("SELECT current_user")
    first, second = (new_role(options=f"IN ROLE {owner}") for _ in range(2))
    Retention(first[1]).apply(HOUR)
    admin.execute(f"DROP OWNED BY {first[0]}; DROP ROLE {first[0]}")
    app.turn("t")
    Retention(app.uri).wait(61)
    assert Retention(second[1]).sweep().deleted == 1
    with refused():
        app.compile().invoke({"log": []}, thread("t", checkpoint_id="gone"))


@pytest.mark.parametrize(
    "revoke",
    [
        "ALL ON ALL TABLES IN SCHEMA public",
        "ALL ON ALL TABLES IN SCHEMA public, langgraph_ttl",
        "ALL ON ALL FUNCTIONS IN SCHEMA langgraph_ttl",
        "ALL ON SCHEMA public, langgraph_ttl",
    ],
)
def test_writes_go_on_when_our_role_loses_its_rights_and_the_next_takes_over(
    app, postgres, admin, new_role, revoke
):
    (first, first_uri), (second, second_uri) = new_role(), new_role()
    store, settings = app.store(), {"for_store": {"enforceDefault": True}}
    admin.execute("REVOKE ALL ON SCHEMA public FROM PUBLIC")
    grant_what_is_asked(admin, lambda: Retention(first_uri, "public").apply(HOUR, HOUR, **settings))
    app.turn("never", "earlier")
    Retention(first_uri, "public").set_ttl("never", None)
    admin.execute(f"REVOKE {revoke} FROM {first}; ALTER ROLE {first} NOLOGIN")
    assert app.turn("meanwhile", "earlier", "never")["log"] == ["hi", "hello"] * 2
    store.put(("user",), "k", {})

    successor = Retention(second_uri, "public")
    # Or it would have these only through the first, whose place it is to take.
    admin.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {second}")
    grant_what_is_asked(admin, lambda: successor.apply(HOUR, HOUR, **settings))
    Retention(postgres.uri(admin.info.dbname)).wait(61)
    assert (successor.sweep().deleted, app.threads()) == (2, {"never"})
    with refused("earlier"):
        app.compile().invoke({"log": []}, thread("earlier", checkpoint_id="gone"))


def test_administrators_command_does_not_lock_the_sweeping_role_out(app, admin, postgres, new_role):
    sweeper = Retention(new_role()[1])
    grant_what_is_asked(admin, lambda: sweeper.apply(HOUR))
    app.turn("t")
    assert Retention(postgres.uri(admin.info.dbname)).erase("t") == ["t"]
    assert sweeper.sweep().stopped == "Done"


def test_role_that_may_not_insert_still_stops_a_late_approval(app, admin, postgres, new_role):
    sweeper = Retention(new_role()[1])
    grant_what_is_asked(admin, lambda: sweeper.apply(HOUR))
    graph = app.compile(chain(ask))
    graph.invoke({"log": ["private"]}, thread("t"))
    Retention(postgres.uri(admin.info.dbname)).wait(61)
    assert (sweeper.sweep().deleted, app.checkpoints("t"), app.holds("private")) == (1, 1, False)
    with refused():
        graph.invoke(Command(resume="yes"), thread("t"))
