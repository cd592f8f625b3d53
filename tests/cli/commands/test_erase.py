"""`lgpersist erase` and `--also-delete`, as a person and a script use them."""

import json
import os
import subprocess
from contextlib import suppress

import pytest

from langgraph_persistence.spec.resource import API_VERSION, KIND
from tests.cli.harness import MOMENT, PROGRAM, config

ADA = "--id-prefix", "ada-", "--store-namespace", "users.ada"


@pytest.fixture
def users(app):
    app.talk("ada-1", "ada-2", "bob-1")
    app.store.put(("users", "ada"), "k", {})
    return app


def test_with_no_terminal_it_only_shows_until_yes_is_given(lgpersist, users):
    shown = lgpersist("erase", *ADA, stdin=b"y\n")
    assert shown.out.splitlines() == [
        'Found 2 threads and 1 store item in the schema "public".',
        "  ada-1",
        "  ada-2",
    ]
    assert "add --yes" in shown.err
    preview = lgpersist("erase", *ADA, "--json").json
    assert len(users.threads()) == 3 and not users.has_our_schema()
    receipt = lgpersist("erase", *ADA, "--json", "--yes").json
    assert (receipt["threadIds"], receipt["items"], receipt["erased"]) == (
        ["ada-1", "ada-2"],
        1,
        True,
    )
    assert preview == receipt | {"erased": False, "erasedAt": None}
    assert (users.threads(), users.store.get(("users", "ada"), "k")) == ({"bob-1"}, None)


@pytest.mark.parametrize(("answer", "erased"), [(b"y\n", True), (b"\n", False), (b"\x04", False)])
def test_on_a_terminal_it_asks(users, answer, erased):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [PROGRAM, "erase", *ADA, "--json"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert "ada-2" in done.stderr and "[y/N]" in done.stderr
    assert json.loads(done.stdout)["erased"] == erased == (users.threads() == {"bob-1"})


def test_on_a_terminal_it_shows_its_progress(users):
    screen, terminal = os.openpty()
    command, env = [PROGRAM, "erase", *ADA, "--yes"], os.environ | {"TERM": "xterm"}
    shown = b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env):
        os.close(terminal)
        # Reading fails once the command has closed its end.
        with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):
            while chunk := reader.read(4096):
                shown += chunk
    assert "Erasing store items: 1" in shown.decode() and "━" in shown.decode()


def test_ids_are_read_as_people_save_them(lgpersist, app):
    app.talk("a", "é b", "c\u2028d", "kept")
    text = "a\né b\nc\u2028d\n"
    for content in (
        text.rstrip().encode(),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-16"),
        text.replace("\n", "\r").encode(),
        text.replace("\n", " \t\n\n \n").encode(),
        text.encode("utf-8-sig") * 2,
    ):
        for file in lgpersist.write(content, "ids.txt"), "-":
            found = lgpersist("erase", "--ids", file, "--json", stdin=content).json
            assert (found["threadIds"], found["notFound"]) == (["a", "c\u2028d", "é b"], [])
    done = lgpersist("erase", "--ids", "ids.txt", "--ids", "-", "--yes", stdin=b"typo")
    assert done.out.endswith("No thread is stored for 1 id:\n  typo\n")
    assert app.threads() == {"kept"}


def test_bad_selectors_are_refused_by_name_and_nothing_goes(lgpersist, users):
    def ids(content):
        return "--ids", lgpersist.write(content, f"{len(content)}.txt")

    assert "give --metadata, --id-prefix" in lgpersist.refuses("erase", "--yes")
    for arguments, words in [
        (("--id-prefix", ""), "--id-prefix is empty"),
        (("--store-namespace", " "), "--store-namespace is empty"),
        (("--store-namespace", "users."), "has an empty label"),
        (("--metadata", "user_id="), '"user_id" has an empty value'),
        (("--metadata", "secret"), "needs a key and a value"),
        (("--metadata", "source=loop"), '"source" is a key that LangGraph sets'),
        (("--metadata", "=secret"), "needs a key and a value"),
        (("--metadata", "key=secret\udcff"), "not UTF-8"),
        ([f"--metadata=k{n}=v" for n in range(101)], "limit of 100"),
        (["--id-prefix=x"] * 10_000, "limit of 10,000"),
        (("--ids", "absent.txt"), "absent.txt can't be read"),
        (ids(b"\r\n\r\n"), "is empty"),
        (ids("caf\xe9\n".encode("cp1252")), "save it as UTF-8"),
        (ids(b"ada-1\nb\0\n"), "NUL byte in line 2"),
        (ids(b"x" * 2001), "2,000 bytes in line 1"),
        (ids(b"x\n" * 2**22 + b"x"), "limit of 8 MiB"),
    ]:
        message = lgpersist.refuses("erase", "--yes", *ADA, *arguments)
        assert words in message and "secret" not in message
    assert len(users.threads()) == 3


def test_also_delete_is_an_option(lgpersist, app):
    app.sql(
        "CREATE TABLE chats (id text PRIMARY KEY); INSERT INTO chats VALUES ('t'), ('u')",
        prepare=False,
    )
    file = lgpersist.write(config(MOMENT))
    assert "rows in chats go" in lgpersist("apply", file, "--also-delete", "chats.id").out
    app.talk("t")
    lgpersist.wait_until_due(1)
    lgpersist("sweep", "threads")
    assert app.sql("TABLE chats").fetchall() == [{"id": "u"}]
    resource = lgpersist("manifest", file, "--name=a", "--also-delete=s.t.c", "--json").json
    assert resource["spec"]["retention"]["threads"] == {
        "alsoDelete": [{"schema": "s", "table": "t", "column": "c"}]
    }
    for tables, words in [
        (["chats"], "give TABLE.COLUMN"),
        (["checkpoints.thread_id"], "checkpoints is one of those"),
        ([f"t{n}.id" for n in range(21)], "20"),
    ]:
        options = [f"--also-delete={each}" for each in tables]
        assert words in lgpersist.refuses("apply", file, *options)


@pytest.mark.parametrize("added", [[], ["notes"]])
def test_tables_of_a_manifest_are_kept(lgpersist, app, added):
    spec = {"retention": {"threads": {"alsoDelete": [{"table": "chats", "column": "id"}]}}}
    resource = {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "a"}, "spec": spec}
    options = [f"--also-delete={table}.id" for table in added]
    lgpersist("apply", lgpersist.write(resource, "agent.json"), *options)
    assert lgpersist("erase", "--id-prefix=a", "--json").json["alsoDelete"] == ["chats", *added]
