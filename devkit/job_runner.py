"""Stands in for a kubelet where there is no node, for the pods of Jobs only.

It runs them as local processes and reports their status. Kubernetes' own Job and CronJob
controllers do the rest: schedules, retries, deadlines and clean-up. Any container after the
first is taken for a sidecar: it is not run, and is reported as running for ever.
"""

import json
import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Self

import httpx

from devkit.cluster import Object
from devkit.control_plane import ControlPlane
from devkit.local_pod import LocalPod, NotStartableError

UNFINISHED_JOB_PODS = {
    "labelSelector": "batch.kubernetes.io/job-name",
    "fieldSelector": "status.phase!=Succeeded,status.phase!=Failed",
}


class JobRunner:
    """Runs the Job pods of one namespace, or of all, while the context lasts.

    `overrides` gives variables that replace a pod's own, such as a reachable `POSTGRES_URI`, and
    `files` gives local files that stand for those of the image.
    """

    def __init__(
        self,
        cluster: ControlPlane,
        namespace: str | None = None,
        overrides: Callable[[Object], Mapping[str, str]] = lambda pod: {},
        files: Mapping[str, Path] | None = None,
    ) -> None:
        self._api = cluster.authority.client("admin")
        self._pods_url = f"/api/v1/namespaces/{namespace}/pods" if namespace else "/api/v1/pods"
        self._overrides = overrides
        self._files = files or {}
        self._running: dict[str, LocalPod] = {}
        self._reported: dict[str, Object] = {}
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        self._directory = Path(tempfile.mkdtemp(prefix="lgpersist-pods-"))
        self._thread = ThreadPoolExecutor(1)
        self._loop = self._thread.submit(self._run)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.shutdown()
        for local in self._running.values():
            local.daemon.stop()
        self._api.close()
        shutil.rmtree(self._directory)
        self._loop.result()

    def logs(self) -> dict[str, str]:
        """The output of each pod so far, by `namespace.name`."""
        return {log.parent.name: log.read_text() for log in self._directory.glob("*/log")}

    def _run(self) -> None:
        while not self._stopping.wait(0.2):
            try:
                self._sync()
            except httpx.HTTPError:
                continue  # The API server is restarting, or a pod has just gone.

    def _sync(self) -> None:
        listing = self._api.get(self._pods_url, params=UNFINISHED_JOB_PODS).raise_for_status()
        pods = {pod["metadata"]["uid"]: pod for pod in listing.json()["items"]}
        for uid in self._running.keys() - pods.keys():
            self._running.pop(uid).daemon.stop()
        for uid, pod in pods.items():
            if (state := self._advance(uid, pod)) and state != self._reported.get(uid):
                self._report(pod, state)
                self._reported[uid] = state

    def _advance(self, uid: str, pod: Object) -> Object | None:
        meta = pod["metadata"]
        if uid not in self._running:
            if "deletionTimestamp" in meta:
                return None
            directory = self._directory / f"{meta['namespace']}.{meta['name']}"
            lookup = partial(self._lookup, meta["namespace"])
            try:
                self._running[uid] = LocalPod(
                    pod, lookup, directory, self._overrides(pod), self._files
                )
            except NotStartableError as error:
                return error.state
        elif "deletionTimestamp" in meta:
            self._running[uid].terminate()
        return self._running[uid].state()

    def _lookup(self, namespace: str, plural: str, name: str) -> Object | None:
        response = self._api.get(f"/api/v1/namespaces/{namespace}/{plural}/{name}")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def _report(self, pod: Object, state: Object) -> None:
        meta, [main, *sidecars] = pod["metadata"], pod["spec"]["containers"]
        if "terminated" in state and not sidecars:
            phase = "Failed" if state["terminated"]["exitCode"] else "Succeeded"
        else:
            phase = "Pending" if "waiting" in state else "Running"
        states = [(main, state), *((sidecar, {"running": {}}) for sidecar in sidecars)]
        status = {
            "phase": phase,
            "startTime": meta["creationTimestamp"],
            "conditions": [{"type": "PodScheduled", "status": "True"}],
            "containerStatuses": [
                {
                    "name": container["name"],
                    "image": container["image"],
                    "imageID": "",
                    "ready": "running" in its_state,
                    "restartCount": 0,
                    "state": its_state,
                }
                for container, its_state in states
            ],
        }
        self._api.patch(
            f"/api/v1/namespaces/{meta['namespace']}/pods/{meta['name']}/status",
            content=json.dumps({"status": status}),
            headers={"Content-Type": "application/merge-patch+json"},
        ).raise_for_status()
