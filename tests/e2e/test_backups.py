"""One database's life, in order: it is filled, backed up, lost and restored, through each fault."""

import copy
from concurrent.futures import ThreadPoolExecutor

import pytest

from devkit import ROOT, node
from devkit.node.config import CTR
from devkit.processes import run
from devkit.s3 import BUCKET, S3Server
from tests.backup.halfway import HELD_DUMPS, HOLD_DUMPS, SLEEPERS, TABLES, WAKE_SLEEPERS
from tests.e2e.tenant import DATABASE_POD, is_ready

PREFIX = "agent"
PLACE = {"url": f"s3://{BUCKET}/{PREFIX}", "secretRef": {"name": "s3"}}
SPEC = {
    "checkpointer": {"ttl": {"default_ttl": 0.01, "sweep_interval_minutes": 1440}},
    "store": {"ttl": {"default_ttl": 60, "sweep_interval_minutes": 1440}},
    "database": {
        "managed": {
            "tls": {"required": True},
            "backup": {"destination": PLACE, "keep": 1, "intervalMinutes": 44640},
        }
    },
}
VECTOR_STORE = """
import os, sys
from langgraph.store.postgres import PostgresStore

def embed(texts):
    return [[float("cat" in text), float("dog" in text)] for text in texts]

index = {"dims": 2, "embed": embed}
with PostgresStore.from_conn_string(os.environ["POSTGRES_URI"], index=index) as store:
    store.setup()
    for word in sys.argv[1:]:
        store.put(("pets",), word, {"text": word})
    print(*(item.key for item in store.search(("pets",), query="dog")))
"""


@pytest.fixture(scope="module")
def s3(built_in_node):
    """On the node's bridge, which only its pods can reach."""
    with S3Server(node.ADDRESS) as server:
        yield server


@pytest.fixture(scope="module")
def tenant(new_tenant, s3):
    tenant = new_tenant("backups")
    give_keys(tenant, s3)
    tenant.apply_resource(**SPEC)
    tenant.wait_ready()
    tenant.deploy_agent(patch=ROOT / "examples/agent/verify-tls.yaml")
    tenant.chat("kept", "keep this conversation")
    tenant.chat("kept", "remember the birthday")
    tenant.chat("before", "hello")
    tenant.run_in_agent(VECTOR_STORE, "cat", "dog")
    tenant.sql(TABLES)
    assert tenant.back_up()["reason"] == "BackupComplete"
    yield tenant
    tenant.kubectl("delete", "lgpersist/agent", "deployment/agent", "--wait=false")


def give_keys(tenant, s3, **changed):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s3"}}
    tenant.apply(secret | {"stringData": s3.variables | changed})


def running_pod(tenant, component):
    def probe():
        return next(filter(is_ready, tenant.pods(component)), None)

    return tenant.wait_until(probe, f"a {component} pod")


def in_postgres(tenant, pod, *command):
    return tenant.kubectl(
        "exec", pod["metadata"]["name"], "-c=postgres", "--", *command, check=False
    )


def kill(pod, container):
    """As the kernel does when memory runs out."""
    [found] = [each for each in pod["status"]["containerStatuses"] if each["name"] == container]
    run([*CTR, "tasks", "kill", "--signal=KILL", found["containerID"].rpartition("/")[2]])


def test_backups_that_fail_are_explained_and_neither_count_nor_remove_the_good_one(tenant, s3):
    good = tenant.status()["backup"]["latest"]

    def failure():
        assert s3.files(PREFIX) == [f"{good}.dump", f"{good}.json"]
        assert tenant.status()["backup"]["latest"] == good
        assert tenant.condition("Ready")["status"] == "True"
        condition = tenant.condition("BackedUp")
        assert (condition["status"], condition["reason"]) == ("False", "BackupFailed")
        return condition["message"]

    def halfway(dumps):
        tenant.wait_until(lambda: len(tenant.sql(HELD_DUMPS)) == dumps, "pg_dump to be halfway")
        tenant.wait_until(s3.unfinished_uploads, "the upload to begin")
        return running_pod(tenant, "backup")

    give_keys(tenant, s3, AWS_SECRET_ACCESS_KEY="not-the-secret-key")
    tenant.back_up()
    give_keys(tenant, s3)
    assert "StorageDenied: the object store answered 403" in failure()

    with ThreadPoolExecutor() as background:
        background.submit(tenant.sql, f"{HOLD_DUMPS}; SELECT pg_sleep(300)", check=False)
        tenant.wait_until(lambda: tenant.sql(SLEEPERS), "the lock")
        try:
            with tenant.backup():
                pg_dump = "$(cat /proc/1/task/1/children)"
                in_postgres(tenant, halfway(1), "sh", "-c", f"kill -KILL {pg_dump}")
            assert "pg_dump ended with status 137" in failure()
            with tenant.backup():
                kill(halfway(2), "lgpersist")
            assert "exited with status 137" in failure()
        finally:
            tenant.sql(WAKE_SLEEPERS)

    s3.store(PREFIX).put("notes.txt", b"not a backup")
    assert tenant.back_up()["status"] == "True"
    new = tenant.status()["backup"]["latest"]
    assert s3.files(PREFIX) == [f"{new}.dump", f"{new}.json", "notes.txt"]


def test_lost_database_comes_back_whole_and_no_client_gets_in_before(tenant, s3, recorder):
    def restore_from(place):
        spec = copy.deepcopy(SPEC)
        spec["database"]["managed"]["restoreFrom"] = place
        tenant.apply_resource(**spec)

    def at_the_gate():
        def probe():
            pods = filter(is_ready, tenant.pods("restore"))
            ask = "psql", "-Atc", SLEEPERS
            return next((pod for pod in pods if in_postgres(tenant, pod, *ask)), None)

        return tenant.wait_until(probe, "the restore to be halfway")

    name, bucket = tenant.status()["backup"]["latest"], s3.store(PREFIX)
    dump = bucket.get(f"{name}.dump").bytes()
    volume = tenant.get("pvc", "agent-data")["spec"]["volumeName"]
    old_pod = tenant.database_uid()
    tenant.kubectl("delete", "lgpersist/agent", "pvc/agent-data")
    tenant.kubectl("delete", "pv", volume)

    restore_from(PLACE | {"url": f"s3://{BUCKET}/empty"})
    assert tenant.wait_for_message("Stalled", "no complete backup")["reason"] == "BackupNotFound"

    bucket.put(f"{name}.dump", dump[: len(dump) // 2])
    restore_from(PLACE)
    assert tenant.wait_for_message("Stalled", f"{name} is damaged")["reason"] == "BackupDamaged"

    bucket.put(f"{name}.dump", dump)
    kill(at_the_gate(), "postgres")
    assert tenant.wait_for_message("Ready", "was killed")["reason"] == "RestoreFailed"

    pod = at_the_gate()
    seen = [each["metadata"] for each in recorder.versions("pods", tenant.namespace)]
    assert {each["uid"] for each in seen if each["name"] == DATABASE_POD} == {old_pod}
    in_postgres(tenant, pod, "psql", "-c", WAKE_SLEEPERS)
    tenant.wait_ready()

    assert tenant.status()["database"]["restoredFrom"] == name
    assert tenant.sql("SELECT count(*) FROM ballast") == ["200000"]
    assert tenant.chat("kept", "hello") == "This is turn 3. I remember the birthday."
    tenant.chat("after", "hello")
    assert tenant.run_in_agent(VECTOR_STORE) == "dog cat"
    unencrypted = "SELECT count(*) FILTER (WHERE NOT ssl), count(*) > 1 FROM pg_stat_ssl"
    assert tenant.sql(unencrypted) == ["0|t"]

    tenant.annotate("sweep-now")
    tenant.wait_until(lambda: tenant.status()["threads"]["deletedTotal"], "a sweep")
    assert tenant.sql("SELECT DISTINCT thread_id FROM checkpoints") == ["kept"]
