"""Which files in a place are backups, which of those are whole, and which may go.

A backup is NAME.dump and a manifest, NAME.json. The manifest is written last, so without it there
is no backup. NAME is the time and then the volume's id.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import Literal

from pydantic import AwareDatetime, ValidationError

from langgraph_persistence.backup.place import Place
from langgraph_persistence.spec.backup import StoredBackup
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason, Report

_MANIFEST = re.compile(r"(\d{8}T\d{6}\.\d{3}Z-[0-9a-f]{10})\.json")
_MAX_MANIFEST_BYTES = 2**20


class Source(Report):
    """What `dump.sh` says of the database, and `restore.sh` needs to know."""

    system_identifier: str
    major_version: int
    extensions: list[str]
    """Those that may need a superuser, which `pg_restore` is not."""
    roles: list[str]
    """Those that row security policies name."""


class Manifest(Report):
    format: Literal["langgraph-persistence-backup/1"]
    name: str
    resource: str
    started_at: AwareDatetime
    source: Source
    file_sizes: list[int]
    sha256: str

    @property
    def files(self) -> dict[str, int]:
        return {dump_file(self.name, n): size for n, size in zip(count(1), self.file_sizes)}


def new_name(started: datetime, volume: str) -> str:
    return f"{started:%Y%m%dT%H%M%S}.{started.microsecond // 1000:03}Z-{volume}"


def dump_file(name: str, number: int) -> str:
    return f"{name}.dump" if number == 1 else f"{name}.dump.{number:03}"


def manifest_file(name: str) -> str:
    return f"{name}.json"


@dataclass(frozen=True)
class Entry:
    name: str
    manifest: Manifest | None
    damage: str | None

    def describe(self) -> StoredBackup:
        stored = StoredBackup(name=self.name, damage=self.damage)
        if found := self.manifest:
            stored.resource, stored.started_at = found.resource, found.started_at
            stored.size_bytes = sum(found.file_sizes)
        return stored


class Catalog:
    """The place as it is now."""

    def __init__(self, place: Place) -> None:
        self._place, self._sizes = place, place.sizes()
        matches = filter(None, map(_MANIFEST.fullmatch, self._sizes))
        self.names = sorted((match[1] for match in matches), reverse=True)

    def entry(self, name: str) -> Entry:
        file = manifest_file(name)
        size = self._sizes[file]
        text = b"".join(self._place.read(file, size)) if size < _MAX_MANIFEST_BYTES else b""
        try:
            manifest = Manifest.model_validate_json(text)
        except ValidationError:
            return Entry(name, None, f"{file} is cut short, or not in this release's format")
        if manifest.name != name:
            return Entry(name, None, f"{file} is the manifest of another backup")
        for part, written in manifest.files.items():
            if (found := self._sizes.get(part)) != written:
                damage = "is missing" if found is None else f"has {found} bytes, not {written}"
                return Entry(name, manifest, f"{part} {damage}")
        return Entry(name, manifest, None)

    def choose(self, wanted: str | None) -> Manifest:
        """An older backup never stands in for a damaged one: that would lose data in silence."""
        if not self.names:
            message = "there is no complete backup in that place; check restoreFrom"
            raise ProblemError(Reason.BACKUP_NOT_FOUND, message)
        name = re.sub(r"\.(dump|json)$", "", wanted or self.names[0])
        if name not in self.names:
            message = f"there is no backup {name}; the newest are {', '.join(self.names[:3])}"
            raise ProblemError(Reason.BACKUP_NOT_FOUND, message)
        entry = self.entry(name)
        if entry.damage or not entry.manifest:
            raise self.damaged(name, entry.damage)
        return entry.manifest

    def damaged(self, name: str, damage: str | None) -> ProblemError:
        older = [each for each in self.names if each < name]
        remedy = f"set restoreFrom.backup to {older[0]}" if older else "there is no older one"
        return ProblemError(Reason.BACKUP_DAMAGED, f"backup {name} is damaged: {damage}; {remedy}")

    def past_keep(self, newest: str, keep: int) -> tuple[int, list[Manifest]]:
        """How many whole backups of the same volume stay, and the manifests of those that go."""
        volume, kept, surplus = newest.rpartition("-")[2], 1, []
        for name in self.names:
            # A later name is a backup that began while this one ran, and will count this one.
            if name < newest and name.endswith(volume):
                entry = self.entry(name)
                if kept < keep:
                    kept += entry.damage is None
                elif entry.manifest:
                    surplus.append(entry.manifest)
        return kept, surplus
