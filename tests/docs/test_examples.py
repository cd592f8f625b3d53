"""Each page's examples, run in order on a real database and a real API server."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from devkit import CHART, clients, release
from devkit.control_plane import ControlPlane
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence, Spec
from tests.cli.harness import MONTH, PROGRAM, Application, config
from tests.docs import manual
from tests.docs.manual import PAGES, ROOT

RUN = re.compile(
    r"^[A-Z_]+=\S+$|^(lgpersist|pg_dump|pg_restore|helm (install|upgrade|template)) "
    r"|(^|\| )kubectl (get|describe|explain|apply|create|patch|annotate|label|delete lgpersist) "
)
NOT_RUN = re.compile(r"^lgpersist operator|--database-url|--kube|--watch| -w\b|https?://")
"""What never ends, or names a server that is not the test's."""
RUN_ON_REAL_PODS = {"major-upgrade.md"}
SPEC_KEYS = {field.alias for field in Spec.model_fields.values()}
CHART_KEYS = set(yaml.safe_load((CHART / "values.yaml").read_text()))
STORE_SETTINGS = '{"ttl": {"default_ttl": 10080, "refresh_on_read": true, "omit_expired": false}}'


@pytest.fixture(scope="module")
def cluster():
    """Its own, with no controller: the examples install the chart and edit what they like."""
    with ControlPlane() as plane:
        release.install(plane)
        release.create_namespace(plane, "argocd")
        plane.kubectl("create", "configmap", "argocd-cm", "--namespace=argocd")
        yield plane


class Reader:
    """Someone with a clone, a resource named agent, and a database in use under a policy."""

    def __init__(self, cluster, postgres, uri, empty_uri):
        self.cluster = cluster
        programs = [Path(PROGRAM).parent, postgres.bin, cluster.env["PATH"]]
        self.env = cluster.env | {
            "PATH": os.pathsep.join(map(str, programs)),
            "POSTGRES_URI": uri,
            "EMPTY_DATABASE_URI": empty_uri,
            "LANGGRAPH_STORE": STORE_SETTINGS,
        }

    def run(self, *command, given=""):
        done = subprocess.run(command, env=self.env, input=given, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{given}\n{done.stdout}\n{done.stderr}"

    def follow(self, example):
        if example.title:
            Path(example.title).write_text(example.text)
        if example.language == "python":
            self.run(sys.executable, "-", given=example.text)
        elif example.language == "sql":
            self.run("psql", "-Xv", "ON_ERROR_STOP=1", self.env["POSTGRES_URI"], given=example.text)
        elif example.language == "json":
            if {"checkpointer", "store"} & json.loads(example.text).keys():
                self.run("lgpersist", "manifest", "-", "--name", "agent", given=example.text)
        elif example.language == "yaml":
            for document in yaml.safe_load_all(example.text):
                self.check(document)
        else:
            assert example.language in (
                "sh",
                "bash",
                "console",
                "crontab",
                "mermaid",
                "js",
                "text",
                "promql",
            )
            lines = [line for line in manual.commands(example) if RUN.search(line)]
            script = "\n".join(line for line in lines if not NOT_RUN.search(line))
            script = script.replace("helm install", "helm upgrade --install")
            self.run("bash", "-euo", "pipefail", "-c", script)

    def check(self, document):
        if "kind" not in document:
            if document.keys() <= CHART_KEYS:
                values = ["--set=image.repository=example", "--values=-"]
                return self.run("helm", "template", CHART, *values, given=json.dumps(document))
            spec = document if document.keys() <= SPEC_KEYS else document["spec"]
            head = {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "example"}}
            document = head | {"spec": spec}
        if document["kind"] == "Kustomization" and "metadata" not in document:
            Path("kustomization.yaml").write_text(json.dumps(document))
            return self.run("kubectl", "kustomize")
        if document["kind"] == KIND:
            Persistence.model_validate(document)
        document["metadata"] |= {"name": "example", "namespace": "default"}
        return self.run("kubectl", "create", "--dry-run=server", "-f-", given=json.dumps(document))


@pytest.fixture
def reader(cluster, postgres, database_uri, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("charts", "deploy", "examples"):
        shutil.copytree(ROOT / folder, folder)
    Path("langgraph.json").write_text(json.dumps(config(MONTH, MONTH)))
    cluster.kubectl("delete", "lgpersist", "--all")
    cluster.kubectl("apply", "-f", ROOT / "examples/both.yaml")
    empty_uri = postgres.create_database()
    yield Reader(cluster, postgres, database_uri, empty_uri)
    postgres.drop_database(empty_uri)


def pages(wanted):
    chosen = [page for page in PAGES if any(map(wanted, manual.examples(page)))]
    chosen = [page for page in chosen if page.name not in RUN_ON_REAL_PODS]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pages(lambda example: example.language != "text")
def test_the_examples_work(reader, database_uri, page):
    with Application.connect(database_uri) as app:
        app.talk("support-17")
        reader.run("lgpersist", "apply", "langgraph.json")
        app.talk("support-42")
        app.store.put(("notes",), "brief", {"a": 1}, ttl=60)
    for example in manual.examples(page):
        reader.follow(example)


@pages(lambda example: example.language == "js")
def test_the_javascript_examples_write_what_expires(reader, require_program, page):
    """Apart, since the JS store can't use a table that the Python one made."""
    node = require_program("node")
    Path("node_modules").symlink_to(clients.node_modules())
    for example in manual.examples(page):
        if example.language == "js":
            reader.run(node, "--input-type=module", given=example.text)
    reader.run("sh", "-c", "lgpersist report langgraph.json --json > report.json")
    found = json.loads(Path("report.json").read_text())
    assert found["threads"]["stored"] > 0
    assert found["store"]["covered"] == found["store"]["stored"] > 0
