"""The examples make sense to the tools that they are for."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from devkit import ROOT, argocd
from devkit.processes import run
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence

EXAMPLES = ROOT / "examples"


def documents(path):
    return list(yaml.safe_load_all(path.read_text()))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.stem)
def test_example_has_no_key_that_would_stall_and_sweeps_something(path):
    [document] = [each for each in documents(path) if each["kind"] == KIND]
    spec = Persistence.model_validate(document).spec
    assert spec.sweep_interval("threads") or spec.sweep_interval("store")


def test_gitops_examples_give_the_chart_valid_values(render, tmp_path):
    _, flux = documents(EXAMPLES / "flux" / "operator.yaml")
    [argo] = documents(EXAMPLES / "argocd" / "operator.yaml")
    for values in (flux["spec"]["values"], argo["spec"]["source"]["helm"]["valuesObject"]):
        (tmp_path / "values.json").write_text(json.dumps(values))
        assert render(f"--values={tmp_path}/values.json")


def status(generation, **conditions):
    listed = [{"type": kind, "status": held, "message": kind} for kind, held in conditions.items()]
    return {"status": {"observedGeneration": generation, "conditions": listed}}


def not_ready(reason, minutes):
    """The time is filled in when the test runs."""
    resource = status(2, Ready="False", Reconciling="True")
    resource["status"]["conditions"][0] |= {
        "reason": reason,
        "lastTransitionTime": timedelta(minutes=minutes),
    }
    return resource


@pytest.mark.parametrize(
    ("resource", "health"),
    [
        ({}, "Progressing"),
        ({"status": {"observedGeneration": -1}}, "Progressing"),
        (status(1, Ready="True"), "Progressing"),
        (status(1, Ready="False", Stalled="True"), "Progressing"),
        (status(2, Ready="False", Reconciling="True"), "Progressing"),
        (status(2, Ready="False", Stalled="True"), "Degraded"),
        (status(2, Ready="True"), "Healthy"),
        (status(2, Ready="True") | {"spec": {"suspend": True}}, "Healthy"),
        (not_ready("SecretMissing", minutes=9), "Progressing"),
        (not_ready("SecretMissing", minutes=11), "Degraded"),
        (not_ready("Progressing", minutes=11), "Progressing"),
    ],
)
def test_argo_cd_health_follows_the_status_of_the_current_generation(resource, health, tmp_path):
    def minutes_ago(age):
        return f"{datetime.now(UTC) - age:%Y-%m-%dT%H:%M:%SZ}"

    [patch] = documents(EXAMPLES / "argocd" / "health-check.yaml")
    files = {
        "settings": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm"}}
        | patch,
        "resource": {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"generation": 2}}
        | resource,
    }
    for name, body in files.items():
        (tmp_path / name).write_text(json.dumps(body, default=minutes_ago))
    command = [
        "admin",
        "settings",
        "resource-overrides",
        "health",
        "resource",
        "--argocd-cm-path=settings",
    ]
    # In another time zone, as the conditions' times are in UTC.
    env = {"HOME": str(tmp_path), "KUBECONFIG": os.devnull, "TZ": "Asia/Tokyo"}
    assert f"STATUS: {health}\n" in run(
        [argocd.programs() / "argocd", *command], cwd=tmp_path, env=env
    )
