import os
from pathlib import Path

import pytest
import yaml

from devkit import CHART, ROOT, release, tools
from devkit.control_plane import ControlPlane
from devkit.processes import run


@pytest.fixture(scope="module")
def cluster():
    """Not the shared one: these tests install and remove the CRD."""
    with ControlPlane() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def render():
    def template(*args, name=release.NAME):
        helm = [tools.kubernetes() / "helm", "template", name, CHART, "--set=image.repository=x"]
        return [each for each in yaml.safe_load_all(run([*helm, *args])) if each]

    return template


@pytest.fixture(scope="session")
def third_party_crds():
    """Find another project's CRDs, which this one does not carry. Their absence skips a test."""
    folder = Path(os.environ.get("THIRD_PARTY_CRDS", ROOT.parent / "shared" / "crds"))

    def find(project, pattern):
        if not (found := sorted(folder.glob(pattern))):
            pytest.skip(f"the CRDs of {project} ({pattern}) are not in {folder}")
        return found

    return find
