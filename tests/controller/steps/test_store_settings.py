"""A change of the store's settings restarts each labelled workload once, and nothing else does."""

import json

import pytest

from tests.controller.tenant import TTLS
from tests.docs import manual

ANNOTATION = "langgraph-persistence.dev/store-settings"


def deploy(tenant, name, kind="Deployment", uses="agent"):
    template = {
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "app", "image": "app.test/app:1"}]},
    }
    tenant.put(
        {
            "apiVersion": "apps/v1",
            "kind": kind,
            "metadata": {"name": name, "labels": {"langgraph-persistence.dev/uses": uses}},
            "spec": {
                "replicas": 0,
                "selector": {"matchLabels": {"app": name}},
                "template": template,
            },
        }
    )


def changes(tenant, name="web", kind="Deployment"):
    """How often the workload's spec has changed, once the operator has seen the resource's."""
    tenant.status()
    return tenant.get(kind, name)["metadata"]["generation"] - 1


def store_ttl(tenant, **ttl):
    tenant.edit({"store": {"ttl": ttl}})


@pytest.fixture
def web(tenant):
    deploy(tenant, "web")
    tenant.external()
    assert changes(tenant) == 0


def test_labelled_workloads_restart_once_and_after_the_configmap(tenant, operator):
    deploy(tenant, "web")
    deploy(tenant, "worker", "StatefulSet")
    deploy(tenant, "unrelated", uses="another")
    tenant.external()
    tenant.status()
    before = len(operator.writes(tenant.namespace))
    store_ttl(tenant, default_ttl=4.2, refresh_on_read=False)
    assert (changes(tenant), changes(tenant, "worker", "StatefulSet")) == (1, 1)
    assert changes(tenant, "unrelated") == 0
    published = json.loads(tenant.get("ConfigMap", "agent-ttl")["data"]["LANGGRAPH_STORE"])
    assert published == {"ttl": {"default_ttl": 5, "refresh_on_read": False, "omit_expired": False}}
    order = [name for _, _, name in operator.writes(tenant.namespace)[before:]]
    assert order.index("agent-ttl") < order.index("web")
    store_ttl(tenant, default_ttl=60, refresh_on_read=True)
    assert changes(tenant) == 2


def test_settings_that_an_application_does_not_act_on_restart_nothing(tenant, web):
    store_ttl(tenant, default_ttl=59.5, sweep_interval_minutes=720)
    tenant.edit({"checkpointer": {"ttl": {"default_ttl": 1}}})
    assert changes(tenant) == 0


def test_a_new_workload_a_lost_annotation_and_a_lost_configmap_restart_nothing(tenant, web):
    store_ttl(tenant, default_ttl=5)
    assert changes(tenant) == 1
    deploy(tenant, "late")
    removal = {"spec": {"template": {"metadata": {"annotations": {ANNOTATION: None}}}}}
    tenant.patch("Deployment", "web", removal)
    old = tenant.get("ConfigMap", "agent-ttl")
    tenant.delete("ConfigMap", "agent-ttl")
    tenant.replaced("ConfigMap", old)
    tenant.edit({"checkpointer": None})
    assert (changes(tenant), changes(tenant, "late")) == (2, 0)


def test_an_edit_made_while_the_operator_is_down_restarts_once(tenant, web, operator):
    operator.stop()
    store_ttl(tenant, default_ttl=5)
    operator.start()
    assert changes(tenant) == 1
    # The application's own deployment tool applies its manifest again.
    deploy(tenant, "web")
    assert changes(tenant) == 1


@pytest.mark.parametrize("edited_before", [False, True])
def test_a_resource_that_comes_back_restarts_workloads_only_for_other_settings(
    tenant, web, operator, edited_before
):
    def prune_and_bring_back(minutes):
        tenant.delete()
        tenant.gone("ConfigMap", "agent-ttl")
        operator.restart()
        tenant.external(store={"ttl": {"default_ttl": minutes}})
        return changes(tenant)

    if edited_before:
        store_ttl(tenant, default_ttl=5)
    before = changes(tenant)
    assert prune_and_bring_back(5 if edited_before else 60) == before
    assert prune_and_bring_back(7) == before + 1
    tenant.edit({"checkpointer": None})
    assert changes(tenant) == before + 1


def test_the_manuals_copies_in_another_namespace_belong_to_no_resource(tenant):
    tenant.apply(TTLS)
    tenant.status()
    [copy] = [
        example.text
        for example in manual.examples(manual.ROOT / "docs" / "connect.md")
        if example.language == "sh" and "reports" in example.text
    ]
    other = f"{tenant.namespace}-reports"
    tenant.kubectl("create", "namespace", other)
    tenant.callback(tenant.kubectl, "delete", "namespace", other, "--wait=false")
    script = copy.replace("reports", other).replace("shop", tenant.namespace)

    for minutes in (5, 6):
        store_ttl(tenant, default_ttl=minutes)
        tenant.status()
        tenant.cluster.run(["bash", "-euo", "pipefail", "-c", script])
        for kind, name in (("ConfigMap", "agent-ttl"), ("Secret", "agent-app")):
            copied = tenant.cluster.get(kind, name, "-n", other)
            assert copied["data"] == tenant.get(kind, name)["data"]
            # Kubernetes deletes an object whose owner is not in its namespace.
            assert not copied["metadata"].keys() & {"ownerReferences", "labels"}
