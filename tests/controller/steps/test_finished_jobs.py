"""Jobs that would stay for ever, or hold up the next one, are removed."""

import psycopg

from devkit import admission
from devkit.processes import wait_until
from tests.controller import application
from tests.controller.steps.test_sweepers import expiring


def fail_at_deadline(tenant, name):
    tenant.run_sweep(name)
    tenant.patch("Job", name, {"spec": {"activeDeadlineSeconds": 1}})
    tenant.status(lambda status: status["threads"].get("lastRun", {}).get("job") == name)


def test_a_successful_sweep_clears_earlier_failures(tenant):
    with tenant.job_runner():
        tenant.external(store=None)
        tenant.ready()
    fail_at_deadline(tenant, "first")
    fail_at_deadline(tenant, "second")
    assert len(tenant.list("Job", "sweep-threads")) == 2

    tenant.run_jobs()
    tenant.run_sweep("good")
    tenant.gone("Job", "first")
    tenant.gone("Job", "second")
    assert tenant.get("Job", "good")


def test_a_failure_does_not_outlast_its_sweeper(tenant):
    with tenant.job_runner():
        tenant.external(store=None)
        tenant.ready()
    tenant.ask_for_sweep()
    [job] = tenant.list("Job", "sweep-threads")
    tenant.patch("Job", job["metadata"]["name"], {"spec": {"activeDeadlineSeconds": 1}})
    tenant.condition("ThreadsExpiring", "SweepFailed")
    tenant.edit({"checkpointer": None})
    tenant.gone("Job", job["metadata"]["name"])


def test_a_sweep_that_ran_before_its_policy_leaves_no_failed_job(tenant):
    application.talk(tenant.uri)
    is_sweep = "object.metadata.labels['app.kubernetes.io/component'] != 'policy'"
    with tenant.refusing("jobs", "not yet", unless=is_sweep):
        tenant.run_jobs()
        tenant.external(store=None)
        tenant.status()
        tenant.run_sweep("early")
        tenant.gone("Job", "early")
    assert tenant.events("SweepFailed") == []


def test_a_job_with_a_sidecar_ends_when_our_container_has(tenant, postgres):
    tenant.enter_context(admission.injecting_sidecar(tenant.cluster, tenant.namespace))
    tenant.run_jobs()
    application.talk(tenant.uri)
    tenant.external(checkpointer=expiring(), store=None)
    tenant.ready()
    application.talk(tenant.uri, "due")
    tenant.run_sweep("good")
    wait_until(lambda: not tenant.list("Job"), "the policy's Job and the sweep's to end")
    assert tenant.status()["threads"]["deletedTotal"] == 1

    role = psycopg.conninfo.conninfo_to_dict(tenant.uri)["user"]
    with psycopg.connect(postgres.admin_uri, autocommit=True) as admin:
        admin.execute(f"ALTER ROLE {role} PASSWORD 'changed'")
    tenant.run_sweep("bad")
    tenant.gone("Job", "bad")
    assert "AuthenticationFailed" in tenant.condition("ThreadsExpiring", "SweepFailed")["message"]


def test_a_job_with_a_sidecar_ends_when_our_container_is_killed(tenant):
    tenant.external(store=None)
    tenant.status()
    tenant.run_sweep("killed")
    [pod] = wait_until(lambda: tenant.list("Pod", "sweep-threads"), "the sweep's pod")
    killed = {"exitCode": 137, "reason": "OOMKilled", "finishedAt": "2026-01-01T00:00:00Z"}
    states = {"lgpersist": {"terminated": killed}, "proxy": {"running": {}}}
    containers = [{"name": name, "state": state} for name, state in states.items()]
    status = {"status": {"containerStatuses": containers}}
    tenant.patch("Pod", f"{pod['metadata']['name']}/status", status)
    tenant.gone("Job", "killed")
    assert "out of memory" in tenant.condition("ThreadsExpiring", "SweepFailed")["message"]
