"""The restore Job's two containers, as local processes, and the database that starts after them."""

import io
import json
import re

import psycopg
import pytest
from psycopg import sql

from devkit import ROOT
from devkit.database_pod import DatabasePod
from devkit.processes import run, wait_until
from langgraph_persistence.backup import download, upload
from langgraph_persistence.backup.catalog import Catalog
from langgraph_persistence.backup.folder import Folder
from langgraph_persistence.backup.pipes import Pipes
from tests.backup import halfway
from tests.backup.conftest import HOUR
from tests.cli.harness import PROGRAM
from tests.retention.harness import App, Retention


def contents(database):
    tables = "SELECT schemaname, tablename FROM pg_tables WHERE tableowner = 'app'"
    with database.connect() as connection:
        return {
            table: connection.execute(
                sql.SQL("SELECT md5(t::text) FROM {} t ORDER BY 1").format(sql.Identifier(*table))
            ).fetchall()
            for table in connection.execute(tables).fetchall()
        }


def as_superuser(database, statement):
    return run(["psql", "-At", "-d", "app", "-c", statement], **database.inside()).strip()


def test_a_restore_brings_back_every_row_and_expiry_goes_on(source, bucket, target):
    bucket.back_up(source)
    newest = bucket.back_up(source)["name"]
    assert bucket.pod(target).restore().wait() == {"name": newest}

    target.start()
    assert contents(target) == contents(source)
    assert target.ask("SELECT obj_description('langgraph_ttl.set_thread_ttl'::regproc)")
    assert (
        target.ask("SELECT extowner::regrole FROM pg_extension WHERE extname = 'vector'")
        == "postgres"
    )
    with App(target.uri) as app:
        assert app.turn("plain")["log"] == ["hi", "hello"] * 2
        assert app.store(vectors=True).search(("user",), query="a")
        retention = Retention(target.uri)
        retention.apply(HOUR)
        retention.wait(61)
        assert (retention.sweep().deleted, app.threads()) == (1, {"never"})


def test_the_manuals_command_erases_again_what_a_restore_brought_back(source, folder, target):
    with App(source.uri) as app:
        app.turn("ada-1")
    folder.back_up(source)
    erase = [PROGRAM, "erase", "--id-prefix=ada-", "--yes", "--json"]
    receipt = json.loads(run(erase, env={"POSTGRES_URI": source.uri}))
    folder.pod(target).restore().wait()
    target.start()

    [again] = re.findall(r"jq .* \| lgpersist (.*)", (ROOT / "docs/restore.md").read_text())
    with App(target.uri) as app:
        assert app.threads() == {"ada-1", "plain", "never"}
        ids = "\n".join(receipt["threadIds"])
        run([PROGRAM, *again.split()], input=ids, env={"POSTGRES_URI": target.uri})
        assert app.threads() == {"plain", "never"}


def test_a_volume_with_data_is_left_alone_even_if_the_place_is_empty(folder, target):
    target.start()
    with target.connect() as connection:
        connection.execute("CREATE TABLE mine AS SELECT 7")
    assert folder.pod(target).restore().wait() == {"name": None}
    assert target.ask("TABLE mine") == 7


def test_a_missing_or_damaged_backup_is_named_and_leaves_no_database(source, bucket, target):
    def refusal(name=None):
        error = bucket.pod(target).restore(name).wait()["error"]
        assert not target.data.exists()
        return f"{error['reason']}: {error['message']}"

    assert refusal().startswith("BackupNotFound: there is no complete backup")
    older, newest = (bucket.back_up(source)["name"] for _ in range(2))
    assert (
        refusal("monday")
        == f"BackupNotFound: there is no backup monday; the newest are {newest}, {older}"
    )
    dump = bucket.read(f"{newest}.dump")
    for file, content, words in [
        (f"{newest}.dump", dump[:-9], f"has {len(dump) - 9} bytes"),
        (f"{newest}.dump", dump[:-200] + bytes(200), "checksum"),
        # In a comment, where pg_restore notices nothing.
        (f"{newest}.dump", dump.replace(b"vector data type", b"vector data typo"), "checksum"),
        (f"{newest}.json", b"{", "cut short"),
    ]:
        bucket.write(file, content)
        found = refusal()
        assert found.startswith("BackupDamaged")
        assert words in found
        assert found.endswith(f"restoreFrom.backup to {older}")
    assert bucket.pod(target).restore(f"{older}.dump").wait() == {"name": older}


def test_a_restore_that_is_killed_starts_again_and_one_that_finished_is_not_repeated(
    gated, folder, target
):
    def start_and_reach_the_gate():
        pod = folder.pod(target).restore()
        wait_until(lambda: pod.psql(halfway.SLEEPERS), "the restore to be halfway")
        return pod

    name = folder.back_up(gated)["name"]
    for victim in "postgres", "ours":
        pod = start_and_reach_the_gate()
        pod.kill(getattr(pod, victim))
        pod.psql(halfway.WAKE_SLEEPERS)
        assert "name" not in pod.wait()
        assert not target.data.exists()

    pod = start_and_reach_the_gate()
    pod.psql(halfway.WAKE_SLEEPERS)
    assert pod.wait() == folder.pod(target).restore().wait() == {"name": name}
    target.start()
    assert target.ask("SELECT count(*) FROM tail") == 20_000


def test_a_newer_major_version_restores_what_a_superuser_added_and_an_older_refuses(folder, target):
    with DatabasePod() as old:
        old.start(version=15)
        as_superuser(old, 'CREATE EXTENSION pg_buffercache; CREATE ROLE "O\'Reader"')
        with old.connect() as connection:
            connection.execute("CREATE TABLE kept AS SELECT '[3,4]'::vector AS v")
            connection.execute('CREATE POLICY own ON kept TO "O\'Reader" USING (true)')
        folder.back_up(old)
    assert "name" in folder.pod(target).restore().wait()
    target.start()
    assert target.ask("SELECT v <-> '[0,0]' FROM kept") == 5
    assert as_superuser(target, "SELECT count(*) > 0 FROM pg_buffercache") == "t"
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        target.ask("TABLE pg_authid")

    folder.back_up(target)
    with DatabasePod() as older:
        error = folder.pod(older).restore(version=15).wait()["error"]
    assert error["reason"] == "RestoreFailed"
    assert "PostgreSQL 18, which is newer than the image" in error["message"]


@pytest.mark.parametrize("mebibytes", [4, 4.5])
def test_a_dump_too_large_for_one_file_is_joined_again(tmp_path, monkeypatch, mebibytes):
    dump = bytes(range(256)) * int(4096 * mebibytes)
    (pipes := tmp_path / "pipes").mkdir()
    source = {"systemIdentifier": "1", "majorVersion": 18, "extensions": [], "roles": []}
    (pipes / "source.json").write_text(json.dumps(source))
    (pipes / "dump").write_bytes(dump)
    (pipes / "complete").touch()
    monkeypatch.setattr(upload, "FILE_BYTES", 2 * 2**20)
    place, joined = Folder(tmp_path), io.BytesIO()

    for _ in range(2):
        upload.upload(Pipes(pipes), lambda: place, "shop/agent", keep=1)

    manifest = Catalog(place).choose(None)
    assert (
        len(manifest.files) == len(list(tmp_path.glob("*.dump*"))) == (2 if mebibytes == 4 else 3)
    )
    assert download.send(place, manifest, joined) == manifest.sha256
    assert joined.getvalue().partition(b"\n")[2] == dump
