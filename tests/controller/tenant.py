"""One test's namespace, and the things that its user would do there."""

import base64
import copy
import json
import os
import secrets
from contextlib import ExitStack

from psycopg.conninfo import conninfo_to_dict

from devkit import admission
from devkit.job_runner import JobRunner
from devkit.postgres import programs
from devkit.processes import wait_until
from langgraph_persistence.controller.kube.kinds import EVENT, WATCHED, Kind
from langgraph_persistence.spec.resource import API_VERSION, KIND

KINDS = {
    **WATCHED,
    "Event": EVENT,
    "ResourceQuota": Kind("ResourceQuota", "", "resourcequotas"),
}
DAILY = 1440
"""Tests ask for their sweeps, and the schedule stays out of their way."""
TTLS = {
    "checkpointer": {"ttl": {"default_ttl": 60, "sweep_interval_minutes": DAILY}},
    "store": {"ttl": {"default_ttl": 60, "sweep_interval_minutes": DAILY}},
}
EXTERNAL = {"database": {"external": {"secretRef": {"name": "db"}}}}
POSTGRES_IN = {"images.test/db:old": 15, "images.test/db:new": 18, "images.test/wrong:pg18": 15}
"""The programs that the job runner finds in these images. The tests' server is PostgreSQL 18."""


def condition(resource, kind):
    conditions = resource["status"].get("conditions", [])
    return next((each for each in conditions if each["type"] == kind), None)


class Tenant(ExitStack):
    def __init__(self, cluster, api, database_uri):
        super().__init__()
        self.cluster, self.api, self.uri = cluster, api, database_uri
        self.namespace = f"test-{secrets.token_hex(4)}"
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        namespace = {"metadata": {"name": self.namespace, "labels": labels}}
        api.post("/api/v1/namespaces", json=namespace).raise_for_status()
        self.callback(api.delete, f"/api/v1/namespaces/{self.namespace}")
        account = f"/api/v1/namespaces/{self.namespace}/serviceaccounts"
        api.post(account, json={"metadata": {"name": "default"}})

    def job_runner(self):
        """A managed database has no real pod here, so its Jobs get the test's, without TLS."""

        def overrides(pod):
            [container, *_] = pod["spec"]["containers"]
            if version := POSTGRES_IN.get(container["image"]):
                login = conninfo_to_dict(self.uri)
                return {
                    "PATH": f"{programs(version)}{os.pathsep}{os.defpath}",
                    "PGSSLMODE": "disable",
                    "PGDATABASE": login.pop("dbname"),
                    **{f"PG{key.upper()}": value for key, value in login.items()},
                }
            ours = {"POSTGRES_URI": self.uri, "LGPERSIST_CA_FILE": ""}
            return ours if '-app"' in json.dumps(container["env"]) else {}

        return JobRunner(self.cluster, self.namespace, overrides)

    def refusing(self, resource, message, **options):
        return admission.refusing(self.cluster, self.namespace, resource, message, **options)

    def cronjobs_suspended(self):
        return [each["spec"]["suspend"] for each in self.list("CronJob")]

    def run_sweep(self, name):
        """As the schedule would."""
        self.kubectl("create", "job", name, "--from=cronjob/agent-sweep-threads")

    def run_jobs(self):
        return self.enter_context(self.job_runner())

    def kubectl(self, *args, **options):
        return self.cluster.kubectl("-n", self.namespace, *args, **options)

    def _path(self, kind, name=""):
        return KINDS[kind].path(self.namespace, name)

    def get(self, kind=KIND, name="agent"):
        response = self.api.get(self._path(kind, name))
        return None if response.status_code == 404 else response.raise_for_status().json()

    def list(self, kind, component=None):
        query = {"labelSelector": f"app.kubernetes.io/component={component}"} if component else {}
        return self.api.get(self._path(kind), params=query).raise_for_status().json()["items"]

    def delete(self, kind=KIND, name="agent"):
        query = {"propagationPolicy": "Background"}
        self.api.delete(self._path(kind, name), params=query).raise_for_status()

    def _patch(self, path, body, style, **query):
        response = self.api.patch(
            path,
            content=json.dumps(body, ensure_ascii=False),
            params={"fieldManager": "user", **query},
            headers={"Content-Type": f"application/{style}"},
        )
        assert response.is_success, response.text
        return response.json()

    def put(self, body):
        path = self._path(body["kind"], body["metadata"]["name"])
        return self._patch(path, body, "apply-patch+yaml", force="true")

    def patch(self, kind, name, body, style="merge-patch+json"):
        return self._patch(self._path(kind, name), body, style)

    def apply(self, spec, name="agent"):
        metadata = {"name": name}
        return self.put(
            {"apiVersion": API_VERSION, "kind": KIND, "metadata": metadata, "spec": spec}
        )

    def edit(self, spec, name="agent"):
        return self.patch(KIND, name, {"spec": spec})

    def annotate(self, key, value, name="agent"):
        annotations = {f"langgraph-persistence.dev/{key}": value}
        self.patch(KIND, name, {"metadata": {"annotations": annotations}})

    def secret(self, name="db", **values):
        data = {key: base64.b64encode(text.encode()).decode() for key, text in values.items()}
        self.put({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": data})

    def secret_value(self, key, name="agent-app"):
        return base64.b64decode(self.exists("Secret", name)["data"][key]).decode()

    def external(self, **spec):
        """A resource on the test's database."""
        self.secret(uri=self.uri)
        self.apply(copy.deepcopy({**TTLS, **EXTERNAL, **spec}))

    def exists(self, kind, name, check=lambda found: True):
        def probe():
            found = self.get(kind, name)
            return found if found and check(found) else None

        return wait_until(probe, f"{kind} {name}")

    def replaced(self, kind, old):
        name, uid = old["metadata"]["name"], old["metadata"]["uid"]
        return self.exists(kind, name, lambda found: found["metadata"]["uid"] != uid)

    def gone(self, kind, name):
        wait_until(lambda: self.get(kind, name) is None, f"{kind} {name} to go")

    def status(self, check=lambda status: True, name="agent"):
        """The status, once it describes the current spec and passes the check."""

        def current(resource):
            status = resource["status"]
            return status["observedGeneration"] == resource["metadata"]["generation"] and check(
                status
            )

        try:
            return self.exists(KIND, name, current)["status"]
        except TimeoutError as error:
            error.add_note(json.dumps(self.get(KIND, name)["status"], indent=1))
            raise

    def condition(self, kind, reason, name="agent"):
        def find(status):
            found = condition({"status": status}, kind)
            return found if found and found["reason"] == reason else None

        return find(self.status(find, name))

    def ready(self, name="agent"):
        return self.condition("Ready", "PolicyInForce", name)

    def ask_for_sweep(self, name="agent"):
        request = secrets.token_hex(4)
        self.annotate("sweep-now", request, name)
        self.status(lambda status: status.get("lastHandledSweepNow") == request, name)

    def sweep(self, *targets):
        """Ask for a sweep, and return the status that has its results."""
        before = self.status()
        self.ask_for_sweep()
        return self.status(
            lambda status: all(
                status[target].get("lastRun") != before[target].get("lastRun")
                for target in targets or ("threads", "store")
            )
        )

    def events(self, reason):
        about_us = (e for e in self.list("Event") if e["involvedObject"]["kind"] == KIND)
        return [event for event in about_us if event["reason"] == reason]

    def the_event(self, reason):
        [event] = wait_until(lambda: self.events(reason), f"a {reason} event")
        return event

    def report_database_pod(self, **report):
        return self.report_pod("agent-postgres-0", "postgres", **report)

    def report_pod(self, name, container_name, *, ready=False, **container):
        """What a kubelet would say of a pod."""
        pod = self.exists("Pod", name)
        state = {"name": container_name, "image": "", "imageID": "", "restartCount": 0}
        status = {
            "conditions": [{"type": "Ready", "status": str(ready)}],
            "containerStatuses": [{**state, "ready": ready, **container}],
        }
        self.patch("Pod", f"{name}/status", {"status": status})
        return pod
