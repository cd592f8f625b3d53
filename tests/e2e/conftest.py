"""One operator, installed from the chart, on the cluster that the E2E_ variables describe."""

import os
import secrets
from pathlib import Path

import pytest

from devkit import release
from devkit.cluster import Cluster
from tests.e2e.recorder import Recorder
from tests.e2e.tenant import Tenant


@pytest.fixture(scope="session")
def images():
    given = {
        "operator": os.environ.get("E2E_OPERATOR_IMAGE"),
        "upgraded_operator": os.environ.get("E2E_UPGRADED_OPERATOR_IMAGE"),
        "agent": os.environ.get("E2E_AGENT_IMAGE"),
        "postgres": os.environ.get("E2E_POSTGRES_IMAGE", "pgvector/pgvector:0.8.7-pg18"),
        "other_postgres": os.environ.get(
            "E2E_OTHER_POSTGRES_IMAGE", "pgvector/pgvector:0.8.7-pg15"
        ),
    }
    if not all(given.values()):
        pytest.exit("Name the images to test, as in docs/contributing.md", 2)
    return given


@pytest.fixture(scope="session")
def built_in_node(images):
    if not images["postgres"].startswith("localhost/"):
        pytest.skip("this needs the images, the disks or the network of the built-in node")


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    if not os.environ.get("E2E_KUBECONFIG"):
        pytest.exit("Run these tests with make e2e", 2)
    cluster = Cluster(Path(os.environ["E2E_KUBECONFIG"]), tmp_path_factory.mktemp("cluster"))
    if cluster.get(release.CRD):
        pytest.exit("This cluster already has the operator's CRD, so it may be in use", 2)
    return cluster


@pytest.fixture(scope="session")
def install(cluster, images):
    def install_or_upgrade(image=images["operator"], postgres_image=images["postgres"]):
        database = f"--set=postgresImage={postgres_image}"
        release.install(cluster, database, "--wait", image=image)

    return install_or_upgrade


@pytest.fixture(scope="session")
def recorder(cluster, install):
    try:
        install()
        with Recorder(cluster) as recorder:
            yield recorder
    finally:
        release.uninstall(cluster)
        cluster.kubectl("delete", release.CRD, f"namespace/{release.NAMESPACE}", "--wait=false")


@pytest.fixture(scope="session")
def new_tenant(cluster, recorder, images):
    """Makes a namespace of its own, which enforces Pod Security `restricted`."""
    made = []

    def make(purpose):
        made.append(f"e2e-{purpose}-{secrets.token_hex(2)}")
        release.create_namespace(cluster, made[-1])
        return Tenant(cluster, made[-1], images)

    yield make
    cluster.kubectl("delete", "namespace", *made, "--wait=false", "--ignore-not-found")


@pytest.fixture(scope="session", autouse=True)
def application(new_tenant):
    """The example agent after some conversations. It starts first, so that its data ages while
    other tests run."""
    tenant = new_tenant("agent")
    tenant.apply_resource(
        checkpointer={"ttl": {"default_ttl": 0.25, "sweep_interval_minutes": 1}},
        store={"ttl": {"default_ttl": 1, "sweep_interval_minutes": 1}},
    )
    tenant.wait_ready()
    tenant.deploy_agent()
    tenant.chat("kept", "keep this conversation")
    tenant.chat("kept", "always remember the birthday")
    tenant.sql("SELECT langgraph_ttl.set_thread_ttl('not-yet', 60)")
    tenant.chat("not-yet", "remember the meeting")
    tenant.sql("UPDATE store SET ttl_minutes = 60, expires_at = now() + '1h' WHERE key ~ 'meeting'")
    tenant.chat("first", "remember the parking spot")
    tenant.chat("second", "remember the weather")
    return tenant


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("last") is not None)
