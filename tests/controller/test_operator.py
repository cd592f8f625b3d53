"""The operator as a process: quiet when nothing changes, across restarts and upgrades too."""

import json

import psycopg

from devkit.job_runner import JobRunner
from devkit.processes import wait_until
from langgraph_persistence.retention.connection.queries import Queries
from langgraph_persistence.spec.resource import KIND
from tests.controller import application
from tests.controller.operator_process import IMAGE
from tests.controller.steps.test_store_settings import changes, deploy
from tests.controller.tenant import DAILY, EXTERNAL, TTLS, condition

# Values that the API server rewrites or drops.
REWRITTEN = {
    "resources": {"requests": {"cpu": "0.5", "memory": "1024Mi"}, "limits": {"cpu": 1}},
    "scheduling": {"tolerations": [{"operator": "Exists", "value": ""}], "nodeSelector": {}},
    "podAnnotations": {"note": "naïve 🙂 $(HOME)"},
}


def start_managed(tenant, **spec):
    tenant.run_jobs()
    tenant.apply({**TTLS, **spec})
    pod = tenant.report_database_pod(ready=True)
    tenant.ready()
    tenant.the_event("PolicyInForce")
    return pod


def look_at_everything(tenant, operator):
    """Returns once the operator has reconciled again and has nothing left to do."""
    wait_until(lambda: operator.metric("lgpersist_queue_depth") == 0, "an empty queue")
    count = "lgpersist_reconcile_duration_seconds_count"
    before = operator.metric(count)
    tenant.annotate("look", str(before))
    wait_until(lambda: operator.metric(count) > before, "another reconcile")


def test_nothing_is_written_while_nothing_changes_not_even_after_a_restart(tenant, operator):
    start_managed(tenant, sweeper=REWRITTEN, database={"managed": REWRITTEN})
    look_at_everything(tenant, operator)
    writes = operator.writes(tenant.namespace)
    look_at_everything(tenant, operator)
    operator.restart()
    look_at_everything(tenant, operator)
    assert operator.writes(tenant.namespace) == writes


def test_an_upgrade_keeps_ready_the_applications_and_the_databases_image(tenant, operator):
    deploy(tenant, "web")
    pod = start_managed(tenant)
    before = tenant.get()
    # As if the old release had built another template.
    older = {"spec": {"template": {"spec": {"terminationGracePeriodSeconds": 1}}}}
    operator.stop()
    tenant.patch("StatefulSet", "agent-postgres", older)
    tenant.delete("Pod", "agent-postgres-0")
    tenant.replaced("Pod", pod)
    pod = tenant.report_database_pod(ready=True)
    operator.start("--image=operator.test/lgpersist:2", "--postgres-image=postgres.test/pg:99")
    installed = before["status"]["policy"]["installed"]
    status = tenant.status(lambda status: status["policy"]["installed"] != installed)
    assert condition({"status": status}, "Ready") == condition(before, "Ready")
    assert len(tenant.events("PolicyInForce")) == 1
    assert status["database"]["image"] == before["status"]["database"]["image"]
    assert tenant.get("Pod", "agent-postgres-0")["metadata"]["uid"] == pod["metadata"]["uid"]
    assert changes(tenant) == 0
    assert "lgpersist:2" in json.dumps(tenant.get("CronJob", "agent-sweep-store"))


def test_an_upgrade_from_format_1_stays_ready_and_sweeping(tenant, operator, format_1_package):
    old = {"PYTHONPATH": str(format_1_package)}

    def package_of(pod):
        return old if pod["spec"]["containers"][0]["image"] == IMAGE else {}

    def database_format():
        with psycopg.connect(tenant.uri) as connection:
            return connection.execute(f"SELECT format FROM {policy}").fetchone()[0]

    policy = Queries("public").name("policy")
    operator.stop()
    operator.start(env=old)
    tenant.callback(operator.stop)
    tenant.enter_context(JobRunner(tenant.cluster, tenant.namespace, package_of))
    application.talk(tenant.uri, "earlier")
    ttl = {"default_ttl": application.AT_ONCE, "sweep_interval_minutes": DAILY}
    tenant.external(checkpointer={"ttl": ttl}, store=None)
    tenant.ready()
    application.talk(tenant.uri, "one")
    assert (tenant.sweep("threads")["threads"]["deletedTotal"], database_format()) == (1, 1)
    application.talk(tenant.uri, "two")
    before = tenant.get()

    operator.restart("--image=operator.test/lgpersist:2")
    installed = before["status"]["policy"]["installed"]
    tenant.status(lambda status: status["policy"]["installed"] != installed)
    assert (tenant.sweep("threads")["threads"]["deletedTotal"], database_format()) == (2, 2)
    for kind in "Ready", "ThreadsExpiring":
        assert condition(tenant.get(), kind) == condition(before, kind)
    assert application.threads(tenant.uri) == {"earlier"}


def test_an_operator_for_named_namespaces_leaves_the_others_alone(tenant, operator):
    operator.restart(f"--namespace={tenant.namespace}", "--namespace=not-created-yet")
    elsewhere = {**tenant.apply({}), "metadata": {"name": "elsewhere"}}
    tenant.cluster.apply(elsewhere, namespace="default")
    tenant.callback(tenant.cluster.kubectl, "delete", "lgpersist", "elsewhere")
    tenant.apply(EXTERNAL, "second")
    tenant.condition("Ready", "SecretMissing", "second")
    assert tenant.cluster.get(KIND, "elsewhere")["status"] == {"observedGeneration": -1}


def test_the_log_is_json_and_a_healthy_operator_says_so(tenant, operator):
    tenant.apply(EXTERNAL)
    tenant.the_event("SecretMissing")
    entries = [json.loads(line) for line in operator.log.read_text().splitlines()]
    [entry] = [each for each in entries if each.get("resource") == f"{tenant.namespace}/agent"]
    assert (entry["level"], entry["reason"]) == ("WARNING", "SecretMissing")
    assert operator.get("/healthz").status_code == 200
