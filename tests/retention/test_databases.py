"""Databases as people have them: schemas, roles, poolers, versions and URIs."""

import re
import secrets
import time
from urllib.parse import urlsplit

import psycopg
import pytest
from psycopg import sql

from devkit.postgres import Postgres, hand_to_server, server_user
from devkit.processes import Daemon, free_ports
from langgraph_persistence.spec.errors import ProblemError
from tests.retention.graphs import chain, delta_state, say, thread
from tests.retention.harness import DAY, App, Retention, policy

HOUR = {"default_ttl": 60, "sweep_interval_minutes": 5}


def use_every_feature(app, retention):
    app.setup().turn("earlier")
    app.clone("earlier", 300)
    store = app.store(vectors=True)
    store.put(("user",), "earlier", {"text": "a"})
    included = {"includeExisting": True}
    settings = {"for_threads": included, "for_store": included | {"enforceDefault": True}}
    retention.apply(HOUR | {"strategy": "keep_latest"}, HOUR, **settings)
    app.compile(chain(say("hello"), state=delta_state(5))).invoke({"log": []}, thread("delta"))
    store.put(("user",), "later", {"text": "b"})
    retention.set_ttl("earlier", None)
    retention.wait(61)
    assert retention.report().threads.due == retention.sweep().pruned == 301
    assert retention.report().store.due == retention.sweep("store").deleted == 2
    retention.apply(HOUR, **settings)
    retention.wait(DAY)
    assert retention.sweep().deleted == 301
    assert retention.erase("earlier") == ["earlier"]
    assert app.threads() == set()
    assert retention.uninstall() == [app.schema]


@pytest.fixture
def admin(postgres, database_uri):
    with psycopg.connect(postgres.uri(urlsplit(database_uri).path[1:]), autocommit=True) as admin:
        yield admin


@pytest.fixture
def new_role(postgres, admin):
    def create(password="secret", options=""):
        name = f"Role {secrets.token_hex(4)}"
        create = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {} " + options)
        admin.execute(create.format(sql.Identifier(name), password))
        return f'"{name}"', postgres.uri(admin.info.dbname, name, password)

    return create


@pytest.mark.parametrize("schema", ["Mixed Case", "a\"; '$$ --%s {{policy}}\\ é"])
def test_any_schema_name_works_and_stays_text(new_app, schema):
    new_app.connection.execute(sql.SQL("CREATE SCHEMA {}").format(sql.Identifier(schema)))
    with App(new_app.uri, schema) as app:
        use_every_feature(app, Retention(app.uri, schema))


def test_postgresql_15_works():
    with Postgres(15, {"fsync": "off"}) as server, App(server.create_database()) as app:
        use_every_feature(app, Retention(app.uri))


def test_everything_works_through_pgbouncer_in_transaction_mode(
    postgres, database_uri, require_program
):
    program, direct, [port] = require_program("pgbouncer"), urlsplit(database_uri), free_ports(1)
    users, config = postgres.directory / "users.txt", postgres.directory / "pgbouncer.ini"
    users.write_text(f'"{direct.username}" "{direct.password}"')
    config.write_text(
        f"""[databases]
* = host=127.0.0.1 port={direct.port}
[pgbouncer]
pool_mode = transaction
min_pool_size = 4
server_round_robin = 1
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {users}
"""
    )
    log = postgres.directory / "pgbouncer.log"
    pooler = Daemon([program, hand_to_server(config)], log, **server_user())
    try:
        pooler.wait_until(lambda: "process up" in log.read_text())
        with App(database_uri.replace(f":{direct.port}/", f":{port}/")) as app:
            use_every_feature(app, Retention(app.uri))
            assert app.value("SHOW lock_timeout") == "0"
    finally:
        pooler.stop()


def test_strict_role_defaults_do_not_change_our_work(new_app):
    new_app.sql("ALTER ROLE CURRENT_USER SET default_transaction_isolation = serializable")
    new_app.sql("ALTER ROLE CURRENT_USER SET timezone = 'Pacific/Chatham'")
    new_app.sql("ALTER ROLE CURRENT_USER SET datestyle = 'ISO, DMY'")
    use_every_feature(new_app, Retention(new_app.uri))


def test_two_schemas_that_share_thread_ids_each_follow_their_own_policy(app, retention):
    app.sql("CREATE SCHEMA other")
    other = app.enter_context(App(app.uri, "other")).setup()
    by_search_path = Retention(f"{app.uri}?options=-c%20search_path%3Dother")
    retention.apply({"default_ttl": 6000})
    assert by_search_path.apply(HOUR).schema_name == "other"
    for each in app, other:
        each.turn("t", "own")
    app.sql("SELECT langgraph_ttl.set_thread_ttl('own', 1)")
    other.sql("SELECT langgraph_ttl.set_thread_ttl('own', NULL)")
    for each in retention, Retention(app.uri, "other"):
        each.wait(61)
        each.sweep()
    assert (app.threads(), other.threads()) == ({"t"}, {"own"})
    assert Retention(app.uri, "other").uninstall() == ["other"]
    assert retention.sweep().stopped == "Done"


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


@pytest.mark.parametrize(
    "dress",
    [
        lambda uri: f" {uri}\r\n",
        lambda uri: uri.replace("postgresql:", "postgres:"),
        lambda uri: uri.replace("postgresql:", "postgresql+psycopg:"),
        lambda uri: uri.replace("%23", "#").replace("%3F", "?").replace("%5B", "["),
        lambda uri: f"{uri}?connect_timeout=5&keepalives=1&sslmode=prefer&application_name=a+b&",
        lambda uri: uri.replace("@127.0.0.1", f"@127.0.0.1:{free_ports(1)[0]},127.0.0.1"),
    ],
)
def test_uri_works_as_libpq_reads_it(new_role, dress):
    _, uri = new_role("p@ss/w#rd?[+ %é")
    assert Retention(dress(uri)).report().schema_name == "public"


@pytest.mark.parametrize(
    ("uri", "reason"),
    [
        ("postgresql://app:sec@ret-hunter2@127.0.0.1/db", "InvalidDatabaseURL"),
        ("postgresql://app:sec/hunter2@127.0.0.1/db", "InvalidDatabaseURL"),
        ("postgresql://app:hunter2", "InvalidDatabaseURL"),
        ("postgresql://app:hunter2@127.0.0.1:{port}/db?sslmod=require", "InvalidDatabaseURL"),
        ("postgresql://app:hunter2@127.0.0.1:{port}/db?sslmode=yes", "InvalidDatabaseURL"),
        ("mysql://app:hunter2@127.0.0.1/db", "InvalidDatabaseURL"),
        ("postgresql://app:hunter2@127.0.0.1:{port}/postgres", "AuthenticationFailed"),
        (
            "postgresql://app:hunter2@127.0.0.1:{port}/db?channel_binding=require",
            "DatabaseUnreachable",
        ),
        ("postgresql://app:hunter2@127.0.0.1:{closed}/db", "DatabaseUnreachable"),
    ],
)
def test_bad_uri_is_named_without_its_password(postgres, uri, reason):
    with pytest.raises(ProblemError) as raised:
        Retention(uri.format(port=postgres.port, closed=free_ports(1)[0])).report()
    assert raised.value.problem.reason == reason
    assert "hunter2" not in str(raised.value)
