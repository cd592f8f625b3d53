"""The generated CRD on a real API server."""

import pytest

from devkit.control_plane import ControlPlane
from devkit.generate import CRD


@pytest.fixture(scope="session")
def served():
    """Not the shared control plane, where another test may install the CRD in its own way."""
    with ControlPlane() as cluster:
        cluster.kubectl("apply", "--server-side", "-f", CRD)
        cluster.wait_for_crds()
        yield cluster
