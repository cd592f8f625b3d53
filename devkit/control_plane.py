"""A real Kubernetes control plane with no node: etcd, the API server and the controllers.

It listens on loopback only and needs no root. Pods stay Pending unless `job_runner` runs them.
"""

import json
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from devkit.cluster import Cluster, Object
from devkit.pki import Authority
from devkit.processes import Daemon, free_ports

LOOPBACK = "127.0.0.1"
SERVICE_RANGE = "10.96.0.0/16"
AUDIT_WRITES = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "Metadata", "verbs": ["create", "update", "patch", "delete", "deletecollection"]}
    ],
}


class ControlPlane(Cluster):
    """With `audit`, `writes()` tells who changed what. `address` is for a node's own network."""

    def __init__(
        self,
        *,
        audit: bool = False,
        mutating_policies: bool = False,
        controller_args: Sequence[str] = (),
        address: str = LOOPBACK,
        directory: Path | None = None,
    ) -> None:
        self._audit = audit
        self._mutating_policies = mutating_policies
        self._controller_args = controller_args
        self._address = address
        self._given_directory = directory
        self._daemons: dict[str, Daemon] = {}

    def __enter__(self) -> Self:
        directory = self._given_directory or Path(tempfile.mkdtemp(prefix="lgpersist-cluster-"))
        self.directory = directory
        try:
            super().__init__(directory / "admin.kubeconfig", directory)
            self._boot()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        # Killed, as the data is thrown away: asked politely, the API server waits for its watches.
        for daemon in reversed(self._daemons.values()):
            daemon.stop()
        shutil.rmtree(self.directory)

    def start(self, program: str, *args: str) -> Daemon:
        """Run a program of Kubernetes until the cluster ends."""
        log = self.directory / f"{Path(program).name}.log"
        self._daemons[program] = Daemon([self.bin / program, *args], log)
        return self._daemons[program]

    def restart_api_server(self) -> None:
        self._daemons["kube-apiserver"].stop()
        self._start_api_server()

    def service_account_kubeconfig(self, namespace: str, name: str) -> Path:
        """A kubeconfig with no more rights than that ServiceAccount has."""
        token = self.kubectl("create", "token", name, "-n", namespace, "--duration=24h").strip()
        return self.authority.kubeconfig(f"{namespace}.{name}", {"token": token})

    def writes(self) -> list[Object]:
        """The audit log's entry for each write so far."""
        *whole_lines, _ = (self.directory / "audit.log").read_text().split("\n")
        return [json.loads(line) for line in whole_lines]

    def _boot(self) -> None:
        self._port, etcd, peer = free_ports(3)
        self._etcd, peer_url = f"http://{LOOPBACK}:{etcd}", f"http://{LOOPBACK}:{peer}"
        self.authority = Authority(self.directory, f"https://{self._address}:{self._port}")
        self.authority.issue("server", self._address, "10.96.0.1", "kubernetes.default.svc")
        self.authority.issue("tokens")
        self.authority.login("admin", "admin", group="system:masters")
        self.start(
            "etcd",
            f"--data-dir={self.directory}/etcd",
            "--logger=zap",
            f"--listen-client-urls={self._etcd}",
            f"--advertise-client-urls={self._etcd}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
        )
        self._start_api_server()
        if self._address != LOOPBACK:
            # With no node it would only mark every pod unschedulable, those of `job_runner` too.
            self._start_component("kube-scheduler")
        controllers = self._start_component(
            "kube-controller-manager",
            # Under RBAC the controllers have no rights without it.
            "--use-service-account-credentials",
            f"--service-account-private-key-file={self.directory}/tokens.pem",
            f"--root-ca-file={self.authority.certificate}",
            # The default is a directory that it would create in /usr/libexec.
            f"--flex-volume-plugin-dir={self.directory}/flexvolume",
            *self._controller_args,
        )
        # A namespace refuses pods until it has this.
        controllers.wait_until(lambda: self.get("serviceaccount", "default"))

    def _start_component(self, program: str, *args: str) -> Daemon:
        login = self.authority.login(program, f"system:{program}")
        # Port 0 is no listener; the default is one on every interface.
        return self.start(
            program, f"--kubeconfig={login}", "--secure-port=0", "--leader-elect=false", *args
        )

    def _start_api_server(self) -> None:
        files = self.directory
        args = [
            f"--etcd-servers={self._etcd}",
            f"--secure-port={self._port}",
            f"--bind-address={self._address}",
            f"--advertise-address={self._address}",
            f"--service-cluster-ip-range={SERVICE_RANGE}",
            f"--tls-cert-file={files}/server.pem",
            f"--tls-private-key-file={files}/server.pem",
            f"--client-ca-file={self.authority.certificate}",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={files}/tokens.pem",
            f"--service-account-signing-key-file={files}/tokens.pem",
            # OpenShift has it on: an owner reference then needs rights that are easy to forget.
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            # So that Pod Security, not validation, judges a privileged pod, as on real clusters.
            "--allow-privileged",
            f"--kubelet-client-certificate={files}/admin.pem",
            f"--kubelet-client-key={files}/admin.pem",
            "--kubelet-preferred-address-types=InternalIP",
        ]
        if self._mutating_policies:
            args += [
                "--feature-gates=MutatingAdmissionPolicy=true",
                "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
            ]
        if self._address == LOOPBACK:
            # The `kubernetes` Service can't have a loopback address as its endpoint.
            args.append("--endpoint-reconciler-type=none")
        if self._audit:
            (files / "audit.json").write_text(json.dumps(AUDIT_WRITES))
            args += [
                f"--audit-policy-file={files}/audit.json",
                f"--audit-log-path={files}/audit.log",
            ]
        self.start("kube-apiserver", *args).wait_until(
            lambda: self.kubectl("get", "--raw", "/readyz", check=False) == "ok"
        )
