"""A change of the database's image, by its user or by the operator's default."""

import pytest

from devkit.processes import wait_until
from langgraph_persistence.manifests.statefulset import DEFAULT_IMAGE
from tests.controller.tenant import condition

POD = ("Pod", "agent-postgres-0")
FIRST_DEFAULT = "pgvector/pgvector:0.8.1-pg18"


def image_of(pod):
    return pod["spec"]["containers"][0]["image"]


def set_image(tenant, image):
    tenant.edit({"database": {"managed": {"image": image}}})


def serve(tenant, **managed):
    tenant.apply({"database": {"managed": managed}})
    pod = tenant.report_database_pod(ready=True)
    tenant.condition("Ready", "Progressing")
    return pod


def assert_still_serves(tenant, pod):
    assert tenant.get(*POD)["metadata"]["uid"] == pod["metadata"]["uid"]
    template = tenant.get("StatefulSet", "agent-postgres")["spec"]["template"]
    assert image_of(template) == image_of(pod)


def test_a_database_follows_the_default_within_its_major_version_from_its_next_restart(
    tenant, operator
):
    operator.restart(f"--postgres-image={FIRST_DEFAULT}")
    tenant.run_jobs()
    tenant.apply({})
    pod = tenant.report_database_pod(ready=True)
    ready = tenant.ready()

    operator.restart()
    status = tenant.status(lambda status: status["database"].get("restartPending"))
    assert DEFAULT_IMAGE >= "pgvector/pgvector:0.8.6-pg18"
    assert (status["database"]["image"], status["database"]["nextImage"]) == (
        FIRST_DEFAULT,
        DEFAULT_IMAGE,
    )
    assert condition({"status": status}, "Ready") == ready
    assert DEFAULT_IMAGE in tenant.the_event("RestartPending")["message"]
    assert tenant.get(*POD)["metadata"]["uid"] == pod["metadata"]["uid"]

    operator.restart("--postgres-image=pgvector/pgvector:1.0.0-pg19")
    tenant.delete(*POD)
    assert image_of(tenant.replaced("Pod", pod)) == DEFAULT_IMAGE
    tenant.report_database_pod(ready=True)
    status = tenant.status(lambda status: status["database"].get("image") == DEFAULT_IMAGE)
    assert status["database"].keys().isdisjoint({"restartPending", "nextImage"})


@pytest.mark.parametrize(
    ("first", "then"),
    [
        (None, "pgvector/pgvector:0.8.6-pg17"),
        (None, "registry.test:5000/library/postgres:19.1-trixie"),
        ("pgvector/pgvector:pg16", None),
    ],
)
def test_a_tag_of_another_major_version_stalls_and_the_old_pod_goes_on(tenant, first, then):
    pod = serve(tenant, image=first)
    set_image(tenant, then)
    tenant.condition("Stalled", "MajorVersionMismatch")
    assert_still_serves(tenant, pod)

    tenant.delete(*POD)
    tenant.replaced("Pod", pod)
    pod = tenant.report_database_pod(ready=True)
    set_image(tenant, first)
    tenant.condition("Ready", "Progressing")
    assert_still_serves(tenant, pod)


@pytest.mark.parametrize("image", ["images.test/db:old", "images.test/wrong:pg18"])
def test_an_image_is_asked_for_its_version_before_it_replaces_the_pod(tenant, operator, image):
    pod = serve(tenant)
    tenant.run_jobs()
    set_image(tenant, image)
    assert "PostgreSQL 15" in tenant.condition("Stalled", "MajorVersionMismatch")["message"]
    wait_until(lambda: not tenant.list("Job", "image-check"), "the check to be removed")
    operator.restart()
    tenant.edit({"suspend": False})
    tenant.condition("Stalled", "MajorVersionMismatch")
    assert_still_serves(tenant, pod)

    set_image(tenant, "images.test/db:new")
    assert image_of(tenant.replaced("Pod", pod)) == "images.test/db:new"


def test_an_image_that_cannot_be_pulled_leaves_the_old_pod_serving(tenant):
    pod = serve(tenant)
    set_image(tenant, "nowhere.test/none:1")
    [check] = wait_until(lambda: tenant.list("Pod", "image-check"), "the check's pod")
    waiting = {"waiting": {"reason": "ImagePullBackOff"}}
    tenant.report_pod(check["metadata"]["name"], "lgpersist", state=waiting)
    tenant.condition("Ready", "ImagePullFailed")
    assert_still_serves(tenant, pod)
    set_image(tenant, None)
    wait_until(lambda: not tenant.list("Job", "image-check"), "the check to be removed")
    assert_still_serves(tenant, pod)


def test_an_image_with_no_postgresql_stalls_and_the_old_pod_goes_on(tenant):
    pod = serve(tenant)
    tenant.run_jobs()
    set_image(tenant, "images.test/empty:1")
    assert "no PostgreSQL" in tenant.condition("Stalled", "ImageCheckFailed")["message"]
    assert_still_serves(tenant, pod)


def test_a_tag_of_the_same_major_version_is_enough_when_the_check_gets_no_node(tenant):
    pod = serve(tenant)
    set_image(tenant, "pgvector/pgvector:1.0.0-pg18")
    assert image_of(tenant.replaced("Pod", pod)) == "pgvector/pgvector:1.0.0-pg18"
