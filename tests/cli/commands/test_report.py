"""What `lgpersist report` shows."""

import re
import secrets
from urllib.parse import urlsplit

import psycopg
import pytest

from devkit import ROOT
from tests.cli.harness import MOMENT, MONTH, config


def test_report_counts_charts_and_ranks_what_is_stored(lgpersist, app):
    app.talk("earlier")
    lgpersist("apply", lgpersist.write(config(MONTH, MONTH)))
    app.talk("small", "due")
    app.talk("large", say=secrets.token_hex(50_000))
    app.store.put(("notes",), "a", {"a": 1}, ttl=90)
    lgpersist("thread", "ttl", "due", MOMENT)
    lgpersist.wait_until_due(1)

    threads, items = lgpersist("report").out.split("\nStore items\n")
    for row in ("stored +4 ", "covered +3", "due now +1 +frees about", "exempt +1"):
        assert re.search(row, threads)
    assert re.search(r"\n  now +1  █{15}\n", threads)
    assert re.search(r"within \d+ days +2  █{30}\n", threads)
    assert re.search(r"Largest threads\n.*\n  large ", threads)
    assert re.search(r"earlier .* never\n", threads)
    assert re.search("covered +1", items)


def test_report_suggests_lz4_for_long_messages_until_its_statement_has_been_run(lgpersist, app):
    def suggests():
        return lgpersist("report", "--json").json["threads"]["suggestLz4"]

    app.talk("short")
    assert not suggests()
    app.talk("long", say="".join(secrets.token_hex(8) * 3 for _ in range(10_000)))
    assert suggests()

    [statement] = re.findall("ALTER ROLE .*", lgpersist("report").out)
    assert statement in (ROOT / "docs/database.md").read_text()
    app.sql(statement)
    assert not suggests()


@pytest.fixture
def reader_uri(postgres, database_uri, app):
    name, database = f"reader_{secrets.token_hex(4)}", urlsplit(database_uri).path[1:]
    with psycopg.connect(postgres.admin_uri, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'reader' IN ROLE pg_read_all_data")
        admin.execute(f"ALTER ROLE {name} SET default_transaction_read_only = on")
        admin.execute(f'GRANT CONNECT ON DATABASE "{database}" TO {name}')
    return postgres.uri(database, name, "reader")


def test_a_read_only_role_previews_a_policy_on_an_untouched_database(lgpersist, app, reader_uri):
    app.talk("a", "b")
    app.sql(
        """UPDATE checkpoints SET checkpoint = checkpoint || '{"ts": "2020-01-01T00:00:00Z"}'"""
    )
    preview = ["report", lgpersist.write(config(MONTH)), "--database-url", reader_uri]

    assert lgpersist(*preview, "--json").json["threads"]["due"] == 0
    threads = lgpersist(*preview, "--include-existing-threads", "--json").json["threads"]
    assert threads["due"] == 2
    assert threads["dueBytes"] > 0
    printed = lgpersist(*preview).out
    assert "nothing was changed" in printed
    assert re.search("began before policy +2 +see --include-existing-threads", printed)
    assert not app.has_our_schema()


def test_the_audit_fails_while_anything_is_older_than_the_age(lgpersist, app):
    app.talk("a")
    lgpersist("apply", lgpersist.write(config(MONTH)))
    assert "Threads older than 30 days\n  none" in lgpersist("report", "--older-than", MONTH).out

    found = lgpersist("report", "--older-than", "0.000001", "--json", status=1).json
    assert sum(found["threads"]["older"].values()) == 1
    lgpersist("thread", "delete", "a")
    lgpersist("report", "--older-than", "0.000001")


def test_report_on_a_database_with_no_tables_says_so(lgpersist, database_uri):
    assert "no usable tables" in lgpersist("report", "--database-url", database_uri).out


def test_an_audit_that_could_not_look_does_not_pass(lgpersist, app):
    app.sql("CREATE SCHEMA mistaken")
    audit = ["report", "--older-than", MONTH]
    assert "missing or unusable" in lgpersist(*audit, "--schema", "mistaken", status=1).err
    app.sql("ALTER TABLE store DROP expires_at, DROP ttl_minutes")
    assert "missing or unusable" in lgpersist(*audit, status=1).err


def test_thread_names_stay_text(lgpersist, app):
    lgpersist("apply", lgpersist.write(config(MONTH)))
    app.talk("[/bold] :smile: [red]x", "\x1b[2J\x9b\u202e\nnext")
    printed = lgpersist("report").out
    assert "[/bold] :smile: [red]x" in printed
    assert r"\x1b[2J\x9b\u202e\nnext" in printed
    assert lgpersist("report", "--json").out.isascii()
    assert r'"\x1b[2J"' in lgpersist("thread", "delete", "\x1b[2J").out
