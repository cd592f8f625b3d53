"""Upgrading and removing the chart under a live application, and what the whole run gave away."""

import base64
import json

import pytest

from devkit import release
from tests.e2e.recorder import KINDS
from tests.e2e.tenant import DATABASE_POD

pytestmark = pytest.mark.last

SECRET_KEYS = {"password", "AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID", "tls.key", "ca.key"}


def test_upgrade_keeps_ready_restarts_nothing_and_keeps_the_database_image(
    application, recorder, install, images
):
    application.wait_ready()
    before = application.database_uid(), application.agent_pods()
    installed = application.status()["policy"]["installed"]["time"]
    start = len(recorder.versions("lgpersist", application.namespace))

    install(images["upgraded_operator"], images["other_postgres"])

    def upgraded():
        policy = application.status()["policy"]
        return policy["installed"]["time"] != installed and not policy["pending"]

    application.wait_until(upgraded, "the new release to install the policy")
    for cronjob in application.list("cronjobs"):
        [container] = cronjob["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
        assert container["image"] == images["upgraded_operator"]
    versions = recorder.versions("lgpersist", application.namespace)[start:]
    conditions = [each for version in versions for each in version["status"]["conditions"]]
    assert {each["status"] for each in conditions if each["type"] == "Ready"} == {"True"}
    assert (application.database_uid(), application.agent_pods()) == before
    template = application.get("statefulset", "agent-postgres")["spec"]["template"]
    assert template["spec"]["containers"][0]["image"] == images["postgres"]


def test_uninstall_leaves_the_database_serving_and_the_sweepers_working(application, cluster):
    before = application.database_uid()

    release.uninstall(cluster)
    application.wait_until(lambda: not cluster.list("pods", "-n", release.NAMESPACE), "it to stop")

    application.chat("orphan", "hello")
    application.sql("SELECT langgraph_ttl.set_thread_ttl('orphan', 0.001)")
    application.run_job("by-hand", "sweep", "threads")
    assert application.sql("SELECT count(*) FROM checkpoints WHERE thread_id = 'orphan'") == ["0"]
    assert "the birthday" in application.chat("kept", "hello")
    assert application.database_uid() == before


def test_no_password_or_key_is_in_any_log_event_status_termination_message_or_pod_spec(recorder):
    secrets = [each.get("data", {}) for each in recorder.versions("secrets")]
    encoded = {data[key] for data in secrets for key in SECRET_KEYS & data.keys()}
    passwords = encoded | {base64.b64decode(each).decode() for each in encoded}
    logs = recorder.logs()
    texts = logs | {
        kind: json.dumps(recorder.versions(kind)) for kind in KINDS if kind != "secrets"
    }

    assert passwords
    for source in (release.NAME, DATABASE_POD, "agent-policy", "agent-sweep-"):
        assert any(text for name, text in logs.items() if f".{source}" in name), source
    assert "startedAt" in texts["pods"]
    assert [name for name, text in texts.items() if any(each in text for each in passwords)] == []


def test_no_job_pod_had_a_token_and_the_operator_never_lacked_a_right_or_crashed(recorder):
    job_pods = [
        pod for pod in recorder.versions("pods") if "job-name" in pod["metadata"].get("labels", {})
    ]
    assert job_pods
    assert not any("serviceAccountToken" in json.dumps(pod["spec"]) for pod in job_pods)
    for name, text in recorder.logs().items():
        if name.startswith(f"{release.NAMESPACE}."):
            assert "is forbidden: User" not in text, name
            assert all(json.loads(line) for line in text.splitlines())
    for pod in recorder.versions("pods", release.NAMESPACE):
        assert all(each["restartCount"] == 0 for each in pod["status"].get("containerStatuses", []))
