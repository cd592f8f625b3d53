"""The commands that change a database, as cron and as a Job run them."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
import pytest

from langgraph_persistence.spec.reports import ApplyReport, SweepReport
from tests.cli.harness import MOMENT, MONTH, Application, config


def job_policy(minutes, generation=1):
    revision = {"owner": "team/agent", "created": "2026-01-01T00:00:00Z", "generation": generation}
    rules = {"checkpointer": config(minutes)["checkpointer"]}
    return json.dumps({"rules": rules, "revision": revision})


def test_a_sweep_deletes_the_threads_begun_under_the_policy(lgpersist, app):
    app.talk("earlier")
    applied = lgpersist("apply", lgpersist.write(config(MOMENT))).out
    assert "Threads: deleted 0.001 minutes after their creation." in applied
    assert "Not covered: 1 thread from before the policy." in applied
    app.talk("a", "b")
    lgpersist.wait_until_due(2)

    dry = lgpersist("sweep", "threads", "--dry-run").out
    assert dry == "Dry run: 2 threads due, nothing deleted.\n"
    assert app.threads() == {"earlier", "a", "b"}
    assert lgpersist("sweep", "threads").out.startswith("Deleted 2 threads in ")
    assert app.threads() == {"earlier"}


def test_a_store_sweep_deletes_expired_items(lgpersist, app):
    lgpersist("apply", lgpersist.write(config(items=MONTH)))
    app.store.put(("notes",), "brief", {"a": 1}, ttl=MOMENT)
    app.store.put(("notes",), "lasting", {"a": 1}, ttl=MONTH)
    lgpersist.wait_until_due(1, "store")
    assert lgpersist("sweep", "store", "--json").json["deleted"] == 1
    assert [item.key for item in app.store.search(("notes",))] == ["lasting"]


def test_options_reach_existing_threads_and_hold_sweeps_back(lgpersist, app):
    app.talk("earlier")
    file = lgpersist.write(config(MOMENT))
    lgpersist("apply", file, "--include-existing-threads", "--dry-run-sweeps")
    lgpersist.wait_until_due(1)
    assert lgpersist("sweep", "threads", "--json").json["dryRun"]
    assert app.threads() == {"earlier"}

    lgpersist("apply", file, "--include-existing-threads")
    lgpersist("sweep", "threads")
    assert app.threads() == set()


def test_a_resource_applied_by_hand_names_its_schema(lgpersist, app, database_uri):
    app.sql("CREATE SCHEMA chat")
    options = ["--name", "agent", "--secret", "db", "--schema", "chat"]
    resource = lgpersist("manifest", lgpersist.write(config(MOMENT)), *options).out
    file = lgpersist.write(resource, "agent.yaml")
    assert '"chat"' in lgpersist.refuses("apply", file, "--schema", "public")

    with Application.connect(
        psycopg.conninfo.make_conninfo(database_uri, options="-c search_path=chat")
    ) as chat:
        assert lgpersist("apply", file, "--json").json["schemaName"] == "chat"
        found = lgpersist("report", "--schema", "chat", "--json").json
        assert found["policy"]["revision"] is None
        for each in (app, chat):
            each.talk("same-id")
        assert lgpersist("thread", "delete", "same-id", "--schema", "chat")
        assert (app.threads(), chat.threads()) == ({"same-id"}, set())


def test_a_job_works_from_its_variables_and_leaves_a_report(lgpersist, app, monkeypatch):
    monkeypatch.setenv("LGPERSIST_POLICY", job_policy(MOMENT))
    monkeypatch.setenv("LGPERSIST_REPORT_FILE", "log")
    lgpersist("apply")
    assert ApplyReport.model_validate_json(Path("log").read_text()).thread_tables == "Present"
    app.talk("a")
    lgpersist.wait_until_due(1)

    with monkeypatch.context() as patch:
        patch.setenv("LGPERSIST_POLICY", job_policy(MONTH, generation=2))
        lgpersist("sweep", "threads", status=1)
    assert json.loads(Path("log").read_text())["error"]["reason"] == "PolicyNotInstalled"
    assert app.threads() == {"a"}

    lgpersist("sweep", "threads")
    assert SweepReport.model_validate_json(Path("log").read_text()).deleted == 1


def test_a_file_replaces_the_policy_of_a_resource_only_when_told_to(lgpersist, app, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("LGPERSIST_POLICY", job_policy(MONTH))
        lgpersist("apply")
    file = lgpersist.write(config(60))
    assert "team/agent" in lgpersist.refuses("apply", file, status=1)
    assert "deleted 1 hour after" in lgpersist("apply", file, "--take-over").out


def test_one_thread_can_be_kept_or_given_its_own_ttl(lgpersist, app):
    lgpersist("apply", lgpersist.write(config(MOMENT)))
    app.talk("kept", "later", "plain")
    assert lgpersist("thread", "ttl", "kept", "never").out == 'Thread "kept" never expires.\n'
    due = datetime.fromisoformat(lgpersist("thread", "ttl", "later", MONTH, "--json").json["dueAt"])
    assert (due - datetime.now(UTC)) / timedelta(days=1) == pytest.approx(30, abs=0.1)
    lgpersist.wait_until_due(1)
    lgpersist("sweep", "threads")
    assert app.threads() == {"kept", "later"}


def test_erasure_tells_which_threads_were_there(lgpersist, app):
    lgpersist("apply", lgpersist.write(config(MONTH)))
    app.talk("a", "-b'; --", "other")
    result = lgpersist("thread", "delete", "--json", "--", "a", "-b'; --", "a", "typo")
    assert result.json == {"deleted": ["a", "-b'; --"], "notFound": ["typo"]}
    assert app.threads() == {"other"}


def test_uninstall_leaves_the_application_and_its_rows(lgpersist, app):
    lgpersist("apply", lgpersist.write(config(MOMENT)))
    app.talk("a")
    assert lgpersist("uninstall", "--json").json == {"schemas": ["public"]}
    app.talk("b")
    assert app.threads() == {"a", "b"}
    assert not app.has_our_schema()
    assert lgpersist("uninstall").out == "No policy was installed.\n"


def test_apply_and_report_say_which_threads_a_shorter_ttl_has_not_reached(lgpersist, app):
    lgpersist("apply", lgpersist.write(config(12 * MONTH)))
    app.talk("a", "b")
    said = "longer TTL that they began with: 2. Set --include-existing-threads"
    assert said in lgpersist("apply", lgpersist.write(config(MONTH))).out
    assert said in " ".join(lgpersist("report").out.split())

    lgpersist("apply", lgpersist.write(config(MONTH)), "--include-existing-threads")
    applied = lgpersist("apply", lgpersist.write(config(43)), "--include-existing-threads").out
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    assert f"would end sooner: 2. It reaches them at {tomorrow.year}-" in applied
    assert "a revert before then saves them" in " ".join(lgpersist("report").out.split())


def test_ttl_for_an_id_with_no_rows_says_that_there_is_no_such_thread_yet(lgpersist, app):
    lgpersist("apply", lgpersist.write(config(MONTH)))
    said = lgpersist("thread", "ttl", "tpyo", "never").out
    assert said == 'There is no thread "tpyo" yet. One that begins with this id never expires.\n'
    assert lgpersist("thread", "ttl", "tpyo", "5", "--json").json["exists"] is False
