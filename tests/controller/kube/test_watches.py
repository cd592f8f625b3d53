"""Watches that the API server refuses, with the rights that the chart gives."""

import pytest

from devkit import ROOT, release
from devkit.control_plane import ControlPlane
from devkit.processes import wait_until
from tests.controller.operator_process import Operator

NAMESPACES = ("doomed", "kept")
OPTIONS = [f"--namespace={name}" for name in NAMESPACES]


@pytest.fixture
def cluster():
    """Its own, since these tests take the operator's rights and the CRD away."""
    with ControlPlane() as cluster:
        yield cluster


def install(cluster):
    for name in NAMESPACES:
        release.create_namespace(cluster, name)
    release.install(cluster, f"--set=watchNamespaces={{{','.join(NAMESPACES)}}}")


def assert_served(cluster, namespace, name):
    example = (ROOT / "examples" / "both.yaml").read_text().replace("agent", name)
    cluster.kubectl("apply", "-n", namespace, "-f-", input=example)
    cronjob = ["cronjob", f"{name}-sweep-threads", "-n", namespace]
    wait_until(lambda: cluster.get(*cronjob), f"the CronJob in {namespace}")


def test_a_deleted_namespace_is_named_and_the_others_go_on(cluster, request):
    install(cluster)
    operator = Operator(cluster)
    request.addfinalizer(operator.stop)
    operator.start(*OPTIONS)
    assert_served(cluster, "doomed", "first")

    cluster.kubectl("delete", "namespace", "doomed")
    cluster.restart_api_server()  # Rights are checked when a watch is renewed.
    wait_until(lambda: "Namespace doomed" in operator.log.read_text(), "the log to name it", 45)
    assert_served(cluster, "kept", "second")
    assert 'namespace="doomed"' not in operator.get("/metrics").text

    operator.restart(*OPTIONS)
    assert_served(cluster, "kept", "third")
    assert operator.get("/healthz").status_code == 200

    install(cluster)
    assert_served(cluster, "doomed", "fourth")


def test_a_dead_watch_ends_the_process(cluster, request):
    release.install(cluster)
    operator = Operator(cluster)
    request.addfinalizer(operator.stop)
    operator.start()
    cluster.kubectl("delete", release.CRD)
    assert operator.daemon.process.wait(45) == 1
    assert "langgraphpersistences has ended" in operator.log.read_text()
