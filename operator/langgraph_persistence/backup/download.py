"""Streams one backup to `restore.sh`, and says that it is complete only if its checksum holds."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from langgraph_persistence.backup.catalog import Catalog, Manifest
from langgraph_persistence.backup.pipes import Pipes
from langgraph_persistence.backup.place import Place
from langgraph_persistence.spec.backup import RestoreReport
from langgraph_persistence.spec.reports import Reason


def download(pipes: Pipes, open_place: Callable[[], Place], wanted: str | None) -> RestoreReport:
    stream = pipes.open("dump", "wb")
    with pipes.open("result", "rb") as results:
        answer = results.readline()
        if answer == b"empty\n":
            place = open_place()
            backups = Catalog(place)
            manifest = backups.choose(wanted)
            if send(place, manifest, stream) != manifest.sha256:
                raise backups.damaged(manifest.name, "its checksum is wrong")
            pipes.complete.touch()
            with suppress(BrokenPipeError):
                stream.close()
            answer = results.readline()
    word, _, name = answer.decode().strip().partition(" ")
    if word != "whole":
        raise pipes.failure(Reason.RESTORE_FAILED, "the restore")
    return RestoreReport(name=name or None)


def send(place: Place, manifest: Manifest, stream: IO[bytes]) -> str:
    """Reads on after `pg_restore` has given up, as only the checksum says if the file is why."""
    sha256 = hashlib.sha256()
    with suppress(BrokenPipeError):
        stream.write(f"{manifest.name} {manifest.source.model_dump_json()}\n".encode())
    for file, size in manifest.files.items():
        for chunk in place.read(file, size):
            sha256.update(chunk)
            with suppress(BrokenPipeError):
                stream.write(chunk)
    return sha256.hexdigest()
