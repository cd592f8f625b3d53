"""A database of PostgreSQL 15 with backups on a small claim, and the manual's way to 18."""

import shutil

import pytest

from devkit import ROOT
from devkit.node import config
from devkit.processes import run
from tests.docs import manual

PAGE = ROOT / "docs/major-upgrade.md"


@pytest.fixture(scope="module")
def disk(built_in_node, tmp_path_factory):
    """Mounted in the node's own namespace, and so gone with it."""
    folder = tmp_path_factory.mktemp("disk")
    run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder])
    return folder


@pytest.fixture(scope="module")
def tenant(new_tenant, disk, images):
    tenant = new_tenant("upgrade")
    size = {"requests": {"storage": "1Mi"}}
    claim = {"storageClassName": "small", "accessModes": ["ReadWriteOnce"], "resources": size}
    head = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "backups"}}
    tenant.apply(config.volume("small", "small", disk), head | {"spec": claim})
    backup = {"destination": {"claimName": "backups"}, "keep": 1, "intervalMinutes": 44640}
    tenant.apply_resource(
        checkpointer={"ttl": {"default_ttl": 43200}},
        store={"ttl": {"default_ttl": 10080}},
        database={"managed": {"image": images["other_postgres"], "backup": backup}},
    )
    tenant.wait_ready()
    tenant.deploy_agent()
    yield tenant
    tenant.kubectl("delete", "lgpersist,deployment", "--all", "--wait=false")


def test_full_destination_is_explained_and_keeps_the_good_backup(tenant, disk):
    assert tenant.back_up()["status"] == "True"
    (filler := disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 4096))
    before = set(disk.iterdir())

    assert "DestinationFull" in tenant.back_up()["message"]

    assert set(disk.iterdir()) == before
    filler.unlink()


def test_the_manuals_upgrade_keeps_conversations_and_memories(tenant, images, tmp_path):
    tenant.chat("kept", "remember the birthday")
    assert tenant.sql("SHOW server_version")[0].startswith("15.")

    script = [f"cd {tmp_path}", f'kubectl() {{ command kubectl -n {tenant.namespace} "$@"; }}']
    for example in manual.examples(PAGE):
        if example.title:
            text = example.text.replace("pgvector/pgvector:0.8.7-pg18", images["postgres"])
            (tmp_path / example.title).write_text(text)
        script += manual.commands(example)
    tenant.cluster.run(["timeout", "300", "bash", "-ec", "\n".join(script)])

    assert tenant.chat("kept", "hello") == "This is turn 2. I remember the birthday."
    version = (
        "import os, psycopg; print(psycopg.connect(os.environ['POSTGRES_URI']).info.server_version)"
    )
    assert tenant.run_in_agent(version).startswith("18")
    assert tenant.get("lgpersist", "agent") is None
