"""Real sweeps, and what the status, the events and the metrics say about them."""

import json
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from devkit.processes import wait_until
from langgraph_persistence.spec.resource import KIND
from tests.controller import application
from tests.controller.application import AT_ONCE
from tests.controller.tenant import DAILY, condition


def expiring(**more):
    return {"ttl": {"default_ttl": AT_ONCE, "sweep_interval_minutes": DAILY, **more}}


def test_a_sweeps_counts_reach_the_status_the_columns_and_the_metrics(tenant, operator):
    tenant.run_jobs()
    application.talk(tenant.uri, "earlier")
    application.remember(tenant.uri)
    tenant.external(checkpointer=expiring())
    tenant.ready()
    application.talk(tenant.uri, "one", "two")
    application.remember(tenant.uri, old=AT_ONCE, new=60)
    status = tenant.sweep()
    assert (status["threads"]["lastRun"]["deleted"], status["store"]["lastRun"]["deleted"]) == (
        2,
        1,
    )
    assert status["policy"]["existingThreads"] == 1
    assert (application.threads(tenant.uri), application.items(tenant.uri)) == (
        {"earlier"},
        {"new"},
    )
    row = tenant.kubectl("get", "lgpersist", "--no-headers").split()
    assert row[:5] == ["agent", "True", "PolicyInForce", "Swept", "Swept"]
    labels = f'{{name="agent",namespace="{tenant.namespace}",target="threads"}}'
    assert operator.metric(f"lgpersist_deleted_total{labels}") == 2
    assert operator.metric(f"lgpersist_backlog{labels}") == 0
    assert operator.metric(f"lgpersist_stored_bytes{labels}") > 0
    assert operator.metric(f"lgpersist_sweep_last_success_timestamp_seconds{labels}") > 0

    application.talk(tenant.uri, "three")
    assert tenant.sweep()["threads"]["deletedTotal"] == 3
    assert len(tenant.list("Job", "sweep-threads")) == 1


def test_the_status_says_which_threads_a_shorter_ttl_has_not_reached_and_when_it_will(tenant):
    def edit(minutes, include):
        retention = {"threads": {"includeExisting": include}}
        spec = {"checkpointer": expiring(default_ttl=minutes), "retention": retention}
        tenant.patch(KIND, "agent", {"spec": spec})
        tenant.ready()
        resource = tenant.get()
        return resource["status"]["policy"], condition(resource, "ThreadsExpiring")["message"]

    tenant.run_jobs()
    application.talk(tenant.uri)
    tenant.external(checkpointer=expiring(default_ttl=525600), store=None)
    tenant.ready()
    application.talk(tenant.uri, "one", "two")
    policy, message = edit(43200, False)
    assert policy["longerTtlThreads"] == 2
    assert "began with: 2. Set retention.threads.includeExisting" in message
    edit(43200, True)
    policy, message = edit(43, True)
    assert (policy["longerTtlThreads"], policy["graceThreads"]) == (0, 2)
    assert f"sooner: 2. It reaches them at {policy['graceEndsAt'][:10]}" in message
    policy, message = edit(43200, True)
    assert (policy["graceThreads"], policy.get("graceEndsAt"), "sooner" in message) == (
        0,
        None,
        False,
    )


def test_results_outlive_their_pods_and_a_sweep_while_the_operator_is_down_counts(tenant, operator):
    tenant.run_jobs()
    application.talk(tenant.uri)
    tenant.external(checkpointer=expiring(), store=None)
    tenant.ready()
    application.talk(tenant.uri, "one")
    tenant.sweep("threads")
    operator.stop()
    tenant.kubectl("delete", "jobs", "--all")
    application.talk(tenant.uri, "two")
    for name in ("read", "unread"):
        tenant.run_sweep(name)
        tenant.kubectl("wait", "--for=condition=Complete", f"job/{name}", "--timeout=90s")
    tenant.kubectl("delete", "pods", "-l", "job-name=unread")
    operator.start()
    status = tenant.status(lambda status: len(status["threads"]["recordedJobs"]) == 2)
    assert status["threads"]["deletedTotal"] == 2
    tenant.condition("ThreadsExpiring", "Swept")
    tenant.ready()
    assert tenant.list("Job", "policy") == []


@pytest.mark.parametrize(
    "edit",
    [{"suspend": True}, {"checkpointer": {"ttl": {"default_ttl": 9}}}, {"suspend": True, "x": 1}],
    ids=["suspend", "another-ttl", "suspend-beside-a-typo"],
)
def test_an_edit_stops_the_running_sweep(tenant, edit):
    tenant.external()
    tenant.status()
    tenant.run_sweep("running")
    tenant.edit(edit)
    tenant.gone("Job", "running")
    if "suspend" in edit:
        tenant.condition("ThreadsExpiring", "Suspended")
        assert tenant.cronjobs_suspended() == [True, True]
        tenant.edit({"suspend": None, "x": None})
        tenant.run_jobs()
        wait_until(lambda: tenant.cronjobs_suspended() == [False, False], "sweeps to resume")


def test_an_edit_stops_the_installation_of_the_policy_before_it(tenant):
    tenant.external(retention={"threads": {"includeExisting": True}})
    [mistaken] = wait_until(lambda: tenant.list("Job"), "the policy Job")
    tenant.edit({"retention": None})
    tenant.gone("Job", mistaken["metadata"]["name"])


def test_a_misspelt_key_is_named_and_the_previous_policy_stays(tenant, tmp_path):
    tenant.run_jobs()
    application.talk(tenant.uri, "earlier")
    tenant.external(checkpointer=expiring(), store=None)
    tenant.ready()
    resource = tenant.get()
    resource["metadata"] = {"name": "agent"}
    resource["spec"]["retention"] = {"dry_run": True, "threads": {"includeExisting": True}}
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
    (tmp_path / "templates" / "resource.yaml").write_text(json.dumps(resource))
    client_side = ("--server-side=false", "--take-ownership")
    tenant.cluster.helm("install", "app", tmp_path, "-n", tenant.namespace, *client_side)
    stalled = tenant.condition("Stalled", "InvalidSpec")
    assert stalled["message"].startswith(
        "spec.retention.dry_run is not a known field; write dryRun"
    )
    tenant.run_sweep("next")
    status = tenant.status(lambda status: "lastRun" in status["threads"])
    assert status["threads"]["lastRun"]["stopped"] == "Done"
    assert application.threads(tenant.uri) == {"earlier"}


def test_a_block_that_is_indented_too_little_is_named(tenant):
    tenant.apply({})
    tenant.patch(KIND, "agent", {"retention": {"dryRun": True}})
    assert tenant.condition("Stalled", "InvalidSpec")["message"].startswith("retention is not")


def test_a_growing_backlog_shows_in_a_condition_and_one_event(tenant):
    tenant.run_jobs()
    application.talk(tenant.uri)
    tenant.external(checkpointer=expiring(sweep_limit=1), store=None)
    tenant.ready()
    for turn in range(4):
        application.talk(tenant.uri, f"a{turn}", f"b{turn}")
        tenant.sweep("threads")
    assert "4 are waiting" in tenant.condition("ThreadsExpiring", "BacklogGrowing")["message"]
    assert "sweep_limit" in tenant.the_event("BacklogGrowing")["message"]
    tenant.sweep("threads")
    tenant.condition("ThreadsExpiring", "Swept")


def test_items_that_get_no_expiry_show_in_a_condition_and_one_event(tenant):
    tenant.run_jobs()
    application.remember(tenant.uri)
    tenant.external(checkpointer=None)
    tenant.ready()
    application.remember(tenant.uri, forever=None)
    tenant.sweep("store")
    tenant.sweep("store")
    assert "enforceDefault" in tenant.condition("StoreExpiring", "ItemsWithoutExpiry")["message"]
    assert tenant.the_event("ItemsWithoutExpiry")["type"] == "Warning"


def test_a_failing_sweep_shows_its_cause_and_ready_follows_the_database(tenant, postgres):
    tenant.run_jobs()
    tenant.external(store=None)
    tenant.ready()
    login = psycopg.conninfo.conninfo_to_dict(tenant.uri)
    with psycopg.connect(postgres.admin_uri, autocommit=True) as admin:
        admin.execute(f"ALTER ROLE {login['user']} PASSWORD 'changed'")
        tenant.sweep("threads")
        tenant.condition("Ready", "AuthenticationFailed")
        assert "AuthenticationFailed" in tenant.the_event("SweepFailed")["message"]
        admin.execute(f"ALTER ROLE {login['user']} PASSWORD '{login['password']}'")
    tenant.ready()
    tenant.sweep("threads")
    tenant.condition("ThreadsExpiring", "NoTables")


def test_a_sweep_that_never_starts_fails_at_its_deadline(tenant):
    tenant.external(store=None)
    tenant.status()
    tenant.run_sweep("hung")
    assert tenant.get("Job", "hung")["spec"]["activeDeadlineSeconds"] == 900
    tenant.patch("Job", "hung", {"spec": {"activeDeadlineSeconds": 1}})
    assert "deadline" in tenant.condition("ThreadsExpiring", "SweepFailed")["message"]


def test_an_overdue_sweep_shows_in_a_condition_and_one_event(tenant):
    tenant.external(store=None)
    tenant.status()
    long_ago = {"status": {"threads": {"scheduledSince": "2020-01-01T00:00:00Z"}}}
    tenant.patch(KIND, "agent/status", long_ago)
    assert "since 2020-01-01" in tenant.condition("ThreadsExpiring", "SweepOverdue")["message"]
    assert tenant.the_event("SweepOverdue")["type"] == "Warning"


def test_the_run_that_was_missed_while_suspended_waits_for_the_policy(tenant):
    application.talk(tenant.uri)
    with tenant.job_runner():
        tenant.external(store=None, suspend=True)
        tenant.ready()
    yesterday = (datetime.now(UTC) - timedelta(hours=25)).strftime("%Y-%m-%dT%H:%M:%SZ")
    tenant.patch(
        "CronJob", "agent-sweep-threads/status", {"status": {"lastScheduleTime": yesterday}}
    )

    tenant.edit({"suspend": False})
    tenant.condition("Ready", "Progressing")
    assert tenant.cronjobs_suspended() == [True]
    tenant.condition("ThreadsExpiring", "AwaitingPolicy")
    assert tenant.list("Job", "sweep-threads") == []

    tenant.run_jobs()
    tenant.condition("ThreadsExpiring", "Swept")
    assert [job["status"].get("failed") for job in tenant.list("Job", "sweep-threads")] == [None]


def test_a_new_schedule_waits_for_the_policy_too(tenant):
    """Kubernetes starts at once the last run that the new schedule would have had."""
    with tenant.job_runner():
        tenant.external(store=None)
        tenant.ready()
    tenant.edit({"checkpointer": {"ttl": {"sweep_interval_minutes": 720}}})
    tenant.condition("Ready", "Progressing")
    assert tenant.cronjobs_suspended() == [True]
    tenant.run_jobs()
    tenant.ready()
    assert tenant.cronjobs_suspended() == [False]
