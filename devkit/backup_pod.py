"""The pod of a backup or a restore, as two local processes beside a `DatabasePod`."""

import json
import os
import signal
import tempfile
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from devkit.cluster import Object
from devkit.database_pod import PASSWORD, DatabasePod, managed_resource
from devkit.local_pod import LocalPod
from devkit.postgres import hand_to_server, programs, server_user
from devkit.processes import children, run
from langgraph_persistence.manifests import backup
from langgraph_persistence.manifests.job import Image

_PROGRAMS = backup.Programs(Image("ours"), "postgres", None)
_SERVER_DEFAULTS = {
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "",
}


class BackupPod:
    """`place` is a folder, which stands for a claim, or a URL that goes with `keys`."""

    def __init__(
        self, database: DatabasePod, place: Path | str, keys: Mapping[str, str] | None = None
    ) -> None:
        self._database = database
        self._directory = hand_to_server(Path(tempfile.mkdtemp(dir=database.directory)))
        (pipes := self._directory / "pipes").mkdir()
        self._files = {"/run/pipes": hand_to_server(pipes)}
        self._place: Object = {"url": place, "secretRef": {"name": "keys"}}
        if isinstance(place, Path):
            self._files["/backups"], self._place = place, {"claimName": "backups"}
        login = {"password": PASSWORD, "ca.crt": database.ca_file.read_text()}
        self._secrets = {"agent-app": login, "keys": keys or {}}

    def back_up(self, keep: int = 7, **variables: str) -> Self:
        resource, managed = managed_resource(backup={"destination": self._place, "keep": keep})
        assert managed.backup
        spec = backup.backup_spec(resource, managed, managed.backup, _PROGRAMS, "")
        server = {"PGHOST": "127.0.0.1", "PATH": self._database.env["PATH"]}
        return self._start(spec, server | variables)

    def restore(self, name: str | None = None, version: int = 18) -> Self:
        resource, managed = managed_resource(restoreFrom={**self._place, "backup": name})
        assert managed.restore_from
        spec = backup.restore_spec(resource, managed, managed.restore_from, _PROGRAMS, "")
        self._files["/data"] = self._database.volume
        path = f"{programs(version)}{os.pathsep}{os.defpath}"
        self._inside = {"PGHOST": str(self._directory / "socket"), "PATH": path}
        return self._start(spec, self._inside)

    def psql(self, statement: str) -> str:
        """On a restore's own server. Empty if that is not running."""
        login = ["--username=postgres", f"--port={self._database.port}"]
        return run(["psql", *login, "-Atc", statement], env=self._inside, check=False)

    def _start(self, spec: Object, variables: dict[str, str]) -> Self:
        pod = spec["template"]["spec"]

        def start(index: int, overrides: dict[str, str], **options: Any) -> LocalPod:
            container = pod["containers"][index] | _SERVER_DEFAULTS
            alone = {"metadata": {"namespace": ""}, "spec": pod | {"containers": [container]}}
            folder = self._directory / container["name"]
            return LocalPod(alone, self._lookup, folder, overrides, self._files, **options)

        self.postgres = start(0, {"PGPORT": str(self._database.port), **variables}, **server_user())
        self.ours = start(1, {})
        return self

    def _lookup(self, _plural: str, name: str) -> Object:
        values = self._secrets[name].items()
        return {"data": {key: b64encode(value.encode()).decode() for key, value in values}}

    def kill(self, container: LocalPod) -> None:
        """With all its processes: PostgreSQL's each have a process group of their own."""

        def family(pid: int) -> list[int]:
            with suppress(OSError):
                return [pid, *(each for child in children(pid) for each in family(child))]
            return []

        process = container.daemon.process
        for pid in family(process.pid) if process.poll() is None else []:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def wait(self) -> Object:
        """The termination message, once both containers have ended by themselves."""
        try:
            for container in self.ours, self.postgres:
                container.daemon.process.wait(300)
        finally:
            for container in self.ours, self.postgres:
                self.kill(container)
        report: Object = json.loads(self.ours.state()["terminated"]["message"] or "{}")
        return report

    def logs(self) -> str:
        return self.ours.daemon.log.read_text() + self.postgres.daemon.log.read_text()
