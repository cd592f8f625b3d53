"""Backups and restores as the controller sees them, with the test playing the kubelet."""

import json
from datetime import UTC, datetime, timedelta

from devkit import admission
from devkit.processes import wait_until
from langgraph_persistence.controller.status import backed_up
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.spec.status import BackupStatus
from tests.controller.steps.test_managed_database import CLAIM, managed

PLACE = {"url": "s3://acme/agent", "secretRef": {"name": "s3"}}
DATABASE = ("Pod", "agent-postgres-0")


def backups(**settings):
    return {"destination": PLACE, "intervalMinutes": 44640, **settings}


def pending_pod(tenant, component):
    def probe():
        pods = tenant.list("Pod", component)
        return [pod for pod in pods if pod["status"]["phase"] == "Pending"]

    [pod] = wait_until(probe, f"a {component} pod")
    return pod


def end(tenant, component, **report):
    """The next such pod ends with this report."""
    pod, failed = pending_pod(tenant, component), "error" in report
    ended = {
        "exitCode": int(failed),
        "message": json.dumps(report),
        "finishedAt": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
    }
    tenant.report_pod(pod["metadata"]["name"], "lgpersist", state={"terminated": ended})
    phase = {"status": {"phase": "Failed" if failed else "Succeeded"}}
    tenant.api.patch(
        f"/api/v1/namespaces/{tenant.namespace}/pods/{pod['metadata']['name']}/status",
        content=json.dumps(phase),
        headers={"Content-Type": "application/merge-patch+json"},
    )
    return pod


def test_backups_are_added_tried_again_and_removed_with_no_restart(tenant, operator):
    tenant.apply(managed())
    database = tenant.report_database_pod(ready=True)
    tenant.apply(managed(backup=backups()) | {"suspend": True})
    assert tenant.condition("BackedUp", "AwaitingFirstBackup")["status"] == "Unknown"
    assert tenant.exists("CronJob", "agent-backup")["spec"]["suspend"] is False

    tenant.annotate("backup-now", "1")
    waiting = {"reason": "CreateContainerConfigError", "message": 'secret "s3" not found'}
    name = pending_pod(tenant, "backup")["metadata"]["name"]
    tenant.report_pod(name, "lgpersist", state={"waiting": waiting})
    assert 'secret "s3"' in tenant.condition("BackedUp", "ContainerNotStarted")["message"]
    end(tenant, "backup", error={"reason": "StorageDenied", "message": "403"})
    assert "StorageDenied: 403" in tenant.condition("BackedUp", "BackupFailed")["message"]
    assert tenant.the_event("BackupFailed")["type"] == "Warning"
    assert tenant.status()["backup"]["retryAt"]

    tenant.apply(managed(backup=backups(destination=PLACE | {"secretRef": {"name": "right"}})))
    assert '"right"' in json.dumps(end(tenant, "backup", name="first", sizeBytes=5, kept=1))
    assert tenant.condition("BackedUp", "BackupComplete")["status"] == "True"
    state = tenant.status()["backup"]
    assert (state["latest"], state["sizeBytes"], state["failures"]) == ("first", 5, 0)
    labels = f'{{name="agent",namespace="{tenant.namespace}"}}'
    assert operator.metric(f"lgpersist_backup_bytes{labels}") == 5
    assert operator.metric(f"lgpersist_backup_last_success_timestamp_seconds{labels}") > 0

    tenant.apply(managed(backup=backups(destination={"claimName": "agent-data"})))
    assert "own volume" in tenant.condition("Stalled", "InvalidInput")["message"]

    tenant.apply(managed())
    tenant.gone("CronJob", "agent-backup")
    tenant.status(lambda status: "backup" not in status and "BackedUp" not in json.dumps(status))
    assert tenant.get(*DATABASE)["metadata"]["uid"] == database["metadata"]["uid"]


def test_scheduled_backups_count_and_one_under_a_mistaken_keep_is_stopped_and_made_again(tenant):
    tenant.apply(managed(backup=backups(keep=1)))
    tenant.report_database_pod(ready=True)
    tenant.exists("CronJob", "agent-backup")
    tenant.kubectl("create", "job", "monday", "--from=cronjob/agent-backup")
    end(tenant, "backup", name="monday", sizeBytes=5, kept=1)
    tenant.condition("BackedUp", "BackupComplete")
    tenant.kubectl("create", "job", "tuesday", "--from=cronjob/agent-backup")
    mistaken = pending_pod(tenant, "backup")

    tenant.apply(managed(backup=backups(keep=10)))

    tenant.gone("Pod", mistaken["metadata"]["name"])
    assert "--keep=10" in json.dumps(pending_pod(tenant, "backup"))


def test_backups_that_stop_without_failing_are_overdue():
    findings = Findings()

    def reason(minutes):
        then = findings.now - timedelta(minutes=minutes)
        state = BackupStatus(place="", last_success_time=then, overdue_after_seconds=3600)
        return backed_up.condition_value(state, findings)[1].reason

    assert (reason(59), reason(61)) == ("BackupComplete", "BackupOverdue")


def test_restore_acts_on_each_new_volume_and_never_on_one_in_use(tenant, operator):
    tenant.apply(managed())
    database = tenant.report_database_pod(ready=True)
    tenant.exists(*CLAIM, lambda claim: "/origin" in json.dumps(claim["metadata"]["annotations"]))
    tenant.apply(managed(restoreFrom=PLACE, backup=backups()))
    assert "already holds a database" in tenant.the_event("RestoreSkipped")["message"]
    assert tenant.get(*DATABASE)["metadata"]["uid"] == database["metadata"]["uid"]
    assert tenant.list("Job", "restore") == []

    tenant.delete(*CLAIM)
    tenant.delete(*DATABASE)
    pending_pod(tenant, "restore")
    operator.restart()
    tenant.condition("Ready", "Restoring")
    assert tenant.get(*DATABASE) is None
    assert tenant.get("CronJob", "agent-backup")["spec"]["suspend"] is True

    end(tenant, "restore", name="monday")
    tenant.report_database_pod(ready=True)
    wait_until(lambda: "TAKE_OVER" in json.dumps(tenant.list("Job", "policy")), "the take-over")
    assert tenant.status()["database"]["restoredFrom"] == "monday"
    assert tenant.get("CronJob", "agent-backup")["spec"]["suspend"] is False


def test_restore_runs_as_the_user_that_the_cluster_gives_the_database(tenant):
    tenant.enter_context(admission.assigning_user_ids(tenant.cluster, tenant.namespace))
    tenant.apply(managed(restoreFrom=PLACE))
    pods = end(tenant, "restore", name="monday"), tenant.exists(*DATABASE)
    users = [pod["spec"]["securityContext"]["runAsUser"] for pod in pods]
    assert users == [admission.FIRST_USER_ID] * 2
