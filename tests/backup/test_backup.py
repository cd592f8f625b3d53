"""The backup Job's two containers, as local processes, on real PostgreSQL and a real S3 server."""

import json
import os
import signal
import subprocess

import pytest

from devkit.processes import children, free_ports, run, wait_until
from langgraph_persistence.backup import object_store
from langgraph_persistence.spec.errors import ProblemError
from tests.backup import halfway
from tests.cli.harness import PROGRAM


def files_of(*reports):
    return {f"{each['name']}.{kind}" for each in reports for kind in ("dump", "json")}


def test_keep_counts_only_whole_backups_of_this_volume_and_spares_all_else(source, gated, place):
    oldest, damaged = place.back_up(source), place.back_up(source)
    place.write(f"{damaged['name']}.dump", b"cut")
    lookalike = "20200101T000000.000Z-" + oldest["name"].rpartition("-")[2]
    foreign = {"notes.txt", f"{oldest['name']}.dump.bak", f"{lookalike}.dump", f"{lookalike}.json"}
    for name in foreign:
        place.write(name, place.read(f"{oldest['name']}.json"))

    other = place.back_up(gated, keep=1)
    second = place.back_up(source, keep=2)
    assert place.files() == foreign | files_of(oldest, damaged, other, second)

    third = place.back_up(source, keep=2)
    assert place.files() == foreign | files_of(other, second, third)
    assert (third["kept"], third["warnings"]) == (2, [])


def test_a_backup_is_listed_and_is_a_dump_that_pg_restore_reads(source, bucket, tmp_path):
    report = bucket.back_up(source)
    listing = run([PROGRAM, "backup", "list", bucket.where, "--json"], env=bucket.keys)
    [listed] = json.loads(listing)["backups"]
    assert (listed["name"], listed["resource"]) == (report["name"], "default/agent")
    (tmp_path / "dump").write_bytes(dump := bucket.read(f"{report['name']}.dump"))
    assert len(dump) == listed["sizeBytes"] == report["sizeBytes"]
    assert "TABLE DATA public checkpoints" in run(
        ["pg_restore", "--list", tmp_path / "dump"], env=source.env
    )


@pytest.mark.parametrize(
    ("keys", "reason", "words"),
    [
        ({"AWS_SECRET_ACCESS_KEY": "wrong-secret"}, "StorageDenied", "SignatureDoesNotMatch"),
        ({"AWS_ACCESS_KEY_ID": "WRONGKEY"}, "StorageDenied", "InvalidAccessKeyId"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1:1"}, "InvalidInput", "AWS_ENDPOINT_URL must be"),
    ],
)
def test_wrong_settings_are_named_and_no_key_is_shown(source, bucket, keys, reason, words):
    pod = bucket.pod(source, **keys).back_up()
    error = pod.wait()["error"]
    assert (error["reason"], words in error["message"], bucket.files()) == (reason, True, set())
    for name in "AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID":
        assert (bucket.keys | keys)[name] not in pod.logs() + error["message"]


def test_a_store_with_a_private_ca_and_keys_that_end_in_a_line_break_work(source, bucket, s3):
    keys = {name: f"{value}\n" for name, value in (bucket.keys | s3.https_variables).items()}
    assert files_of(bucket.pod(source, **keys).back_up().wait()) == bucket.files()


def test_a_secret_with_no_key_is_refused_before_any_other_identity_is_tried():
    object_store.check_keys("az", {"AZURE_STORAGE_SAS_TOKEN": "a"})
    for scheme, variables in ("s3", {"AWS_ACCESS_KEY": "a"}), ("gs", {}), ("az", {"AZURE_X": "a"}):
        with pytest.raises(ProblemError, match="has no key"):
            object_store.check_keys(scheme, variables)


def test_an_error_shows_neither_a_signed_url_nor_a_key():
    text = "Error performing PUT https://a.test/b?sig=signed in 1ms: my-own-key\n\nDebug source: x"
    message = str(object_store.explain(text, {"AZURE_STORAGE_ACCOUNT_KEY": "my-own-key"}))
    assert "https://a.test/b in 1ms: <AZURE_STORAGE_ACCOUNT_KEY>;" in message


def test_a_server_that_is_not_ours_or_not_there_gets_no_backup(source, target, folder):
    for variables, words in [
        ({"PGSSLROOTCERT": str(target.ca_file)}, "certificate verify failed"),
        ({"PGPORT": str(*free_ports(1))}, "Connection refused"),
    ]:
        error = folder.pod(source).back_up(CONNECT_WAIT="0", **variables).wait()["error"]
        assert (error["reason"], words in error["message"]) == ("DatabaseUnreachable", True)
    assert folder.files() == set()


def test_a_table_that_the_application_cannot_read_fails_the_backup_by_name(source, folder):
    run(["psql", "-d", "app", "-c", "CREATE TABLE private ()"], **source.inside())
    error = folder.pod(source).back_up().wait()["error"]
    run(["psql", "-d", "app", "-c", "DROP TABLE private"], **source.inside())
    assert (error["reason"], folder.files()) == ("DumpFailed", set())
    assert "permission denied for table private" in error["message"]


@pytest.mark.parametrize(
    ("place", "victim", "reason"),
    [
        ("bucket", "pg_dump", "DumpFailed"),
        ("bucket", "the pod", "Interrupted"),
        ("folder", "its container", "DumpFailed"),
        ("folder", "the upload", None),
    ],
    indirect=["place"],
)
def test_a_backup_that_is_killed_halfway_does_not_count_and_leaves_nothing(
    gated, place, s3, victim, reason
):
    good = place.back_up(gated)
    with gated.connect() as connection, connection.transaction():
        connection.execute(halfway.HOLD_DUMPS)
        pod = place.pod(gated).back_up(keep=1)
        wait_until(lambda: gated.ask(f"SELECT EXISTS ({halfway.HELD_DUMPS})"), "pg_dump to wait")
        wait_until(lambda: s3.unfinished_uploads() or place.files() - files_of(good), "the upload")
        if victim == "pg_dump":
            os.kill(*children(pod.postgres.daemon.process.pid), signal.SIGKILL)
        elif victim == "the pod":
            pod.ours.terminate()
        else:
            pod.kill(pod.ours if victim == "the upload" else pod.postgres)
        pod.ours.daemon.process.wait(90)

    assert pod.wait().get("error", {}).get("reason") == reason
    if victim == "the upload":
        assert {name for name in place.files() if "unfinished" not in name} == files_of(good)
        good = place.back_up(gated, keep=1)
    assert (place.files(), s3.unfinished_uploads()) == (files_of(good), 0)


def test_a_file_that_cannot_be_removed_is_a_warning_and_the_backup_counts(source, folder):
    old = folder.back_up(source)
    (dump := folder.where / f"{old['name']}.dump").unlink()
    dump.mkdir()
    new = folder.back_up(source, keep=1)
    assert [each["reason"] for each in new["warnings"]] == ["OldBackupsKept"]
    assert files_of(new) < folder.files()


def test_a_place_that_is_neither_a_folder_nor_a_url_is_refused_without_being_quoted():
    done = subprocess.run([PROGRAM, "backup", "list", "ftp://me:key@a"], capture_output=True)
    assert (done.returncode, b"PLACE must be" in done.stderr) == (2, True)
    assert b"me:key" not in done.stderr
