"""A managed database's own command, run as a local process with real PostgreSQL programs."""

import os
import shutil
import signal
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import psycopg

from devkit.postgres import hand_to_server, programs, server_user
from devkit.processes import Daemon, free_ports, run
from langgraph_persistence.controller.steps import certificates
from langgraph_persistence.manifests import statefulset
from langgraph_persistence.manifests.tls import KeyPair
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence

PASSWORD = 'it\'s-a-$(secret)\\ "é"'
_NONE = KeyPair(b"", b"")


def managed_resource(**managed: object) -> tuple[Persistence, Managed]:
    head = {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "agent"}}
    resource = Persistence.model_validate(head | {"spec": {"database": {"managed": managed}}})
    assert resource.spec.database.managed
    return resource, resource.spec.database.managed


class DatabasePod:
    def __enter__(self) -> Self:
        self.directory = hand_to_server(Path(tempfile.mkdtemp(prefix="lgpersist-database-pod-")))
        self.volume = self.directory / "volume"
        (self.volume / "lost+found").mkdir(parents=True)
        hand_to_server(self.volume)
        self.data, self.log = self.volume / "pgdata", self.directory / "log"
        self.report, self.ca_file = self.directory / "termination-log", self.directory / "ca.crt"
        [self.port] = free_ports(1)
        self.authority = certificates.current_authority(_NONE, "test", datetime.now(UTC))
        self.ca_file.write_bytes(self.authority.certificate)
        self.renew_certificate()
        return self

    def __exit__(self, *_: object) -> None:
        if hasattr(self, "daemon") and self.daemon.process.poll() is None:
            self.daemon.stop(signal.SIGQUIT)
        shutil.rmtree(self.directory)

    def renew_certificate(self) -> KeyPair:
        """Swaps a link, as the kubelet does."""
        pair = certificates.current_server(_NONE, self.authority, ["localhost"], datetime.now(UTC))
        folder = hand_to_server(Path(tempfile.mkdtemp(dir=self.directory)))
        (folder / "tls.crt").write_bytes(pair.certificate)
        (folder / "tls.key").write_bytes(pair.key)
        (self.directory / "next").symlink_to(folder)
        (self.directory / "next").replace(self.directory / "tls")
        return pair

    def launch(self, password: str = PASSWORD, version: int = 18, **managed: object) -> None:
        built = statefulset.build(*managed_resource(**managed), "image", "")
        [self.container] = built["spec"]["template"]["spec"]["containers"]
        self.env = {
            **{each["name"]: each.get("value") for each in self.container["env"]},
            "PATH": f"{programs(version)}{os.pathsep}{os.defpath}",
            "APP_PASSWORD": password,
            "PGDATA": str(self.data),
            "PGHOST": str(self.directory / "socket"),
            "PGPORT": str(self.port),
            "LISTEN_ADDRESSES": "127.0.0.1",
            "REPORT_FILE": str(self.report),
            "TLS_DIRECTORY": str(self.directory / "tls"),
        }
        words = [*self.container["command"], *self.container["args"]]
        self.daemon = Daemon(
            [word.replace("$$", "$") for word in words], self.log, process_group=0, **self.inside()
        )

    def inside(self) -> dict[str, Any]:
        """Options for `subprocess` that stand for `kubectl exec`."""
        return {"env": self.env, "cwd": self.directory, **server_user()}

    def start(self, **options: Any) -> None:
        self.launch(**options)
        probe = self.container["readinessProbe"]["exec"]["command"]
        self.daemon.wait_until(lambda: subprocess.call(probe, **self.inside()) == 0)

    def stop(self) -> None:
        run(self.container["lifecycle"]["preStop"]["exec"]["command"], **self.inside())
        assert self.daemon.process.wait(90) == 0

    @property
    def uri(self) -> str:
        password = quote(self.env["APP_PASSWORD"], safe="")
        return f"postgresql://app:{password}@127.0.0.1:{self.port}/app"

    def connect(self, password: str = PASSWORD, **options: Any) -> psycopg.Connection[Any]:
        return psycopg.connect(
            self.uri, password=password, require_auth="scram-sha-256", autocommit=True, **options
        )

    def ask(self, query: str, password: str = PASSWORD, **options: Any) -> Any:
        with self.connect(password, **options) as connection:
            return connection.execute(query).fetchall()[0][0]
