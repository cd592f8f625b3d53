"""Argo CD's application controller, repository server and Redis, beside a throwaway control plane.

There is no Argo CD API server: use kubectl. The controller's metrics listen on every interface, so
all three run in a network namespace that has only loopback, and a relay to the control plane.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from devkit import ROOT, tools
from devkit.cluster import Object
from devkit.control_plane import LOOPBACK, ControlPlane
from devkit.processes import Daemon, run

NAMESPACE = "argocd"
REDIS_PORT, REPOSITORY_PORT, METRICS_PORT = 6379, 8081, 8082
# When the first process of a pid namespace ends, all the others do.
ISOLATE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child"]


def programs() -> Path:
    # Helm 3, as in Argo CD's own image.
    packages = ("argocd-cli=3.4", "redis-server", "kubernetes-helm=3", "kustomize", "socat")
    return tools.install("argocd", *packages)


def can_isolate() -> bool:
    return subprocess.call([*ISOLATE, "true"], stderr=subprocess.DEVNULL) == 0


@contextmanager
def running(cluster: ControlPlane, crds: Sequence[Path]) -> Iterator[None]:
    """Repositories are `file://` URLs, and `https://kubernetes.default.svc` means `cluster`."""
    cluster.kubectl("apply", "--server-side", *(f"--filename={path}" for path in crds))
    cluster.wait_for_crds()
    cluster.apply(*_settings())
    home = cluster.directory / "argocd"
    home.mkdir()
    port = urlsplit(cluster.authority.server).port
    env = {
        "PATH": os.pathsep.join([str(programs()), os.environ["PATH"], "/usr/sbin"]),
        "HOME": str(home),
        "TMPDIR": str(home),
        "KUBECONFIG": str(cluster.kubeconfig),
        "PYTHONPATH": str(ROOT),
    }
    with ExitStack() as cleanup:
        # The repository server takes all permissions from its idle clones.
        cleanup.callback(run, ["chmod", "-R", "u+rwX", home])
        # Relative, because a socket's path is limited to 107 bytes.
        relay = ["socat", "UNIX-LISTEN:api.sock,fork,backlog=128", f"TCP:{LOOPBACK}:{port}"]
        inside = [*ISOLATE, sys.executable, "-m", __name__, str(port)]
        for name, command, made in (("relay", relay, "api.sock"), ("argocd", inside, "ready")):
            daemon = Daemon(command, home / f"{name}.log", env=env, cwd=home)
            cleanup.callback(daemon.stop)
            daemon.wait_until((home / made).exists)
        yield


def _settings() -> list[Object]:
    def named(kind: str, name: str, api_version: str = "v1") -> Object:
        # Argo CD does not see a ConfigMap that lacks this label.
        labels = {"app.kubernetes.io/part-of": "argocd"}
        metadata = {"name": name, "namespace": NAMESPACE, "labels": labels}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata}

    anything = {
        "sourceRepos": ["*"],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
    }
    return [
        named("Namespace", NAMESPACE),
        named("ConfigMap", "argocd-cm"),
        named("Secret", "argocd-secret") | {"stringData": {"server.secretkey": "unused"}},
        named("AppProject", "default", "argoproj.io/v1alpha1") | {"spec": anything},
    ]


def _start(name: str, port: int, command: list[str], **variables: str) -> Daemon:
    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    daemon = Daemon(command, Path(f"{name}.log"), env=os.environ | variables)
    daemon.wait_until(listens)
    return daemon


def _run_isolated(api_port: int) -> None:
    run(["ip", "link", "set", "lo", "up"])
    listen = f"TCP-LISTEN:{api_port},bind={LOOPBACK},fork,backlog=128"
    _start("api", api_port, ["socat", listen, "UNIX-CONNECT:api.sock"])
    _start("redis", REDIS_PORT, ["redis-server", "--bind", LOOPBACK, "--save", ""])
    argocd = ["argocd", f"--redis={LOOPBACK}:{REDIS_PORT}"]
    _start(
        "repository-server",
        REPOSITORY_PORT,
        [*argocd, f"--address={LOOPBACK}", f"--metrics-address={LOOPBACK}", "--disable-tls"],
        ARGOCD_BINARY_NAME="argocd-repo-server",
        # The defaults are a keyring in /app and a socket with a fixed path in /tmp.
        ARGOCD_GPG_ENABLED="false",
        ARGOCD_ASK_PASS_SOCK="askpass.sock",
    )
    controller = _start(
        "controller",
        METRICS_PORT,
        [
            *argocd,
            f"--kubeconfig={os.environ['KUBECONFIG']}",
            f"--namespace={NAMESPACE}",
            f"--repo-server={LOOPBACK}:{REPOSITORY_PORT}",
            "--repo-server-plaintext",
            # Otherwise the health of each object is only in Redis.
            "--persist-resource-health",
        ],
        ARGOCD_BINARY_NAME="argocd-application-controller",
        ARGOCD_FAKE_IN_CLUSTER="true",
    )
    Path("ready").touch()
    controller.process.wait()


if __name__ == "__main__":
    _run_isolated(int(sys.argv[1]))
