"""Every failure is one line with the cause, in JSON and the report file too, and no password."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from devkit.processes import free_ports
from langgraph_persistence import retention
from tests.cli.harness import MONTH, config

PASSWORD = "hunter2-secret"


@pytest.fixture
def dead_uri(monkeypatch):
    uri = f"postgresql://app:{PASSWORD}@127.0.0.1:{free_ports(1)[0]}/app"
    monkeypatch.setenv("POSTGRES_URI", uri)
    return uri


@pytest.fixture
def failure(lgpersist, monkeypatch):
    """Run a command that must fail, and return the problem that all three outlets agree on."""
    monkeypatch.setenv("LGPERSIST_REPORT_FILE", "report.json")

    def run(*arguments, status):
        result = lgpersist(*arguments, "--json", status=status)
        assert json.loads(Path("report.json").read_text()) == result.json
        assert result.err == f"error: {result.json['error']['message']}\n"
        assert PASSWORD not in result.err
        return result.json["error"]

    return run


@pytest.mark.parametrize(
    "command", ["sweep threads", "report", "uninstall", "thread delete a", "thread ttl a never"]
)
def test_an_unreachable_database_is_named(failure, dead_uri, command):
    assert failure(*command.split(), status=1)["reason"] == "DatabaseUnreachable"


def test_a_wrong_password_is_named(failure, database_uri):
    uri = database_uri.replace(f":{urlsplit(database_uri).password}@", f":{PASSWORD}@")
    assert failure("report", "--database-url", uri, status=1)["reason"] == "AuthenticationFailed"


@pytest.mark.parametrize("url", ["", " \n", f"mysql://app:{PASSWORD}@127.0.0.1:1/app"])
def test_a_missing_or_foreign_url_is_bad_input(failure, url):
    problem = failure("sweep", "store", "--database-url", url, status=2)
    assert problem["reason"] == "InvalidDatabaseURL"


@pytest.mark.parametrize(
    "command",
    [
        "{}",
        "sweep {}",
        "sweep threads {}",
        "sweep threads --time-budget={}",
        "sweep threads --databse-url={}",
        "apply {}",
        "report --ca-file {}",
        "report --older-than {}",
        "thread ttl a {}",
        f"uninstall host=db password={PASSWORD}",
    ],
)
def test_a_url_typed_in_the_wrong_place_is_not_quoted_back(failure, command):
    misplaced = f"postgresql://other:{PASSWORD}@db/it's"
    assert failure(*command.format(misplaced).split(), status=2)["reason"] == "InvalidInput"


def test_a_url_in_a_file_is_not_quoted_back(lgpersist, failure, dead_uri):
    for content in (f"POSTGRES_URI={dead_uri}", f"a: [{dead_uri}", json.dumps(config(dead_uri))):
        assert failure("apply", lgpersist.write(content, "file"), status=2)


@pytest.mark.parametrize("command", ["", "apply", "sweep", "report", "thread ttl", "uninstall"])
def test_help_does_not_show_the_url(lgpersist, dead_uri, command):
    result = lgpersist(*command.split(), "--help")
    assert result.out.startswith("Usage: lgpersist")
    assert PASSWORD not in result.out


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("LGPERSIST_TIME_BUDGET", "soon"),
        ("LGPERSIST_TIME_BUDGET", "nan"),
        ("LGPERSIST_CONNECT_WAIT", "-1"),
        ("LGPERSIST_POLICY", ""),
        ("LGPERSIST_POLICY", '{"rules": {"dry_run": true}}'),
    ],
)
def test_a_job_with_a_bad_variable_says_so(failure, dead_uri, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert failure("sweep", "threads", status=2)["reason"] == "InvalidInput"


@pytest.mark.parametrize("minutes", ["30d", "0", "nan", "inf", "1e12"])
def test_a_bad_number_of_minutes_is_refused_before_connecting(failure, dead_uri, minutes):
    assert "minutes" in failure("thread", "ttl", "a", minutes, status=2)["message"]
    assert "minutes" in failure("report", "--older-than", minutes, status=2)["message"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("report --ca-file missing.pem", "missing.pem"),
        ("report --schema caf\udce9", "not UTF-8"),
        ("thread delete caf\udce9", "not UTF-8"),
        ("thread ttl --jsn 5", "--jsn"),
    ],
)
def test_a_bad_argument_is_named(failure, dead_uri, command, cause):
    assert cause in failure(*command.split(), status=2)["message"]


def test_a_fault_of_our_own_shows_neither_traceback_nor_password(failure, dead_uri, monkeypatch):
    async def broken(db):
        raise ValueError(PASSWORD)

    monkeypatch.setattr(retention, "uninstall", broken)
    problem = failure("uninstall", status=1)
    assert problem["reason"] == "InternalError"
    assert "ValueError" in problem["message"]


def test_a_report_file_that_cannot_be_written_fails_the_job(lgpersist, app, monkeypatch):
    monkeypatch.setenv("LGPERSIST_REPORT_FILE", "missing/report.json")
    result = lgpersist("apply", lgpersist.write(config(MONTH)), status=1)
    assert "missing/report.json: No such file or directory" in result.err
