"""Each recipe, run as it is written, and then held to what it promises."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from devkit import clients
from devkit.processes import Daemon, free_ports, run
from tests.cli.harness import MONTH, PROGRAM, config
from tests.docs import manual
from tests.retention.graphs import ask, chain, thread
from tests.retention.harness import DAY, App, Retention

AEGRA_PINS = Path(__file__).with_name("aegra-requirements.txt").read_text().split()
AEGRA_PROJECT = Path(__file__).with_name("aegra_project")


@pytest.fixture
def app(database_uri):
    with App(database_uri) as app:
        yield app


@pytest.fixture
def retention(database_uri):
    return Retention(database_uri)


@pytest.fixture
def follow(postgres, database_uri, tmp_path, monkeypatch):
    """Writes the files among some examples, runs the others, and returns the last one's output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POSTGRES_URI", database_uri)
    monkeypatch.setenv("PATH", str(Path(PROGRAM).parent), prepend=os.pathsep)
    programs = {
        "sh": lambda text: ["bash", "-euc", text],
        "python": lambda text: [sys.executable, "-c", text],
        "sql": lambda text: [postgres.bin / "psql", "-X", database_uri, "-c", text],
    }

    def follow(examples):
        output = ""
        for language, title, text in examples:
            if title:
                Path(title).write_text(text)
            else:
                output = run(programs[language](text), stdin=subprocess.DEVNULL)
        return output

    return follow


def recipe(name):
    return list(manual.examples(manual.ROOT / f"docs/recipes/{name}.md"))


def tables_with(app, text):
    tables = app.sql(
        "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' "
        "AND relnamespace::regnamespace::text IN ('public', 'langgraph_ttl')"
    )
    rows = {name: str(app.sql(f"SELECT t::text FROM {name} t")) for [name] in tables}
    return {name for name in rows if text in rows[name] or text.encode().hex() in rows[name]}


def test_each_plan_keeps_its_chats_for_its_own_time(app, retention, follow):
    app.setup()
    assert "paid" in follow(recipe("tiers"))
    app.compile(chain(ask)).invoke({"log": []}, thread("waiting", plan="free"))
    paid = {"paid", "upgraded", "downgraded", "idle"}
    for days, left in [
        (29, paid | {"waiting", "free"}),
        (2, paid | {"waiting"}),
        (60, paid),
        (273, paid),
        (2, set()),
    ]:
        retention.wait(days * DAY)
        retention.sweep()
        assert set(retention.deadlines()) == left


def test_deleting_an_account_leaves_nothing_of_it_and_all_of_the_others(app, follow):
    store = app.setup().store(vectors=True)
    Path("langgraph.json").write_text(json.dumps(config(MONTH)))
    follow(recipe("delete-account"))
    for user, text in (4, "words of Ada"), (42, "words of Bob"):
        app.sql("INSERT INTO users VALUES (%s, %s)", user, text)
        app.sql("INSERT INTO conversations VALUES (%s, %s, %s)", f"chat-{user}", user, text)
        app.compile().invoke({"log": [text]}, thread(f"chat-{user}"))
        app.compile().invoke({"log": [text]}, thread(f"job-{user}", user_id=user))
        store.put(("users", str(user), "notes"), "k", {"text": text})
    holders = tables_with(app, "words of Ada")
    assert {"users", "conversations", "checkpoint_blobs", "store"} <= holders

    twice = "import accounts, json; print(json.dumps([accounts.delete_account(4) for _ in 'ab']))"
    receipts = json.loads(run([sys.executable, "-c", twice]))
    assert [(each["threadIds"], each["items"]) for each in receipts] == [(["job-4"], 1), ([], 0)]
    assert (tables_with(app, "words of Ada"), tables_with(app, "words of Bob")) == (set(), holders)
    assert app.threads() == {"chat-42", "job-42"}
    assert app.sql("SELECT prefix FROM store_vectors") == [("users.42.notes",)]


def test_the_js_saver_gives_rules_and_erasure_their_keys(app, retention, follow, require_program):
    require_program("node")
    Path("node_modules").symlink_to(clients.node_modules())
    shown = follow(recipe("metadata-in-js"))
    assert "chat-1" in shown and "chat-2" not in shown
    assert app.value("SELECT every(metadata ? 'user_id') FROM checkpoints")

    paid = {"name": "paid", "match": {"metadata": {"plan": "pro"}}}
    retention.apply({"default_ttl": 60}, for_threads={"rules": [paid], "includeExisting": True})
    retention.wait(61)
    assert (retention.sweep().deleted, app.threads()) == (1, {"chat-1"})


@pytest.fixture
def aegra(database_uri, tmp_path):
    """A client of the real server. -S leaves out the environment's own packages."""
    packages = clients.python_packages(*AEGRA_PINS)
    [port] = free_ports(1)
    env = {"PYTHONPATH": str(packages), "DATABASE_URL": database_uri, "AUTH_TYPE": "custom"}
    address = "--host=127.0.0.1", f"--port={port}"
    command = [sys.executable, "-S", "-m", "uvicorn", "aegra_api.main:app", *address]
    server = Daemon(command, tmp_path / "aegra.log", env=env, cwd=AEGRA_PROJECT)
    try:
        server.wait_until(lambda: "Uvicorn running" in server.log.read_text())
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as api:
            yield api
    finally:
        server.stop()


def test_aegras_own_rows_go_with_their_threads(aegra, app, retention, follow):
    def call(method, path, user, **body):
        return aegra.request(method, path, json=body, headers={"x-user": user}).raise_for_status()

    def chat(user):
        thread_id = call("POST", "/threads", user).json()["thread_id"]
        given = {"messages": [{"role": "user", "content": f"words of {user}"}]}
        call("POST", f"/threads/{thread_id}/runs/wait", user, assistant_id="agent", input=given)
        return thread_id

    install, erase = recipe("aegra")[:2], recipe("aegra")[2:]
    follow(install)
    expired = chat("eve")
    assert {"thread", "runs", "checkpoint_blobs"} <= tables_with(app, "words of eve")
    retention.wait(31 * DAY)
    kept = chat("adam")
    assert retention.sweep().deleted == 1
    assert tables_with(app, "words of eve") == set()
    assert aegra.get(f"/threads/{expired}", headers={"x-user": "eve"}).status_code == 404

    chat("ada")
    call("POST", "/threads", "ada", metadata={"thread_name": "words of ada, never run"})
    for user in "ada", "adam":
        call("PUT", "/store/items", user, namespace=["notes"], key="k", value={"of": user})
    follow(erase)
    assert (
        app.sql("SELECT user_id FROM thread UNION ALL SELECT user_id FROM runs") == [("adam",)] * 2
    )
    assert (app.threads(), app.sql("SELECT value FROM store")) == ({kept}, [({"of": "adam"},)])
    assert "words of adam" in call("GET", f"/threads/{kept}/state", "adam").text
