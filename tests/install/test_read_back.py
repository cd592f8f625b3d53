"""All that we ship is accepted by the real API server, and reads back as it was written.

A GitOps tool compares the two, so a value that the server drops or rewrites is never in sync.
"""

import json

import pytest
import yaml

from devkit import ROOT, release, tools
from devkit.generate import CRD
from devkit.processes import run

EXAMPLES = ROOT / "examples"
HEALTH_CHECK = EXAMPLES / "argocd" / "health-check.yaml"
PATCHES = {HEALTH_CHECK, EXAMPLES / "agent" / "verify-tls.yaml"}
"""A patch, which the test with Argo CD applies."""


def documents(text):
    return [each for each in yaml.safe_load_all(text) if each]


def differences(written, kept, path=""):
    """The server may add defaults, and nothing else."""
    if isinstance(written, dict) and isinstance(kept, dict):
        for key, value in written.items():
            yield from differences(value, kept.get(key, "<dropped>"), f"{path}.{key}")
    elif isinstance(written, list) and isinstance(kept, list) and len(written) == len(kept):
        for number, pair in enumerate(zip(written, kept, strict=True)):
            yield from differences(*pair, f"{path}[{number}]")
    elif written != kept:
        yield f"{path}: wrote {written!r}, read {kept!r}"


@pytest.fixture(scope="module")
def install_crds(cluster):
    def install(text):
        cluster.kubectl("apply", "--server-side", "-f-", input=text)
        cluster.wait_for_crds()

    return install


@pytest.fixture(scope="module")
def read_back(cluster, install_crds):
    for namespace in ("default", "flux-system", "argocd", release.NAMESPACE):
        release.create_namespace(cluster, namespace)
    install_crds(CRD.read_text())

    def compare(objects):
        assert objects
        strictly = ["--dry-run=server", "--validate=strict", "--warnings-as-errors", "-ojson"]
        for written in objects:
            for style in ("--server-side", "--server-side=false"):
                text = cluster.kubectl("apply", style, *strictly, "-f-", input=json.dumps(written))
                assert list(differences(written, json.loads(text))) == []

    return compare


def test_the_crd_reads_back(read_back):
    read_back(documents(CRD.read_text()))


@pytest.mark.parametrize(
    "values",
    [
        "logFormat=json",
        "watchNamespaces={default},monitoring.dashboard.enabled=true,imagePullSecrets[0].name=a",
    ],
)
def test_the_chart_reads_back(read_back, render, values):
    read_back(render(f"--set={values}"))


def test_the_kustomization_reads_back(read_back, cluster):
    read_back(documents(cluster.kubectl("kustomize", ROOT / "deploy")))


@pytest.mark.parametrize(
    "path",
    sorted(set(EXAMPLES.rglob("*.yaml")) - PATCHES),
    ids=lambda path: str(path.relative_to(EXAMPLES)),
)
def test_each_example_reads_back(read_back, install_crds, third_party_crds, path):
    text, crds = path.read_text(), []
    if "cnpg.io" in text:
        crds = third_party_crds("CloudNativePG", "postgresql.cnpg.io_*.yaml")
    if "argoproj.io" in text:
        crds = third_party_crds("Argo CD", "app*-crd.yaml")
    for crd in crds:
        install_crds(crd.read_text())
    if "fluxcd.io" in text:
        flux = documents(run([tools.install("flux", "flux=2") / "flux", "install", "--export"]))
        install_crds(yaml.safe_dump_all(c for c in flux if c["kind"] == "CustomResourceDefinition"))
    read_back(documents(text))
