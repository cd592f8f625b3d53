"""A database that the program of format 1 filled, in the hands of this one."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from devkit.processes import wait_until
from tests.retention.graphs import thread
from tests.retention.harness import DAY, contents
from tests.retention.threads.late_runs import refused

HOUR = {"default_ttl": 60, "sweep_interval_minutes": 5}
LANGGRAPH_JSON = json.dumps({"checkpointer": {"ttl": HOUR}, "store": {"ttl": HOUR}})
APPLY = ("apply", "-", "--enforce-default")
ENFORCE = {"enforceDefault": True}


def start(uri, args, package=None):
    env = os.environ | {"POSTGRES_URI": uri} | ({"PYTHONPATH": str(package)} if package else {})
    main = "from langgraph_persistence.cli.main import main; main()"
    process = subprocess.Popen(
        [sys.executable, "-c", main, *args, "--json"],
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    with process.stdin:
        process.stdin.write(LANGGRAPH_JSON)
    return process


@pytest.fixture
def old(database_uri, format_1_package):
    def run(*args):
        with start(database_uri, args, format_1_package) as process:
            return json.load(process.stdout)

    return run


@pytest.fixture
def filled(app, retention, old):
    """One thread in each state. Returns their deadlines, as the old program reports them."""
    app.turn("exempt")
    app.store()
    old(*APPLY)
    app.turn("swept", "pruned")
    old("thread", "ttl", "pruned", "1", "--strategy", "keep_latest")
    retention.wait(61)
    assert old("sweep", "threads")["pruned"] == 1
    app.turn("plain", "never", "own", "erased")
    for thread_id, minutes in ("never", "never"), ("own", "600"), ("not yet", "never"):
        old("thread", "ttl", thread_id, minutes)
    old("thread", "delete", "erased")
    app.saver.put_writes(
        thread("erased", checkpoint_ns="", checkpoint_id="1"), [("log", 1)], "late"
    )
    retention.wait(30)
    threads = old("report")["threads"]["largest"]
    return {each["threadId"]: each["dueAt"] for each in threads}


def deadlines(retention, of):
    found = retention.report().model_dump(mode="json")["threads"]["largest"]
    return {each["threadId"]: each["dueAt"] for each in found if each["threadId"] in of}


def assert_all_survived(app, retention):
    for thread_id in "swept", "pruned", "erased":
        with refused(thread_id):
            app.compile().invoke({"log": []}, thread(thread_id, checkpoint_id="gone"))
    app.turn("not yet")
    app.store().put(("user",), "k", {})
    for minutes, gone in (29, {"erased", "swept"}), (2, {"plain"}), (538, set()), (2, {"own"}):
        retention.wait(minutes)
        before = app.threads()
        retention.sweep()
        assert (before - app.threads()) - {"busy"} <= gone
        assert not gone & app.threads()
    assert app.threads() == {"exempt", "pruned", "never", "not yet"}
    assert retention.sweep("store").deleted == 1


@pytest.mark.parametrize("by", ["apply", "sweep"])
def test_upgrade_under_a_writing_graph_keeps_everything(app, retention, old, filled, by):
    def write():
        turns = 0
        while not stop.is_set():
            turns += 1
            assert app.turn("busy")["log"] == ["hi", "hello"] * turns

    del filled["erased"]
    before = contents(app)
    assert deadlines(retention, filled) == filled
    assert retention.sweep(dry_run=True).stopped == "Done"
    assert contents(app) == before

    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        try:
            wait_until(lambda: app.checkpoints("busy") > 9, "the graph to write")
            retention.apply(HOUR, HOUR, for_store=ENFORCE) if by == "apply" else retention.sweep()
            written = app.checkpoints("busy")
            wait_until(
                lambda: writing.done() or app.checkpoints("busy") > written + 9, "more writes"
            )
        finally:
            stop.set()
        writing.result()
    assert deadlines(retention, filled) == filled

    before = contents(app)
    for command in (
        APPLY,
        ("sweep", "threads"),
        ("sweep", "store", "--dry-run"),
        ("thread", "delete", "plain"),
        ("thread", "ttl", "plain", "1"),
        ("uninstall",),
    ):
        assert old(*command)["error"]["reason"] == "NewerSchema"
    assert contents(app) == before
    assert_all_survived(app, retention)


@pytest.mark.parametrize("held", ["checkpoints", "ledger"])
def test_killed_upgrade_can_be_run_again(app, retention, old, filled, held):
    blocker = app.connect(autocommit=False)
    table = retention.name(held) if held == "ledger" else held
    blocker.execute(f"LOCK TABLE {table} IN ROW EXCLUSIVE MODE")
    with start(app.uri, APPLY) as upgrade:
        waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = %s::regclass"
        while not app.connection.execute(waiting, [table]).rowcount:
            assert upgrade.poll() is None
        upgrade.send_signal(signal.SIGKILL)
    blocker.rollback()
    assert app.turn("busy")
    assert old("sweep", "threads", "--dry-run")["stopped"] == "Done"
    retention.apply(HOUR, HOUR, for_store=ENFORCE)
    assert_all_survived(app, retention)


def test_upgrade_under_include_existing_moves_no_deadline(app, retention, old):
    app.turn("earlier")
    retention.wait(50)
    old("apply", "-", "--include-existing-threads")
    app.clone("earlier", 1, "imported")
    retention.apply(HOUR, HOUR, for_threads={"includeExisting": True})
    retention.wait(11)
    assert (retention.sweep().deleted, app.threads()) == (1, {"imported-1"})


def test_dump_in_format_1_is_restored_over_an_upgraded_database(
    app, retention, postgres, admin, filled
):
    dump = postgres.directory / f"{app.connection.info.dbname}.dump"
    postgres.run("pg_dump", "-Fc", "-f", dump, "-d", app.uri)
    retention.wait(DAY)
    retention.sweep()
    retention.uninstall()
    options = "--clean", "--if-exists", "--single-transaction"
    postgres.run("pg_restore", *options, "-d", postgres.uri(admin.info.dbname), dump)
    retention.apply(HOUR, HOUR, for_store=ENFORCE)
    assert_all_survived(app, retention)
