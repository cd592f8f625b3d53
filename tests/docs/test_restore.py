"""The manual's restores, of a dump that another role made on another server."""

import os
import re

import psycopg
import pytest

from devkit.postgres import Postgres
from devkit.processes import run
from tests.docs.manual import ROOT
from tests.retention.harness import App, Retention

HOUR = {"default_ttl": 60}
MANUAL = (ROOT / "docs/operating.md").read_text(encoding="utf-8")
COMMANDS = {
    "empty": re.findall(r"(?m)^pg_restore .*", MANUAL),
    "managed": re.findall(r"(?m)^kubectl exec .* -- ((?:psql .*DROP|pg_restore) .*)", MANUAL),
}


@pytest.mark.parametrize("target", COMMANDS)
def test_another_roles_dump_is_restored_whole_for_the_application(
    postgres, database_uri, tmp_path, target
):
    with App(database_uri) as source:
        source.setup().store(vectors=True).put(("user",), "k", {"text": "a"})
        Retention(database_uri).apply(HOUR)
        source.turn("plain", "never")
        source.sql("SELECT langgraph_ttl.set_thread_ttl('never', NULL)")
        source.sql("GRANT SELECT ON checkpoints TO CURRENT_USER")
    run([postgres.bin / "pg_dump", "-Fc", "-f", tmp_path / "agent.dump", database_uri])

    with Postgres() as server:
        with psycopg.connect(server.admin_uri, autocommit=True) as admin:
            for role in "app", "reader":
                admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{server.password}'")
            admin.execute("CREATE DATABASE app OWNER app")
        with psycopg.connect(server.uri("app"), autocommit=True) as admin:
            admin.execute("CREATE EXTENSION vector")
        with App(uri := server.uri("app", "app")) as app:
            retention = Retention(uri)
            if target == "managed":
                app.setup().turn("replaced")
                retention.apply(HOUR)
            # In the database's pod, the programs connect as the superuser.
            env = {
                "PATH": f"{server.bin}{os.pathsep}{os.environ['PATH']}",
                "EMPTY_DATABASE_URI": uri,
                "PGHOST": "127.0.0.1",
                "PGPORT": str(server.port),
                "PGUSER": "postgres",
                "PGPASSWORD": server.password,
            }
            run(["sh", "-ec", "\n".join(COMMANDS[target])], env=env, cwd=tmp_path)

            assert app.turn("plain")["log"] == ["hi", "hello"] * 2
            assert app.store(vectors=True).search(("user",), query="a")
            retention.apply(HOUR)
            app.sql("GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader")
            assert Retention(server.uri("app", "reader")).report().threads.covered == 1
            retention.wait(61)
            assert (retention.sweep().deleted, app.threads()) == (1, {"never"})
