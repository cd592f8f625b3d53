"""Children are made, put back, left alone when they are another's, and removed."""

import signal

import pytest

from devkit.processes import wait_until
from tests.controller.tenant import EXTERNAL, TTLS

SWEEPER = "agent-sweep-threads"
OWNED = [
    ("ConfigMap", "agent-ttl"),
    ("Service", "agent-postgres"),
    ("NetworkPolicy", "agent-postgres"),
    ("StatefulSet", "agent-postgres"),
    ("CronJob", SWEEPER),
    ("CronJob", "agent-sweep-store"),
]


def test_deleted_children_are_put_back(tenant):
    tenant.apply(TTLS)
    for kind, name in OWNED:
        old = tenant.exists(kind, name)
        tenant.delete(kind, name)
        tenant.replaced(kind, old)


CONTAINER = "/spec/jobTemplate/spec/template/spec/containers/0"


@pytest.mark.parametrize(
    "edit",
    [
        {"op": "replace", "path": "/spec/schedule", "value": "0 0 1 1 *"},
        {"op": "remove", "path": "/spec/timeZone"},
        {"op": "add", "path": f"{CONTAINER}/command", "value": ["true"]},
        {"op": "add", "path": f"{CONTAINER}/env/-", "value": {"name": "A", "value": "b"}},
    ],
    ids=["changed", "removed", "added", "appended"],
)
def test_a_cronjob_edited_by_hand_is_put_back(tenant, edit):
    tenant.apply(TTLS)
    original = tenant.exists("CronJob", SWEEPER)["spec"]
    note = {"op": "add", "path": "/metadata/annotations/note", "value": "mine"}
    edited = tenant.patch("CronJob", SWEEPER, [edit, note], "json-patch+json")
    assert edited["spec"] != original
    fixed = tenant.exists("CronJob", SWEEPER, lambda found: found["spec"] == original)
    assert fixed["metadata"]["annotations"]["note"] == "mine"


def test_a_database_scaled_down_by_hand_is_scaled_up(tenant):
    tenant.apply({})
    tenant.exists("StatefulSet", "agent-postgres")
    tenant.kubectl("scale", "statefulset/agent-postgres", "--replicas=0")
    tenant.exists("StatefulSet", "agent-postgres", lambda found: found["spec"]["replicas"] == 1)


def test_what_leaves_the_spec_leaves_the_cluster(tenant):
    tenant.apply({**TTLS, "sweeper": {"scheduling": {"nodeSelector": {"pool": "batch"}}}})
    tenant.status()
    no_policy = {"managed": {"networkPolicy": {"enabled": False}}}
    tenant.apply(
        {
            "checkpointer": TTLS["checkpointer"],
            "store": {"ttl": {"default_ttl": 5}},
            "database": no_policy,
        }
    )
    assert (
        "sweep_interval_minutes" in tenant.condition("StoreExpiring", "NoSweepInterval")["message"]
    )
    [sweeper] = tenant.list("CronJob")
    assert "nodeSelector" not in sweeper["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert tenant.list("NetworkPolicy") == []


@pytest.mark.parametrize(("kind", "name"), [("Secret", "agent-app"), ("ConfigMap", "agent-ttl")])
def test_a_foreign_object_is_named_and_left_alone(tenant, kind, name):
    foreign = tenant.put(
        {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "data": {"uri": "b3du"}}
    )
    tenant.apply(TTLS)
    assert f"{kind} {name}" in tenant.condition("Stalled", "ForeignObject")["message"]
    assert tenant.get(kind, name) == foreign
    if kind == "Secret":
        # They would sweep whatever database that Secret points at.
        assert tenant.list("CronJob") == tenant.list("Job") == []
    tenant.delete(kind, name)
    tenant.annotate("look", "again")
    tenant.condition("Ready", "DatabaseStarting")


def test_a_child_that_kubernetes_refuses_stalls_the_resource_until_the_spec_is_fixed(tenant):
    resources = {"requests": {"memory": "2Gi"}, "limits": {"memory": "1Gi"}}
    tenant.apply({**TTLS, "sweeper": {"resources": resources}})
    assert "memory limit" in tenant.condition("Stalled", "ChildRefused")["message"]
    tenant.apply(TTLS)
    tenant.condition("Ready", "DatabaseStarting")


def test_the_longest_name_gets_all_its_children_and_their_pods(tenant):
    name = "a" * 63
    tenant.apply(TTLS, name)
    tenant.condition("Ready", "DatabaseStarting", name)
    tenant.secret(uri=tenant.uri)
    tenant.apply({**TTLS, **EXTERNAL}, "b" * 63)
    for component in ("database", "policy"):
        wait_until(lambda: tenant.list("Pod", component), f"a {component} pod")  # noqa: B023
    assert len(tenant.list("CronJob")) == 4


def test_the_volume_and_the_password_outlive_the_resource(tenant):
    tenant.apply(TTLS)
    tenant.status()
    password, claim = (
        tenant.secret_value("password"),
        tenant.get("PersistentVolumeClaim", "agent-data"),
    )
    tenant.delete()
    for kind, name in OWNED:
        tenant.gone(kind, name)
    tenant.apply(TTLS)
    tenant.condition("Ready", "DatabaseStarting")
    assert tenant.secret_value("password") == password
    assert (
        tenant.get("PersistentVolumeClaim", "agent-data")["metadata"]["uid"]
        == claim["metadata"]["uid"]
    )


def test_orphaned_children_are_adopted_by_a_resource_of_the_same_name(tenant):
    tenant.apply(TTLS)
    tenant.status()
    tenant.kubectl("delete", "lgpersist", "agent", "--cascade=orphan")
    uid = tenant.apply(TTLS)["metadata"]["uid"]
    tenant.condition("Ready", "DatabaseStarting")
    for kind, name in OWNED:
        [owner] = tenant.get(kind, name)["metadata"]["ownerReferences"]
        assert owner["uid"] == uid


@pytest.mark.parametrize("operator_runs", [True, False])
def test_a_deleted_namespace_goes_away(tenant, operator, operator_runs):
    tenant.apply(TTLS)
    tenant.status()
    if not operator_runs:
        operator.stop(signal.SIGTERM)
        assert operator.daemon.process.returncode == 0
    tenant.cluster.kubectl("delete", "namespace", tenant.namespace, "--timeout=90s")
    assert tenant.cluster.get("namespace", tenant.namespace) is None
