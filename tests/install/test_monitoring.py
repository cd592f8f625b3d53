"""The chart's monitoring objects, judged by Prometheus' own tool."""

import json

import pytest
import yaml

from devkit.processes import run

JOB = "team-langgraph-persistence-operator"
CONDITION = f'lgpersist_condition{{job="{JOB}", namespace="a", name="agent", %s}}'
UP = {f'up{{job="{JOB}"}}': "1x60"}
READY = {CONDITION % 'type="Ready", status="True", reason="PolicyInForce"': "1x60"}


def false_condition(kind, reason, values="1x60"):
    return {CONDITION % f'type="{kind}", status="False", reason="{reason}"': values}


@pytest.fixture(scope="module")
def objects(render):
    parts = ("serviceMonitor", "alerts", "dashboard")
    made = render(*(f"--set=monitoring.{part}.enabled=true" for part in parts), name="team")
    return {each["kind"]: each for each in made}


@pytest.fixture
def promtool(tmp_path, require_program):
    program = require_program("promtool")

    def call(verb, document):
        (tmp_path / "input.yaml").write_text(yaml.safe_dump(document))
        return run([program, verb, "rules", "input.yaml"], cwd=tmp_path)

    return call


@pytest.mark.parametrize(
    ("series", "alert"),
    [
        (UP | READY | false_condition("StoreExpiring", "NotConfigured"), None),
        (UP | false_condition("Ready", "DatabaseStarting", "_x50 1x10"), None),
        (UP | false_condition("Ready", "SecretMissing"), "NotReady"),
        (
            UP
            | false_condition("Ready", "SecretMissing", "1x50 stale")
            | false_condition("Ready", "DatabaseUnreachable", "_x50 1x10"),
            "NotReady",
        ),
        (UP | READY | false_condition("ThreadsExpiring", "SweepOverdue"), "NotExpiring"),
        (UP | READY | false_condition("StoreExpiring", "ItemsWithoutExpiry"), "NotExpiring"),
        (UP | READY | false_condition("ThreadsExpiring", "AlsoDeleteBlocked"), "NotExpiring"),
        (UP | READY | false_condition("BackedUp", "BackupFailed"), "NotBackedUp"),
        (UP | {f'lgpersist_reconcile_errors_total{{job="{JOB}"}}': "0+1x60"}, "ReconcileErrors"),
        ({f'up{{job="{JOB}"}}': "0x60"}, "OperatorDown"),
    ],
)
def test_lasting_trouble_fires_its_alert_and_no_other(objects, promtool, tmp_path, series, alert):
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(objects["PrometheusRule"]["spec"]))
    firing = [{"labels": f'{{alertname="LangGraphPersistence{alert}"}}', "value": 1}]
    expectation = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "58m",
        "exp_samples": firing if alert else [],
    }
    test = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [expectation],
    }
    assert "SUCCESS" in promtool("test", {"rule_files": ["rules.yaml"], "tests": [test]})


def test_every_query_of_the_dashboard_is_valid(objects, promtool):
    [text] = objects["ConfigMap"]["data"].values()
    queries = [
        target["expr"] for panel in json.loads(text)["panels"] for target in panel["targets"]
    ]
    rules = [{"record": f"panel_{n}", "expr": query} for n, query in enumerate(queries)]
    checked = promtool("check", {"groups": [{"name": "dashboard", "rules": rules}]})
    assert f"SUCCESS: {len(queries)} rules found" in checked


def test_service_monitor_leads_to_the_operators_port_under_the_job_that_alerts_name(objects):
    monitor, service = objects["ServiceMonitor"]["spec"], objects["Service"]
    pod = objects["Deployment"]["spec"]["template"]
    [endpoint], [port] = monitor["endpoints"], service["spec"]["ports"]

    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
    assert endpoint["port"] == port["name"]
    assert port["targetPort"] == pod["spec"]["containers"][0]["ports"][0]["name"]
    assert service["metadata"]["name"] == JOB
