"""A pod's first container as a local process: what a kubelet would give it, without an image."""

import base64
import os
import signal
import sys
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from devkit.cluster import Object
from devkit.processes import Daemon

Lookup = Callable[[str, str], Object | None]
"""Finds a `secrets` or `configmaps` object by name, in the pod's namespace."""

ENTRYPOINT = ["lgpersist"]
TERMINATION_MESSAGE_BYTES = 4096


class NotStartableError(Exception):
    """The pod waits, as on a node, with this reason and message."""

    def __init__(self, reason: str, message: str) -> None:
        self.state = {"waiting": {"reason": reason, "message": message}}


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class LocalPod:
    def __init__(
        self,
        pod: Object,
        lookup: Lookup,
        directory: Path,
        overrides: Mapping[str, str],
        files: Mapping[str, Path],
        **process_options: Any,
    ) -> None:
        """`files` stand for paths in the container, and so also for the volumes there."""
        container = pod["spec"]["containers"][0]
        self._lookup = lookup
        self._namespace = pod["metadata"]["namespace"]
        self._fall_back_to_log = container["terminationMessagePolicy"] == "FallbackToLogsOnError"
        self._message = directory / "termination-log"
        self._paths = {container["terminationMessagePath"]: self._message, **files}
        directory.mkdir(exist_ok=True)
        volumes = {volume["name"]: volume for volume in pod["spec"].get("volumes", [])}
        for mount in container.get("volumeMounts", []):
            if (path := mount["mountPath"]) not in files:
                self._paths[path] = self._fill(directory, volumes[mount["name"]])
        env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
        for source in container.get("envFrom", []):
            env |= self._data("secrets", source["secretRef"]["name"]) or {}
        for variable in container.get("env", []):
            env |= self._resolve(variable)
        command = [*container.get("command", ENTRYPOINT), *container.get("args", [])]
        self._message.touch()
        self._started = _now()
        self.daemon = Daemon(
            [self._expand(word) for word in command],
            directory / "log",
            env={**env, **overrides},
            cwd=directory,
            **process_options,
        )

    def _expand(self, text: str) -> str:
        """Undo Kubernetes' escape of `$`, and turn a path in the container into the local one."""
        text = text.replace("$$", "$")
        for inside, here in self._paths.items():
            if Path(text).is_relative_to(inside):
                return str(here / Path(text).relative_to(inside))
        return text

    def _data(self, plural: str, name: str) -> dict[str, str] | None:
        if (found := self._lookup(plural, name)) is None:
            return None
        data = dict(found.get("data", {}))
        if plural == "secrets":
            return {key: base64.b64decode(value).decode() for key, value in data.items()}
        return data

    def _fill(self, directory: Path, volume: Object) -> Path:
        folder = directory / f"volume-{volume['name']}"
        folder.mkdir(exist_ok=True)
        if source := volume.get("secret"):
            data = self._data("secrets", source["secretName"])
            items = source.get("items") or [{"key": key, "path": key} for key in data or {}]
            # A kubelet puts the cause in an event only, and leaves the status without one.
            if data is None or any(item["key"] not in data for item in items):
                raise NotStartableError("ContainerCreating", "")
            for item in items:
                (folder / item["path"]).write_text(data[item["key"]])
        return Path(folder)

    def _resolve(self, variable: Object) -> dict[str, str]:
        if "valueFrom" not in variable:
            return {variable["name"]: self._expand(variable.get("value", ""))}
        [(source, reference)] = variable["valueFrom"].items()
        kind = {"secretKeyRef": "Secret", "configMapKeyRef": "ConfigMap"}[source]
        name, key = reference["name"], reference["key"]
        data = self._data(f"{kind.lower()}s", name)
        if data is not None and key in data:
            return {variable["name"]: data[key]}
        if reference.get("optional"):
            return {}
        raise NotStartableError(
            "CreateContainerConfigError",
            f'{kind.lower()} "{name}" not found'
            if data is None
            else f"couldn't find key {key} in {kind} {self._namespace}/{name}",
        )

    def terminate(self) -> None:
        self.daemon.process.send_signal(signal.SIGTERM)

    def state(self) -> Object:
        """The container's `state`, as a pod's status has it."""
        code = self.daemon.process.poll()
        if code is None:
            return {"running": {"startedAt": self._started}}
        message = self._message.read_bytes()
        if code and not message and self._fall_back_to_log:
            message = self.daemon.log.read_bytes()[-2048:]
        return {
            "terminated": {
                "exitCode": code if code >= 0 else 128 - code,
                "reason": "Error" if code else "Completed",
                "message": message[-TERMINATION_MESSAGE_BYTES:].decode(errors="replace"),
                "startedAt": self._started,
                "finishedAt": _now(),
            }
        }
