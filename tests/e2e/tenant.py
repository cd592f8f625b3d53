"""A namespace with one resource, `agent`, and what its user would do there with kubectl."""

import base64
import json
import secrets
from contextlib import contextmanager

import yaml

from devkit import ROOT
from devkit.processes import wait_until
from langgraph_persistence.spec.resource import API_VERSION, KIND

DATABASE_POD = "agent-postgres-0"
PATIENCE = 240


class Tenant:
    def __init__(self, cluster, namespace, images):
        self.cluster, self.namespace, self.images = cluster, namespace, images

    def kubectl(self, *args, **options):
        return self.cluster.kubectl("-n", self.namespace, *args, **options)

    def get(self, *args):
        return self.cluster.get("-n", self.namespace, *args)

    def list(self, *args):
        return self.cluster.list("-n", self.namespace, *args)

    def apply(self, *objects):
        self.cluster.apply(*objects, namespace=self.namespace)

    def apply_resource(self, name="agent", **spec):
        self.apply(
            {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": name}, "spec": spec}
        )

    def edit(self, **spec):
        self.kubectl("patch", "lgpersist/agent", "--type=merge", "-p", json.dumps({"spec": spec}))

    def wait_until(self, probe, what):
        try:
            return wait_until(probe, what, PATIENCE)
        except TimeoutError as error:
            error.add_note(self.kubectl("get", "lgpersist,pods,jobs,pvc,events", "-o", "wide"))
            raise

    def status(self, name="agent"):
        return self.get("lgpersist", name).get("status", {})

    def condition(self, kind, name="agent"):
        """Empty unless it describes the current generation."""
        resource = self.get("lgpersist", name)
        wanted = (kind, resource["metadata"]["generation"])
        conditions = resource.get("status", {}).get("conditions", [])
        return next((c for c in conditions if (c["type"], c["observedGeneration"]) == wanted), {})

    def wait_ready(self, name="agent"):
        self.wait_until(lambda: self.condition("Ready", name).get("status") == "True", "Ready")

    def wait_for_message(self, kind, words):
        def probe():
            condition = self.condition(kind)
            return condition if words in condition.get("message", "") else None

        return self.wait_until(probe, f"{kind} to say {words!r}")

    def pods(self, component):
        return self.list("pods", "-l", f"app.kubernetes.io/component={component}")

    def exit_code(self, pod):
        def ended():
            statuses = self.get("pod", pod)["status"].get("containerStatuses")
            return statuses and statuses[0]["state"].get("terminated")

        return self.wait_until(ended, f"pod {pod} to end")["exitCode"]

    def database_uid(self):
        return self.get("pod", DATABASE_POD)["metadata"]["uid"]

    def wait_for_new_database_pod(self, old_uid):
        def serves():
            pod = self.get("pod", DATABASE_POD)
            return pod and pod["metadata"]["uid"] != old_uid and is_ready(pod)

        self.wait_until(serves, "a new database pod")
        self.wait_until(lambda: self.sql("SELECT 1", check=False), "the Service to lead to it")

    def secret(self, key):
        return base64.b64decode(self.get("secret", "agent-app")["data"][key]).decode()

    def sql(self, statement, check=True):
        """The rows, read as the application would: through the Service, with the Secret's URI."""
        script = 'read -r uri; PGCONNECT_TIMEOUT=5 psql "$uri" -XAtq -v ON_ERROR_STOP=1 -c "$0"'
        command = ["exec", "-i", DATABASE_POD, "--", "sh", "-c", script, statement]
        return self.kubectl(*command, input=self.secret("uri") + "\n", check=check).splitlines()

    def run_job(self, name, *args):
        """Run `lgpersist ARGS` as the thread sweeper would be run, and return its output."""
        spec = self.get("cronjob", "agent-sweep-threads")["spec"]["jobTemplate"]["spec"]
        spec["template"]["spec"]["containers"][0]["args"] = args
        spec["template"]["metadata"] = {}
        self.apply(
            {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec}
        )
        self.wait_until(lambda: self.get("job", name)["status"].get("succeeded"), f"Job {name}")
        return self.kubectl("logs", f"job/{name}")

    def annotate(self, key):
        request = f"langgraph-persistence.dev/{key}={secrets.token_hex(4)}"
        self.kubectl("annotate", "--overwrite", "lgpersist/agent", request)

    @contextmanager
    def backup(self):
        """Asks for one. Once the block has ended, `status.backup` has its result."""
        before = self.status()["backup"].get("lastRun")
        self.annotate("backup-now")
        yield
        self.wait_until(lambda: self.status()["backup"].get("lastRun") != before, "the backup")

    def back_up(self):
        with self.backup():
            pass
        return self.condition("BackedUp")

    def deploy_agent(self, patch=None):
        manifests = (ROOT / "examples" / "agent" / "deployment.yaml").read_text()
        deployment, service = yaml.safe_load_all(manifests)
        deployment["spec"]["template"]["spec"]["containers"][0]["image"] = self.images["agent"]
        if patch:
            command = ["patch", "--local", "-f-", "-ojson", f"--patch-file={patch}"]
            deployment = json.loads(self.kubectl(*command, input=json.dumps(deployment)))
        self.apply(deployment, service)
        self.kubectl("rollout", "status", "deployment/agent", f"--timeout={PATIENCE}s")

    def agent_pods(self):
        pods = self.list("pods", "-l", "app=agent")
        return [
            pod["metadata"]["name"] for pod in pods if "deletionTimestamp" not in pod["metadata"]
        ]

    def chat(self, thread, text):
        post = (
            "import sys, urllib.request as http;"
            "print(http.urlopen('http://127.0.0.1:8000/' + sys.argv[1], sys.argv[2].encode())"
            ".read().decode())"
        )
        return self.run_in_agent(post, thread, text)

    def run_in_agent(self, program, *args):
        [pod] = self.agent_pods()
        return self.kubectl("exec", pod, "--", "python", "-c", program, *args).strip()


def is_ready(pod):
    return any(each["ready"] for each in pod["status"].get("containerStatuses", []))
