"""Random faults, after each round of which the cluster must converge and hold no orphan.

`FAULT_ROUNDS` and `FAULT_SEED` make a longer or another run.
"""

import json
import os
import random
import time

import pytest

from devkit.processes import wait_until
from langgraph_persistence.manifests import render
from langgraph_persistence.spec.resource import KIND, Persistence
from tests.controller.operator_process import IMAGE
from tests.controller.tenant import DAILY, condition

ROUNDS = int(os.environ.get("FAULT_ROUNDS", "2"))
SEED = int(os.environ.get("FAULT_SEED", "1"))
OWNED = ("ConfigMap", "CronJob", "Service", "NetworkPolicy", "StatefulSet")
NAMES = ("managed-1", "managed-2", "managed-3", "external-1", "external-2")


class Havoc:
    def __init__(self, tenant, operator):
        self.tenant, self.operator, self.random = tenant, operator, random.Random(SEED)

    def edit(self, name):
        ttl = {"default_ttl": self.random.randint(1, 999), "sweep_interval_minutes": DAILY}
        spec = {
            block: {"ttl": ttl} for block in ("checkpointer", "store") if self.random.random() < 0.8
        }
        if name.startswith("external"):
            spec["database"] = {"external": {"secretRef": {"name": name}}}
        self.tenant.apply(spec, name)

    def delete_a_child(self):
        children = [(k, each) for k in (*OWNED, "Job") for each in self.children(k)]
        kind, child = self.random.choice(children)
        self.tenant.kubectl(
            "delete", kind, child["metadata"]["name"], "--ignore-not-found", "--wait=false"
        )

    def recreate_a_resource(self):
        name = self.random.choice(NAMES)
        self.tenant.delete(KIND, name)
        self.edit(name)

    def kill_the_operator_at_work(self):
        for name in self.random.sample(NAMES, 3):
            self.edit(name)
        time.sleep(self.random.uniform(0, 0.05))
        self.operator.stop()
        self.delete_a_child()
        self.operator.start()

    def restart_the_api_server(self):
        self.edit(self.random.choice(NAMES))
        self.tenant.cluster.restart_api_server()
        # Most likely before the watches are back, so that no event will tell of it.
        self.delete_a_child()

    def round(self):
        faults = [self.delete_a_child] * 2 + [
            self.recreate_a_resource,
            self.kill_the_operator_at_work,
            self.restart_the_api_server,
        ]
        for fault in self.random.sample(faults, len(faults)):
            fault()

    def children(self, kind):
        return [each for each in self.tenant.list(kind) if "ownerReferences" in each["metadata"]]

    def differences(self):
        """Between the cluster and what the resources in it call for."""
        wanted, faults = {}, []
        for body in self.tenant.list(KIND):
            resource = Persistence.model_validate(body)
            wanted |= {(c["kind"], c["metadata"]["name"]): c for c in render(resource, IMAGE)}
            ready = condition(body, "Ready") or {}
            goal = "PolicyInForce" if resource.spec.database.external else "DatabaseStarting"
            if (ready.get("reason"), ready.get("observedGeneration")) != (
                goal,
                resource.metadata.generation,
            ):
                faults.append(ready)
        live = {(kind, c["metadata"]["name"]): c for kind in OWNED for c in self.children(kind)}
        faults += live.keys() ^ {key for key in wanted if key[0] in OWNED}
        faults += [
            key for key in live.keys() & wanted.keys() if gist(live[key]) != gist(wanted[key])
        ]
        owners = [
            job["metadata"]["ownerReferences"][0] for job in self.tenant.list("Job", "policy")
        ]
        if len({owner["name"] for owner in owners}) != len(owners):
            faults.append(f"more than one policy Job for a resource: {owners}")
        return faults

    def converges(self):
        try:
            wait_until(lambda: not self.differences(), "the cluster to converge", 180)
        except TimeoutError as error:
            error.add_note(json.dumps(self.differences(), indent=1))
            raise


def gist(child):
    job = child.get("spec", {}).get("jobTemplate")
    environment = job and job["spec"]["template"]["spec"]["containers"][0]["env"]
    return child["metadata"]["ownerReferences"], child.get("data"), environment


@pytest.mark.timeout(300 * (ROUNDS + 1))
def test_the_cluster_converges_after_faults_and_holds_no_orphan(tenant, operator, postgres):
    havoc = Havoc(tenant, operator)
    tenant.run_jobs()
    for name in NAMES:
        if name.startswith("external"):
            tenant.secret(name, uri=postgres.create_database())
        havoc.edit(name)
    havoc.converges()
    passwords = [secret["data"] for secret in tenant.list("Secret")]
    claims = [claim["metadata"]["uid"] for claim in tenant.list("PersistentVolumeClaim")]
    for _ in range(ROUNDS):
        havoc.round()
        havoc.converges()
        assert [secret["data"] for secret in tenant.list("Secret")] == passwords
        assert [
            claim["metadata"]["uid"] for claim in tenant.list("PersistentVolumeClaim")
        ] == claims
    for name in NAMES:
        tenant.delete(KIND, name)
    havoc.converges()
    wait_until(lambda: not tenant.list("Job"), "the Jobs to go")
