"""One database with LangGraph's data in it, and the places that its backups go to."""

import secrets
from pathlib import Path

import pytest

from devkit.backup_pod import BackupPod
from devkit.database_pod import DatabasePod
from devkit.s3 import BUCKET, S3Server
from langgraph_persistence.backup.folder import Folder
from tests.backup import halfway
from tests.retention.harness import App, Retention

HOUR = {"default_ttl": 60}


class Place:
    """A folder, or a prefix on the S3 server."""

    def __init__(self, where, s3=None):
        self.where, self.keys = where, s3 and s3.variables
        self.store = s3 and s3.store(where.removeprefix(f"s3://{BUCKET}/"))

    def pod(self, database, **keys):
        return BackupPod(database, self.where, self.keys and self.keys | keys)

    def back_up(self, database, keep=7):
        report = self.pod(database).back_up(keep).wait()
        assert "error" not in report, report
        return report

    def files(self):
        if self.store:
            return {each["path"] for each in self.store.list().collect()}
        return set(Folder(self.where).sizes())

    def read(self, name):
        if self.store:
            return self.store.get(name).bytes().to_bytes()
        return (self.where / name).read_bytes()

    def write(self, name, content):
        return (
            self.store.put(name, content)
            if self.store
            else Path(self.where, name).write_bytes(content)
        )


@pytest.fixture(scope="session")
def s3():
    with S3Server() as server:
        yield server


@pytest.fixture
def bucket(s3):
    return Place(f"s3://{BUCKET}/team/{secrets.token_hex(4)}", s3)


@pytest.fixture
def folder(tmp_path):
    return Place(tmp_path)


@pytest.fixture(params=["bucket", "folder"])
def place(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def source():
    with DatabasePod() as pod:
        pod.start(tls={"required": True}, parameters={"fsync": "off"})
        with App(pod.uri) as app:
            app.setup().store(vectors=True).put(("user",), "k", {"text": "a"})
            Retention(pod.uri).apply(HOUR)
            app.turn("plain", "never", "expired")
            app.sql("SELECT langgraph_ttl.set_thread_ttl('never', NULL)")
            app.sql("SELECT langgraph_ttl.set_thread_ttl('expired', 0.000001)")
            assert Retention(pod.uri).sweep().deleted == 1
        yield pod


@pytest.fixture(scope="session")
def gated():
    with DatabasePod() as pod:
        pod.start(parameters={"fsync": "off"})
        with pod.connect() as connection:
            connection.execute(halfway.TABLES)
        yield pod


@pytest.fixture
def target():
    """A new volume."""
    with DatabasePod() as pod:
        yield pod
