"""The real servers that tests share. Each is started here, so no test meets a user's own."""

import os
import shutil

import pytest

from devkit import clients
from devkit.control_plane import ControlPlane
from devkit.postgres import Postgres
from devkit.processes import CommandError, forget_ambient_servers

# At import, because the Kubernetes client reads KUBECONFIG when it is first imported.
forget_ambient_servers()


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "soak":
            # A soak winds up after 20 minutes, and then makes its last checks.
            item.add_marker(pytest.mark.timeout(25 * 60))
    # The longest file goes first, so that no worker is left with it while the other has finished.
    items.sort(key=lambda item: item.path.parent.name != "soak")


@pytest.fixture(scope="session")
def postgres():
    with Postgres(settings={"fsync": "off", "max_connections": 200}) as server:
        yield server


@pytest.fixture
def database_uri(postgres):
    uri = postgres.create_database()
    yield uri
    postgres.drop_database(uri)


@pytest.fixture(scope="session")
def control_plane():
    with ControlPlane(audit=True) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def require_program():
    """Find a program that the devkit can't install. Its absence skips a test, but fails CI."""

    def find(name):
        path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        if path is None:
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up(f"{name} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def format_1_package():
    """The last release of database format 1, for PYTHONPATH."""
    try:
        return clients.released_package("bc5e280")
    except CommandError, FileNotFoundError:
        pytest.skip("the Git history, with the release to upgrade from, is not here")
