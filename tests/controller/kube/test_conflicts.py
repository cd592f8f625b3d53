"""Another controller that keeps changing a child is named, and is not fought."""

import threading
import time
from contextlib import contextmanager

import pytest

from devkit.processes import wait_until
from tests.controller.tenant import KINDS, TTLS


@contextmanager
def rival(tenant, kind, name, patch):
    """Makes its change again and again. With no patch, it deletes."""
    path, stop = KINDS[kind].path(tenant.namespace, name), threading.Event()
    options = {
        "params": {"fieldManager": "downscaler"},
        "headers": {"Content-Type": "application/merge-patch+json"},
    }

    def insist():
        while not stop.wait(0.1):
            tenant.api.patch(path, json=patch, **options) if patch else tenant.api.delete(path)

    thread = threading.Thread(target=insist)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def assert_backs_off(tenant, operator, name):
    def writes():
        return [write for write in operator.writes(tenant.namespace) if write[2] == name]

    warning = tenant.the_event("ChildConflict")
    before = writes()
    time.sleep(2)  # Twenty more changes.
    assert writes() == before
    return warning


@pytest.mark.parametrize(
    ("kind", "name", "patch", "words"),
    [
        ("StatefulSet", "agent-postgres", {"spec": {"replicas": 0}}, "downscaler keeps"),
        ("StatefulSet", "agent-postgres/scale", {"spec": {"replicas": 0}}, "audit log"),
        ("CronJob", "agent-sweep-store", {"spec": {"schedule": "0 0 1 1 *"}}, "downscaler keeps"),
        ("Secret", "agent-app", {"data": {"host": "b3du"}}, "downscaler keeps"),
        ("ConfigMap", "agent-ttl", None, "keeps deleting"),
    ],
)
def test_one_warning_names_the_other_manager_and_the_writes_stop(
    tenant, operator, kind, name, patch, words
):
    tenant.apply(TTLS)
    tenant.status()
    with rival(tenant, kind, name, patch):
        warning = assert_backs_off(tenant, operator, name.removesuffix("/scale"))
        assert warning["type"] == "Warning"
        assert words in warning["message"]
        assert tenant.condition("Ready", "ChildConflict")["message"] == warning["message"]


def test_the_child_is_put_back_after_the_wait_with_no_second_warning(tenant):
    def corrections():
        return tenant.get("StatefulSet", "agent-postgres")["metadata"]["generation"]

    tenant.apply({})
    tenant.status()
    with rival(tenant, "StatefulSet", "agent-postgres", {"spec": {"replicas": 0}}):
        tenant.condition("Ready", "ChildConflict")
        before = corrections()
        wait_until(lambda: corrections() >= before + 2, "one more correction, and its undoing")
        tenant.condition("Ready", "ChildConflict")
    assert len(tenant.events("ChildConflict")) == 1
    tenant.edit({"suspend": False})
    tenant.exists("StatefulSet", "agent-postgres", lambda found: found["spec"]["replicas"] == 1)


def test_suspend_wins_against_a_controller_that_keeps_resuming_the_cronjob(tenant, operator):
    tenant.apply({**TTLS, "suspend": True})
    tenant.status()
    with rival(tenant, "CronJob", "agent-sweep-threads", {"spec": {"suspend": False}}):
        tenant.gone("CronJob", "agent-sweep-threads")
        assert_backs_off(tenant, operator, "agent-sweep-threads")
        tenant.condition("ThreadsExpiring", "Suspended")


def test_many_edits_of_the_resource_are_no_conflict(tenant):
    tenant.apply(TTLS)
    for minutes in range(1, 9):
        tenant.edit({"suspend": minutes % 2 == 0, "store": {"ttl": {"default_ttl": minutes}}})
        tenant.condition("Ready", "DatabaseStarting")
    assert tenant.events("ChildConflict") == []
