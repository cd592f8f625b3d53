"""A managed database, with the test playing the kubelet and the storage driver."""

import pytest

from devkit.processes import wait_until
from langgraph_persistence.manifests.statefulset import DEFAULT_IMAGE
from tests.controller.tenant import TTLS

CLAIM = ("PersistentVolumeClaim", "agent-data")


def managed(**settings):
    return {**TTLS, "database": {"managed": settings}}


def requested(claim):
    return claim["spec"]["resources"]["requests"]["storage"]


@pytest.fixture
def storage(tenant):
    """A class that allows expansion, with one free volume of 1Gi."""
    name = tenant.namespace
    tenant.cluster.apply(
        {
            "apiVersion": "storage.k8s.io/v1",
            "kind": "StorageClass",
            "metadata": {"name": name},
            "provisioner": "disks.test",
            "allowVolumeExpansion": True,
        },
        {
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"name": name},
            "spec": {
                "storageClassName": name,
                "capacity": {"storage": "1Gi"},
                "accessModes": ["ReadWriteOnce"],
                "csi": {"driver": "disks.test", "volumeHandle": name},
            },
        },
    )
    tenant.apply(managed(storage={"size": "1Gi", "className": name}))
    tenant.status(lambda status: status["database"].get("capacity") == "1Gi")


def resize(tenant, size):
    tenant.edit({"database": {"managed": {"storage": {"size": size}}}})


def test_ready_follows_the_pod_and_a_ttl_edit_leaves_the_pod_alone(tenant):
    tenant.run_jobs()
    tenant.apply(TTLS)
    tenant.condition("Ready", "DatabaseStarting")
    assert tenant.list("Job") == []
    pod = tenant.report_database_pod(ready=True)
    tenant.ready()
    tenant.edit({"checkpointer": {"ttl": {"default_ttl": 5}}, "store": {"ttl": {"default_ttl": 5}}})
    tenant.ready()
    assert tenant.get("Pod", "agent-postgres-0")["metadata"]["uid"] == pod["metadata"]["uid"]
    killed = {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}
    tenant.report_database_pod(lastState=killed)
    assert "limits.memory" in tenant.condition("Ready", "DatabaseUnavailable")["message"]


def test_the_service_selects_the_database_and_no_job_whatever_labels_jobs_are_given(tenant):
    tenant.apply({**TTLS, "sweeper": {"podLabels": {"app.kubernetes.io/component": "database"}}})
    tenant.report_database_pod(ready=True)
    tenant.kubectl("create", "job", "by-hand", "--from=cronjob/agent-sweep-threads")
    wait_until(lambda: len(tenant.list("Pod")) == 3, "the policy's and the sweep's pod")
    selector = tenant.get("Service", "agent-postgres")["spec"]["selector"]
    query = ",".join(f"{key}={value}" for key, value in selector.items())
    assert tenant.kubectl("get", "pods", "-l", query, "-o", "name") == "pod/agent-postgres-0\n"


def test_a_lost_secret_gets_a_new_password_and_a_pod_that_takes_it(tenant):
    tenant.apply({})
    pod, password = tenant.report_database_pod(ready=True), tenant.secret_value("password")
    tenant.delete("Secret", "agent-app")
    tenant.replaced("Pod", pod)
    assert tenant.secret_value("password") != password
    assert tenant.secret_value("password") in tenant.secret_value("uri")


def test_a_password_set_by_hand_reaches_the_uri_and_the_pod(tenant):
    tenant.apply({})
    pod = tenant.report_database_pod(ready=True)
    tenant.patch("Secret", "agent-app", {"stringData": {"password": "p@ss/word", "extra": "mine"}})
    tenant.replaced("Pod", pod)
    host = f"agent-postgres.{tenant.namespace}.svc"
    assert tenant.secret_value("uri") == f"postgresql://app:p%40ss%2Fword@{host}:5432/app"
    assert tenant.secret_value("extra") == "mine"


def test_an_impossible_first_image_is_explained_and_its_correction_replaces_the_pod(tenant):
    tenant.apply(managed(image="nowhere.test/none:pg17"))
    waiting = {"waiting": {"reason": "ImagePullBackOff"}}
    broken = tenant.report_database_pod(state=waiting)
    tenant.condition("Ready", "ImagePullFailed")
    tenant.apply({})
    assert tenant.replaced("Pod", broken)["spec"]["containers"][0]["image"] == DEFAULT_IMAGE


def test_another_major_version_stalls_with_the_start_scripts_words(tenant):
    tenant.apply({})
    ended = {"exitCode": 1, "message": "MajorVersionMismatch: The data is untouched.\n"}
    tenant.report_database_pod(lastState={"terminated": ended})
    stalled = tenant.condition("Stalled", "MajorVersionMismatch")
    assert stalled["message"] == "The data is untouched."


def test_the_claim_grows_while_the_database_is_down(tenant, storage):
    full = {"terminated": {"exitCode": 1, "message": "DiskFull: The volume is full."}}
    tenant.report_database_pod(lastState=full)
    tenant.condition("Ready", "DiskFull")
    resize(tenant, "2Gi")
    tenant.exists(*CLAIM, lambda claim: requested(claim) == "2Gi")


def test_a_smaller_size_is_explained_and_holds_back_nothing_else(tenant, storage):
    resize(tenant, "500Mi")
    tenant.edit({"store": {"ttl": {"default_ttl": 7}}})
    assert "1Gi or more" in tenant.condition("Stalled", "VolumeCannotShrink")["message"]
    assert '"default_ttl": 7' in tenant.get("ConfigMap", "agent-ttl")["data"]["LANGGRAPH_STORE"]
    resize(tenant, "1Gi")
    tenant.condition("Ready", "DatabaseStarting")


def test_an_expansion_that_fails_is_explained_and_its_revert_heals(tenant, storage):
    resize(tenant, "9Pi")
    tenant.exists(*CLAIM, lambda claim: requested(claim) == "9Pi")
    failure = {"type": "ControllerResizeError", "status": "True", "message": "no such disk"}
    tenant.patch(CLAIM[0], "agent-data/status", {"status": {"conditions": [failure]}})
    assert "no such disk" in tenant.condition("Stalled", "VolumeResizeFailed")["message"]
    resize(tenant, "1Gi")
    tenant.condition("Ready", "DatabaseStarting")


def test_a_bound_claim_is_never_replaced(tenant, storage):
    uid = tenant.get(*CLAIM)["metadata"]["uid"]
    tenant.apply(managed(storage={"size": "1Gi", "className": "other"}))
    tenant.condition("Stalled", "ChildRefused")
    tenant.apply(managed(storage={"size": "1Gi"}))
    tenant.condition("Ready", "DatabaseStarting")
    meta = tenant.get(*CLAIM)["metadata"]
    assert (meta["uid"], meta.get("deletionTimestamp")) == (uid, None)


def test_a_claim_that_never_bound_is_replaced_when_its_size_and_class_are_fixed(tenant):
    tenant.apply(managed(storage={"size": "9Pi", "className": "none"}))
    impossible = tenant.exists(*CLAIM)
    tenant.apply(managed())
    fixed = tenant.replaced(CLAIM[0], impossible)
    assert (requested(fixed), fixed["spec"].get("storageClassName")) == ("10Gi", None)
