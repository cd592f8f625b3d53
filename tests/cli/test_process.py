"""What only a real process shows: its imports, signals, terminal and shell completion."""

import json
import os
import pty
import signal
import socket
import subprocess
from contextlib import suppress
from importlib.metadata import version

import psycopg
import pytest

from devkit.processes import wait_until
from langgraph_persistence.cli.output.progress import LOG_EVERY_SECONDS, log_lines
from langgraph_persistence.retention.connection.queries import Queries
from tests.cli.harness import MOMENT, MONTH, PROGRAM, config


def run(*arguments, **variables):
    return subprocess.run(
        [PROGRAM, *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=True,
    )


def imports(*arguments):
    lines = run(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


HEAVY = {"kopf", "kubernetes", "rich", "yaml", "psycopg", "langgraph", "langchain_core"}


def test_a_sweep_imports_only_what_it_needs(lgpersist, app):
    lgpersist("apply", lgpersist.write(config(MOMENT)))
    app.talk("a")
    lgpersist.wait_until_due(1)
    loaded = imports("sweep", "threads")
    assert app.threads() == set()
    assert "asyncpg" in loaded
    assert not loaded & HEAVY


def test_help_imports_no_driver_and_no_models():
    loaded = imports("--help")
    assert "typer" in loaded
    assert not loaded & {*HEAVY, "asyncpg", "pydantic"}


def test_version_is_the_distributions(lgpersist):
    assert lgpersist("--version").out == f"lgpersist {version('langgraph-persistence-operator')}\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("sw", "sweep"), ("sweep th", "threads"), ("report --old", "--older-than")],
)
def test_the_shell_completes_commands_choices_and_options(typed, offered):
    words = {"COMP_WORDS": f"lgpersist {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert run(_LGPERSIST_COMPLETE="complete_bash", **words).stdout.split() == [offered]


def stop(process, number, report):
    process.send_signal(number)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert errors.splitlines()[-1].startswith(f"error: stopped by {number.name}")
    assert "Traceback" not in errors
    assert json.loads(report.read_text())["error"]["reason"] == "Interrupted"


@pytest.fixture
def start(tmp_path):
    started = []

    def launch(*arguments):
        environment = os.environ | {"LGPERSIST_REPORT_FILE": str(tmp_path / "report")}
        command = [PROGRAM, *arguments]
        started.append(
            subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
        )
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.wait()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_a_command_that_waits_for_a_lock(
    lgpersist, app, database_uri, start, tmp_path, number
):
    def waiting():
        return app.sql(
            "SELECT FROM pg_stat_activity"
            " WHERE wait_event_type = 'Lock' AND datname = current_database()"
        ).rowcount

    lgpersist("apply", lgpersist.write(config(2 * MONTH)))
    with psycopg.connect(database_uri) as other:
        # It waits for seconds on our own table. On LangGraph's it gives way too soon to be seen.
        other.execute(f"LOCK {Queries('public').name('policy')} IN ROW EXCLUSIVE MODE")
        process = start("apply", lgpersist.write(config(MONTH)))
        wait_until(waiting, "apply to wait for the lock", 60)
        stop(process, number, tmp_path / "report")
        wait_until(lambda: not waiting(), "the statement to end", 60)
    lgpersist("apply", "langgraph.json")


def test_sigterm_stops_a_command_whose_server_never_answers(start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        url = f"postgresql://app@127.0.0.1:{server.getsockname()[1]}/app"
        process = start("sweep", "threads", "--database-url", url, "--connect-wait", "600")
        with server.accept()[0]:
            stop(process, signal.SIGTERM, tmp_path / "report")


def test_a_terminal_gets_a_progress_bar_that_stays_out_of_the_json(lgpersist, app):
    app.talk("a")
    screen, terminal = pty.openpty()
    command = [PROGRAM, "apply", lgpersist.write(config(MONTH)), "--json"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=terminal) as job:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        assert json.load(job.stdout)["threadTables"] == "Present"
    assert b"Reading threads: 1, " in shown and b"%" in shown


def test_a_log_gets_a_plain_line_now_and_then(capsys):
    show = log_lines(iter(range(100)).__next__)
    for done in range(1, 2 * LOG_EVERY_SECONDS + 1):
        show("deleting threads", done * 1000, done / 20)
    assert capsys.readouterr().err.splitlines() == [
        "deleting threads: 5,000, 25%, 0:00:15 left",
        "deleting threads: 10,000, 50%, 0:00:10 left",
    ]
