"""Pods that admission refuses: the cause reaches the status, and assigned user ids are taken."""

import pytest

from devkit import admission
from devkit.processes import wait_until
from tests.controller.tenant import TTLS


def user_of(pod):
    return pod["spec"]["securityContext"]["runAsUser"]


def test_pods_start_where_the_cluster_assigns_user_ids(tenant, operator):
    tenant.enter_context(admission.assigning_user_ids(tenant.cluster, tenant.namespace))
    tenant.run_jobs()
    tenant.apply(TTLS)
    database = tenant.report_database_pod(ready=True)
    tenant.ready()
    operator.restart()
    tenant.sweep()
    assert [user_of(pod) for pod in tenant.list("Pod")] == [admission.FIRST_USER_ID] * 4
    assert tenant.get("Pod", "agent-postgres-0")["metadata"]["uid"] == database["metadata"]["uid"]
    tenant.delete("Pod", "agent-postgres-0")
    assert user_of(tenant.replaced("Pod", database)) == admission.FIRST_USER_ID


def test_user_ids_can_be_chosen_where_a_range_is_required_and_none_is_assigned(tenant):
    in_range = "object.spec.securityContext.?runAsUser.orValue(0) == 5000"
    with tenant.refusing("pods", "runAsUser must be 5000", unless=in_range, operations=["CREATE"]):
        tenant.apply(TTLS)
        assert "must be 5000" in tenant.condition("Ready", "PodRefused")["message"]
        ids = {"securityContext": {"runAsUser": 5000, "fsGroup": 5000}}
        tenant.edit({"database": {"managed": ids}, "sweeper": ids})
        tenant.report_database_pod(ready=True)
        [pod] = wait_until(lambda: tenant.list("Pod", "policy"), "the policy's pod")
        assert user_of(pod) == 5000


def test_a_database_pod_that_a_quota_refuses_is_explained_and_keeps_its_user(tenant):
    tenant.kubectl("create", "quota", "none", "--hard=pods=0")
    tenant.exists("ResourceQuota", "none", lambda quota: quota["status"])
    tenant.apply({})
    assert "exceeded quota" in tenant.condition("Ready", "PodRefused")["message"]
    assert tenant.the_event("PodRefused")["type"] == "Warning"
    tenant.delete("ResourceQuota", "none")
    assert user_of(tenant.exists("Pod", "agent-postgres-0")) == 999
    tenant.condition("Ready", "DatabaseStarting")


@pytest.mark.parametrize(
    ("sweeper", "words"),
    [
        ({"scheduling": {"priorityClassName": "absent"}}, "no PriorityClass"),
        ({"serviceAccountName": "absent"}, 'serviceaccount "absent" not found'),
    ],
)
def test_a_refused_job_pod_is_explained(tenant, sweeper, words):
    tenant.external(sweeper=sweeper)
    assert words in tenant.condition("Ready", "PodRefused")["message"]


def test_a_refused_sweep_pod_is_explained_before_and_after_its_deadline(tenant):
    tenant.run_jobs()
    tenant.external(store=None)
    tenant.ready()
    with tenant.refusing("pods", "no pods today", operations=["CREATE"]):
        tenant.run_sweep("refused")
        assert "no pods today" in tenant.condition("ThreadsExpiring", "PodRefused")["message"]
        tenant.patch("Job", "refused", {"spec": {"activeDeadlineSeconds": 1}})
        assert "no pods today" in tenant.condition("ThreadsExpiring", "SweepFailed")["message"]


def test_a_pod_that_its_node_refuses_is_explained(tenant):
    tenant.external()
    [pod] = wait_until(lambda: tenant.list("Pod"), "the policy's pod")
    status = {"phase": "Failed", "reason": "OutOfcpu", "message": "Node didn't have enough cpu"}
    tenant.patch("Pod", f"{pod['metadata']['name']}/status", {"status": status})
    assert "enough cpu" in tenant.condition("Ready", "JobFailed")["message"]
