"""Every LangGraph client, each as a program of its own."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from devkit import clients, tools
from devkit.processes import run
from tests.retention.harness import App, Oracle, Retention

PROGRAMS = Path(__file__).parent / "programs"
HOUR = {"default_ttl": 60, "sweep_interval_minutes": 5}
RELEASES = {
    "current": (),
    "2.x": ("langgraph==1.0.1", "langgraph-checkpoint-postgres==2.0.25", "psycopg[binary]==3.2.10"),
    # It writes checkpoints in a format older than 4.
    "early 2.x": (
        "langgraph==0.3.34",
        "langgraph-checkpoint==2.0.25",
        "langgraph-checkpoint-postgres==2.0.21",
        "psycopg[binary]==3.2.10",
    ),
}


class Client:
    def __init__(self, uri, schema, command, env, ttl):
        self.command, self.ttl = command, ttl
        self.env = os.environ | env | {"POSTGRES_URI": uri}
        self.app, self.retention = App(uri, schema), Retention(uri, schema)

    def __call__(self, *args, configured=True):
        env = self.env | {"STORE_TTL": json.dumps(self.ttl if configured else {})}
        return json.loads(run([*self.command, *args], env=env))


@pytest.fixture
def js(database_uri, require_program, tmp_path):
    node = require_program("node")
    (tmp_path / "node_modules").symlink_to(clients.node_modules())
    command = [node, shutil.copy(PROGRAMS / "app.mjs", tmp_path), "agents"]
    client = Client(database_uri, "agents", command, {"VECTORS": "1"}, {"defaultTtl": 60})
    with client.app:
        yield client


@pytest.fixture(
    params=[
        ("current", "async", "1"),
        ("2.x", "exit", "1"),
        ("2.x", "async", ""),
        ("early 2.x", "sync", ""),
        "js",
    ],
    ids=str,
)
def client(request, database_uri):
    if request.param == "js":
        yield request.getfixturevalue("js")
        return
    release, mode, vectors = request.param
    env, python = {"VECTORS": vectors}, sys.executable
    if pins := RELEASES[release]:
        # The Python of their time.
        python = str(tools.install("python", "python=3.12") / "python")
        env["PYTHONPATH"] = str(clients.python_packages(*pins, python=python))
    command = [python, PROGRAMS / "app.py", mode]
    client = Client(database_uri, "public", command, env, {"default_ttl": 60})
    with client.app:
        yield client


def test_threads_and_items_expire_and_their_ids_can_be_used_again(client):
    app, retention = client.app, client.retention
    retention.apply(HOUR, HOUR)
    client("turn", "old")
    retention.wait(61)
    assert (retention.sweep().deleted, retention.sweep("store").deleted) == (1, 1)
    assert app.threads() == app.keys() == set()
    assert client("turn", "young", "old", "old") == {"log": ["hi", "hello"] * 2, "profile": "gold"}
    retention.wait(59)
    assert (retention.sweep().deleted, retention.sweep("store").deleted) == (0, 0)
    retention.wait(2)
    assert (retention.sweep().deleted, retention.sweep("store").deleted) == (2, 2)


def test_erasure_takes_threads_and_a_namespace_with_its_vectors(client):
    app, retention = client.app, client.retention
    client("turn", "ada-1", "adam")
    assert retention.erase_all(id_prefixes=["ada-"], store_namespaces=["use", "user.a"]).items == 0
    assert (app.threads(), app.keys()) == ({"adam"}, {"ada-1", "adam"})
    assert retention.erase_all(store_namespaces=["user.notes"]).items == 2
    assert app.keys() == set()
    if client.env["VECTORS"]:
        assert app.sql("TABLE store_vectors") == []


def test_pruned_thread_carries_on_but_not_from_a_removed_checkpoint(client):
    client.retention.apply(HOUR | {"strategy": "keep_latest"})
    client("turn", "t", "t")
    client.retention.wait(61)
    expected = Oracle(client.app).prune()
    assert client.retention.sweep().pruned == client.app.checkpoints("t") == 1
    assert client.app.rows() == expected
    assert 'thread "t" expired' in client("late", "t")
    assert client("turn", "t") == {"log": ["hi", "hello"] * 3, "profile": "gold"}


def test_trimmed_thread_carries_on_but_not_from_a_removed_checkpoint(client):
    client.retention.apply(for_threads={"history": {"keepLast": 4, "keepMinutes": 0}})
    client("turn", *["t"] * 5)
    assert (client.retention.sweep().trimmed, client.app.checkpoints("t")) == (1, 4)
    assert 'thread "t" expired' in client("late", "t")
    assert client("turn", "t") == {"log": ["hi", "hello"] * 6, "profile": "gold"}


@pytest.mark.parametrize("delta", ["", "1"])
def test_js_checkpoints_that_trimming_keeps_read_and_fork_as_in_an_untrimmed_twin(js, delta):
    js.env |= {"DELTA": delta, "SUBGRAPHS": "1", "VECTORS": ""}
    js.retention.apply(for_threads={"history": {"keepLast": 4, "keepMinutes": 0}})
    turns = {f"t{count}": count for count in range(5, 8)}
    js("turn", *(name for name, count in turns.items() for _ in range(count)))
    twin = Oracle(js.app)
    twin.copy()
    assert js.retention.sweep().trimmed == len(turns)
    kept = js("fork-each", *turns)
    js.command[-1] = twin.schema
    ever = js("fork-each", *turns)
    assert 4 * len(turns) <= len(kept) < len(ever) * 0.7
    assert kept == {id_: ever[id_] for id_ in kept}


def assert_late_approval_is_refused(client):
    client.env["ASK"] = "1"
    client.retention.apply(HOUR)
    client("turn", "t")
    client.retention.wait(61)
    assert client.retention.sweep().deleted == 1
    assert 'thread "t" expired' in client("resume", "t")
    assert client("turn", "t")["log"] == ["hi"]
    assert client("resume", "t") == {"log": ["hi", "yes"], "profile": "gold"}


def test_late_approval_is_refused_and_a_fresh_run_asks_again(client):
    assert_late_approval_is_refused(client)


def test_js_delta_channel_begins_again_on_a_placeholder(js):
    js.env["DELTA"] = "1"
    assert_late_approval_is_refused(js)


def test_js_delta_channel_carries_on_before_at_and_after_a_snapshot(js):
    js.env["DELTA"] = "1"
    js.retention.apply(HOUR | {"strategy": "keep_latest"})
    turns = {f"t{count}": count for count in range(1, 7)}
    js("turn", *(name for name, count in turns.items() for _ in range(count)))
    js.retention.wait(61)
    expected = Oracle(js.app).prune()
    assert js.retention.sweep().pruned == len(turns)
    assert js.app.rows() == expected
    assert 1 < js.app.checkpoints("t2") < 6
    for name, count in turns.items():
        assert js("turn", name)["log"] == ["hi", "hello"] * (count + 1)


def test_js_items_get_the_default_from_the_database_without_looking_edited(js):
    js("turn", "earlier", "rewritten", configured=False)
    written = js.app.sql("SELECT updated_at FROM store ORDER BY key")
    both = {"enforceDefault": True, "includeExisting": True}
    assert js.retention.apply(store=HOUR, for_store=both).items_given_expiry == 2
    assert js.app.sql("SELECT updated_at FROM store ORDER BY key") == written
    js.retention.wait(30)
    js("turn", "rewritten", "new", configured=False)
    for deleted in 1, 2:
        js.retention.wait(31)
        assert js.retention.sweep("store").deleted == deleted
    assert js.app.value("SELECT count(*) FROM store_vectors") == 0
