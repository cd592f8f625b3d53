"""The fleet benchmark's objects, and the cluster and operator that it watches."""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from devkit import release
from devkit.cluster import Object
from devkit.control_plane import ControlPlane
from devkit.processes import Daemon, free_ports, wait_until
from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.manifests import render
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence

NAMESPACE = "fleet"
IMAGE = "operator.test/lgpersist:1"


def resource(name: str, ttl: int = 43200) -> Object:
    block = {"ttl": {"default_ttl": ttl, "sweep_interval_minutes": 1440}}
    return {
        "apiVersion": API_VERSION,
        "kind": KIND,
        "metadata": {"name": name, "namespace": NAMESPACE},
        "spec": {"checkpointer": block, "store": block},
    }


def children(name: str, ttl: int = 43200) -> list[Object]:
    """Without the policy Job: that waits for the database's pod, and there is no node."""
    rendered = render(Persistence.model_validate(resource(name, ttl)), IMAGE)
    return [child for child in rendered if child["kind"] != "Job"]


def write_list(file: Path, objects: Iterable[Object]) -> Path:
    file.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects)}))
    return file


class Fleet(ExitStack):
    def __init__(self, cluster: ControlPlane) -> None:
        super().__init__()
        self.cluster = cluster
        self._api = self.enter_context(cluster.authority.client("admin"))
        self._http = self.enter_context(httpx.Client(trust_env=False, timeout=60))
        release.install(cluster)
        release.create_namespace(cluster, NAMESPACE)
        self._login = cluster.service_account_kubeconfig(release.NAMESPACE, release.NAME)

    def apply(self, file: Path) -> str:
        return self.cluster.kubectl("apply", "--server-side", "-f", file)

    def start_operator(self, resources: int = 0) -> None:
        """Returns once it has reconciled that many resources."""
        [self._port] = free_ports(1)
        command = Path(sys.executable).with_name("lgpersist")
        log = self.cluster.directory / f"operator-{self._port}.log"
        self._operator = Daemon(
            [command, "operator", f"--image={IMAGE}", f"--port={self._port}"],
            log,
            env={**self.cluster.env, "KUBECONFIG": str(self._login)},
        )
        self.callback(self._operator.stop)
        while '"Watching ' not in log.read_text():
            self._operator.wait_until(lambda: True)
            time.sleep(0.01)
        while self._metric("lgpersist_reconcile_duration_seconds_count") < resources:
            time.sleep(0.1)

    def time_restart(self, resources: int) -> float:
        self._operator.stop()
        started = time.perf_counter()
        self.start_operator(resources)
        return time.perf_counter() - started

    def peak_mebibytes(self) -> float:
        lines = Path(f"/proc/{self._operator.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024

    def wait_for_children(self, resources: int) -> None:
        for kind, each in reversed(Counter(c["kind"] for c in children("any")).items()):
            # Each namespace has one ConfigMap of its own, with the cluster's CA.
            while self._count(kind) < each * resources + (kind == "ConfigMap"):
                time.sleep(0.2)

    def wait_until_quiet(self, resources: int) -> None:
        """Kubernetes' own controllers are rate-limited, and go on after the children exist."""

        def quiet() -> bool:
            listing = self._api.get(kinds.STATEFUL_SET.path(NAMESPACE)).json()["items"]
            return sum(each["status"]["replicas"] for each in listing) == resources

        wait_until(lambda: self._count("Pod") >= resources and quiet(), "the pods", 300)
        wait_until(lambda: self._metric("lgpersist_queue_depth") == 0, "an empty queue")

    @contextmanager
    def watching(self, cronjob: str) -> Iterator[Iterator[Object]]:
        """Yields the changes of the CronJob's spec from now on."""
        selector = f"metadata.name={cronjob}"
        query = {"watch": "true", "resourceVersion": "0", "fieldSelector": selector}
        with self._api.stream("GET", kinds.CRON_JOB.path(NAMESPACE), params=query) as response:
            versions = (json.loads(line)["object"] for line in response.iter_lines())
            now = next(versions)["spec"]
            yield (later for later in versions if later["spec"] != now)

    def _count(self, kind: str) -> int:
        page = self._api.get(kinds.WATCHED[kind].path(NAMESPACE), params={"limit": 1}).json()
        return len(page["items"]) + int(page["metadata"].get("remainingItemCount", 0))

    def _metric(self, name: str) -> float:
        lines = self._http.get(f"http://127.0.0.1:{self._port}/metrics").text.splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(name))
