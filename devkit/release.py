"""The chart installed on a cluster, and its operator as a local process where there is no node."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from devkit import CHART
from devkit.cluster import Cluster
from devkit.control_plane import ControlPlane
from devkit.processes import Daemon

NAME = CHART.name
NAMESPACE = "langgraph-persistence"
CRD = "crd/langgraphpersistences.langgraph-persistence.dev"


def create_namespace(cluster: Cluster, name: str) -> None:
    """One that refuses any pod that Pod Security `restricted` would."""
    metadata = {"name": name, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})


def install(
    cluster: Cluster, *args: str, image: str = f"{NAME}:local", chart: Path = CHART
) -> None:
    """Install or upgrade."""
    repository, _, tag = image.rpartition(":")
    create_namespace(cluster, NAMESPACE)
    values = f"--set-string=image.repository={repository},image.tag={tag}"
    cluster.helm("upgrade", "--install", NAME, chart, "-n", NAMESPACE, values, *args)
    cluster.wait_for_crds()


def uninstall(cluster: Cluster) -> None:
    cluster.helm("uninstall", NAME, "-n", NAMESPACE, "--ignore-not-found")


@contextmanager
def local_operator(cluster: ControlPlane) -> Iterator[Daemon]:
    """With the arguments and the rights that the chart gives its pod, but no port."""
    pod = cluster.get("deployment", NAME, "-n", NAMESPACE)["spec"]["template"]["spec"]
    [container] = pod["containers"]
    args = [
        arg.replace("$(JOB_IMAGE)", container["image"])
        for arg in container["args"]
        if not arg.startswith("--port")
    ]
    login = cluster.service_account_kubeconfig(NAMESPACE, pod["serviceAccountName"])
    operator = Daemon(
        [Path(sys.executable).with_name("lgpersist"), *args],
        cluster.directory / "operator.log",
        env={**cluster.env, "KUBECONFIG": str(login)},
    )
    try:
        yield operator
    finally:
        operator.stop()
