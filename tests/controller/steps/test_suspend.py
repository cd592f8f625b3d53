"""`suspend` acts whatever else is broken, and the status says so only once it has."""

import pytest

from devkit.processes import wait_until
from tests.controller.tenant import TTLS

NO_LABELS = {"metadata": {"labels": None}}


@pytest.fixture
def sweeping(tenant):
    tenant.apply(TTLS)
    tenant.status()
    tenant.run_sweep("running")


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("Secret", "agent-app"),
        ("Service", "agent-postgres"),
        ("PersistentVolumeClaim", "agent-data"),
        ("CronJob", "agent-sweep-threads"),
    ],
)
def test_suspend_acts_while_a_child_is_blocked(tenant, sweeping, kind, name):
    tenant.patch(kind, name, NO_LABELS)
    tenant.condition("Stalled", "ForeignObject")
    tenant.edit({"suspend": True})
    tenant.condition("ThreadsExpiring", "Suspended")
    assert tenant.cronjobs_suspended() == [True, True]
    assert tenant.get("Job", "running") is None


def test_suspend_acts_beside_an_edit_that_kubernetes_refuses(tenant, sweeping):
    impossible = {"requests": {"memory": "2Gi"}, "limits": {"memory": "1Gi"}}
    tenant.edit({"suspend": True, "sweeper": {"resources": impossible}})
    tenant.condition("ThreadsExpiring", "Suspended")
    assert tenant.cronjobs_suspended() == [True, True]


def test_cronjobs_that_may_not_be_changed_are_deleted_instead(tenant, sweeping):
    with tenant.refusing("cronjobs", "change freeze"):
        tenant.edit({"suspend": True})
        tenant.condition("ThreadsExpiring", "Suspended")
        assert tenant.list("CronJob") == []


def test_a_suspend_that_cannot_act_is_not_reported_as_done(tenant, sweeping):
    with tenant.refusing("cronjobs", "change freeze", operations=["UPDATE", "DELETE"]):
        tenant.edit({"suspend": True})
        assert "change freeze" in tenant.condition("Stalled", "ChildRefused")["message"]
        assert "agent-sweep-threads" in tenant.condition("ThreadsExpiring", "Suspending")["message"]
        assert tenant.status()["threads"]["mode"] == "Active"
        assert tenant.get("Job", "running") is None
    tenant.annotate("look", "again")
    tenant.condition("ThreadsExpiring", "Suspended")
    assert tenant.cronjobs_suspended() == [True, True]


def test_the_status_waits_until_the_running_sweep_has_stopped(tenant, sweeping):
    [pod] = wait_until(lambda: tenant.list("Pod", "sweep-threads"), "the sweep's pod")
    name = pod["metadata"]["name"]
    # A pod that is on a node stays until the kubelet has stopped it.
    binding = {"metadata": {"name": name}, "target": {"name": "node"}}
    path = f"/api/v1/namespaces/{tenant.namespace}/pods/{name}/binding"
    tenant.api.post(path, json=binding).raise_for_status()
    tenant.report_pod(name, "lgpersist", state={"running": {}})

    tenant.edit({"suspend": True})
    assert name in tenant.condition("ThreadsExpiring", "Suspending")["message"]
    tenant.kubectl("delete", "pod", name, "--force", "--ignore-not-found")
    tenant.condition("ThreadsExpiring", "Suspended")
