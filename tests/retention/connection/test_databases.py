"""Databases as people have them: schemas, poolers, versions and settings."""

from urllib.parse import urlsplit

import pytest
from psycopg import sql

from devkit.postgres import Postgres, hand_to_server, server_user
from devkit.processes import Daemon, free_ports
from tests.retention.harness import App, Retention, use_every_feature

HOUR = {"default_ttl": 60, "sweep_interval_minutes": 5}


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


@pytest.mark.parametrize(
    "setting",
    [
        "statement_timeout = 100",
        "transaction_timeout = 100",
        "idle_session_timeout = 100",
        "idle_in_transaction_session_timeout = 100",
        "lock_timeout = 1",
        "row_security = off",
        "enable_indexscan = off",
        "standard_conforming_strings = off",
        "search_path = empty, public",
    ],
)
def test_settings_of_the_role_do_not_stop_a_sweep(app, retention, admin, setting):
    retention.apply(HOUR)
    app.turn("slow")
    app.clone("slow", 600)
    app.sql(
        "CREATE SCHEMA empty; CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql "
        "AS 'BEGIN PERFORM pg_sleep(0.15); RETURN OLD; END';"
        "CREATE TRIGGER slowly BEFORE DELETE ON checkpoints FOR EACH ROW "
        "WHEN (OLD.thread_id = 'copy-400') EXECUTE FUNCTION slowly()"
    )
    retention.wait(61)
    app.sql(f"ALTER ROLE CURRENT_USER SET {setting}")
    report = retention.sweep()
    assert (report.deleted, report.stopped, app.threads()) == (601, "Done", set())
