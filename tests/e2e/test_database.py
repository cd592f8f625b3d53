"""A managed database through mistakes and accidents, each time with the same data at the end."""

import pytest

from devkit.node.images import UNVERSIONED
from tests.e2e.tenant import DATABASE_POD


@pytest.fixture(scope="module")
def tenant(new_tenant):
    tenant = new_tenant("database")
    tenant.apply_resource()
    tenant.wait_ready()
    tenant.sql("CREATE TABLE precious AS SELECT '[1,2]'::vector AS data")
    yield tenant
    tenant.kubectl("delete", "lgpersist/agent")


@pytest.fixture(autouse=True)
def ends_with_its_data(tenant):
    yield
    tenant.wait_ready()
    tenant.wait_until(lambda: tenant.sql("SELECT 1", check=False), "the database to answer")
    assert tenant.sql("TABLE precious") == ["[1,2]"]


def test_application_owns_its_database_without_being_a_superuser(tenant):
    assert tenant.sql("SHOW is_superuser") == ["off"]
    assert tenant.sql("SELECT system_user") == ["scram-sha-256:app"]


def test_deleted_resource_gets_its_data_and_password_back_under_the_same_name(tenant):
    password = tenant.secret("password")
    tenant.kubectl("delete", "lgpersist/agent")
    tenant.wait_until(lambda: not tenant.get("pod", DATABASE_POD), "the database to stop")

    tenant.apply_resource()
    tenant.wait_ready()

    assert tenant.secret("password") == password


def test_lost_secret_is_replaced_by_a_password_that_works(tenant):
    password, pod = tenant.secret("password"), tenant.database_uid()

    tenant.kubectl("delete", "secret/agent-app")
    tenant.wait_for_new_database_pod(pod)

    assert tenant.secret("password") != password


def test_image_that_cannot_be_pulled_is_explained_and_the_old_pod_goes_on_serving(tenant):
    pod = tenant.database_uid()
    tenant.edit(database={"managed": {"image": "localhost/no-such-image:1"}})
    assert tenant.wait_for_message("Ready", "can't be pulled")["status"] == "False"
    assert (tenant.database_uid(), tenant.sql("SELECT 1")) == (pod, ["1"])

    tenant.edit(database=None)


def test_memory_that_no_node_has_is_explained_and_the_revert_heals(tenant):
    tenant.edit(database={"managed": {"resources": {"requests": {"memory": "64Ti"}}}})
    assert tenant.wait_for_message("Ready", "Insufficient memory")["status"] == "False"

    tenant.edit(database=None)


def test_size_that_the_volume_cannot_grow_to_is_explained_and_the_revert_heals(tenant):
    pod = tenant.database_uid()
    tenant.edit(database={"managed": {"storage": {"size": "900Ti"}}})
    assert tenant.wait_for_message("Stalled", "resize")["status"] == "True"

    tenant.edit(database=None)
    tenant.wait_ready()
    assert tenant.database_uid() == pod


def test_image_of_another_major_version_stalls_and_the_old_pod_goes_on_serving(tenant, images):
    pod = tenant.database_uid()
    tenant.edit(database={"managed": {"image": images["other_postgres"]}})
    stalled = tenant.wait_for_message("Stalled", "PostgreSQL 15")
    assert stalled["reason"] == "MajorVersionMismatch"
    assert (tenant.database_uid(), tenant.sql("SELECT 1")) == (pod, ["1"])

    tenant.edit(database=None)


@pytest.mark.usefixtures("built_in_node")
def test_image_whose_tag_shows_no_version_is_checked_against_the_running_database(tenant):
    pod = tenant.database_uid()
    tenant.edit(database={"managed": {"image": UNVERSIONED[15]}})
    assert tenant.wait_for_message("Stalled", "PostgreSQL 15")["reason"] == "MajorVersionMismatch"
    assert tenant.database_uid() == pod

    tenant.edit(database={"managed": {"image": UNVERSIONED[18]}})
    tenant.wait_for_new_database_pod(pod)
    assert tenant.get("pod", DATABASE_POD)["spec"]["containers"][0]["image"] == UNVERSIONED[18]
