"""The operator as a process of its own, with the rights that the chart gives it."""

import signal
import sys
from pathlib import Path

import httpx

from devkit import release
from devkit.processes import Daemon, free_ports

IMAGE = "operator.test/lgpersist:1"
ACCOUNT = f"system:serviceaccount:{release.NAMESPACE}:{release.NAME}"


class Operator:
    def __init__(self, cluster):
        self._cluster = cluster
        self._login = cluster.service_account_kubeconfig(release.NAMESPACE, release.NAME)
        self.log = cluster.directory / "operator.log"
        self.daemon = None
        self.options = None

    def start(self, *options, wait=True, env=None):
        [self.port] = free_ports(1)
        self.options = options
        starts = self._starts()
        command = [Path(sys.executable).with_name("lgpersist"), "operator", f"--port={self.port}"]
        self.daemon = Daemon(
            [*command, f"--image={IMAGE}", *options],
            self.log,
            env={**self._cluster.env, "KUBECONFIG": str(self._login), **(env or {})},
        )
        if wait:
            self.daemon.wait_until(lambda: self._starts() > starts)

    def stop(self, how=signal.SIGKILL):
        if self.daemon:
            self.daemon.stop(how)
        self.options = None

    def restart(self, *options):
        self.stop()
        self.start(*options)

    def get(self, path):
        return httpx.get(f"http://127.0.0.1:{self.port}{path}", trust_env=False, timeout=30)

    def metric(self, name):
        lines = self.get("/metrics").text.splitlines()
        return next((float(line.split()[-1]) for line in lines if line.startswith(name)), None)

    def writes(self, namespace):
        return [
            (entry["verb"], target["resource"], target.get("name"))
            for entry in self._cluster.writes()
            if entry["user"]["username"] == ACCOUNT
            and (target := entry.get("objectRef", {})).get("namespace") == namespace
        ]

    def _starts(self):
        return self.log.read_text().count('"Watching ') if self.log.exists() else 0
