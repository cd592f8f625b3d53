"""The children in full, so that a review shows what a change does to a cluster.

`UPDATE_GOLDEN=1` rewrites the expected files.
"""

import json
import os
from pathlib import Path

import pytest
import yaml

from langgraph_persistence.manifests import configmap, render, statefulset
from langgraph_persistence.spec.resource import Persistence

GOLDEN = Path(__file__).with_name("golden")


def load(name):
    return Persistence.model_validate(yaml.safe_load((GOLDEN / f"{name}.in.yaml").read_text()))


def without_script(fields):
    match fields.get("command"):
        case ["sh", "-c", _, name]:
            fields["command"] = ["sh", "-c", f"<{name}.sh>", name]
    return fields


@pytest.mark.parametrize("name", ["managed", "external", "backups"])
def test_the_children_are_as_reviewed(name):
    children = json.dumps(render(load(name), "operator.test/lgpersist:1"))
    text = yaml.safe_dump_all(json.loads(children, object_hook=without_script), sort_keys=False)
    expected = GOLDEN / f"{name}.out.yaml"
    if os.environ.get("UPDATE_GOLDEN"):
        expected.write_text(text)
    assert text == expected.read_text()


def test_the_digests_that_restart_pods_are_the_same_in_every_release():
    resource = load("managed")
    database = statefulset.build(resource, resource.spec.database.managed, "pg:1", "password")
    annotations = database["spec"]["template"]["metadata"]["annotations"]
    assert annotations[statefulset.SETTINGS_ANNOTATION] == "a420e3b957"
    assert configmap.settings_digest(load("external")) == "5dbacd5756"
