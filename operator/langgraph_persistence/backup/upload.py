"""Streams one dump into a place, and then removes the backups past `keep`."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO

from langgraph_persistence.backup import catalog
from langgraph_persistence.backup.catalog import Catalog, Manifest, Source
from langgraph_persistence.backup.pipes import Pipes
from langgraph_persistence.backup.place import PART_BYTES, Place
from langgraph_persistence.spec.backup import BackupReport
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Problem, Reason

FILE_BYTES = 8192 * PART_BYTES
"""S3 takes 10,000 parts for one object. Larger parts would need more memory, so we add a file."""
_CHUNK_BYTES = 2**20


class _Dump:
    """Reading past a dump that is not complete raises, so no file of it is ever finished."""

    def __init__(self, pipes: Pipes, stream: IO[bytes]) -> None:
        self._pipes, self._stream = pipes, stream
        self.sha256, self.file_sizes = hashlib.sha256(), list[int]()
        self.next_chunk = self._read()

    def next_file(self) -> Iterator[bytes]:
        self.file_sizes.append(0)
        while (chunk := self.next_chunk) and self.file_sizes[-1] < FILE_BYTES:
            self.sha256.update(chunk)
            self.file_sizes[-1] += len(chunk)
            yield chunk
            self.next_chunk = self._read()

    def _read(self) -> bytes:
        chunk = self._stream.read(_CHUNK_BYTES)
        if len(chunk) < _CHUNK_BYTES and not self._pipes.complete.exists():
            raise self._pipes.failure(Reason.DUMP_FAILED, "pg_dump")
        return chunk


def upload(pipes: Pipes, open_place: Callable[[], Place], resource: str, keep: int) -> BackupReport:
    with pipes.open("dump", "rb") as stream:
        started, place = datetime.now(UTC), open_place()
        dump = _Dump(pipes, stream)
        source = Source.model_validate_json((pipes.folder / "source.json").read_bytes())
        # A volume that is cloned for another resource keeps its system identifier.
        volume = hashlib.sha256(f"{resource}/{source.system_identifier}".encode()).hexdigest()[:10]
        name, written = catalog.new_name(started, volume), list[str]()
        try:
            while dump.next_chunk:
                file = catalog.dump_file(name, len(written) + 1)
                place.write(file, dump.next_file())
                written.append(file)
            manifest = Manifest(
                format="langgraph-persistence-backup/1",
                name=name,
                resource=resource,
                started_at=started,
                source=source,
                file_sizes=dump.file_sizes,
                sha256=dump.sha256.hexdigest(),
            )
            # Also if the write seems to fail: only the answer to it may have been lost.
            written.append(catalog.manifest_file(name))
            place.write(written[-1], iter([manifest.model_dump_json(indent=2).encode()]))
        except BaseException:
            with suppress(ProblemError):
                for file in reversed(written):
                    place.delete(file)
            raise
    report = BackupReport(name=name, size_bytes=sum(dump.file_sizes), kept=1)
    try:
        _remove_old(place, report, keep)
    except ProblemError as error:
        message = f"backups past `keep` could not be removed: {error}"
        report.warnings.append(Problem(reason=Reason.OLD_BACKUPS_KEPT, message=message))
    return report


def _remove_old(place: Place, report: BackupReport, keep: int) -> None:
    report.kept, surplus = Catalog(place).past_keep(report.name, keep)
    report.kept += len(surplus)
    for manifest in reversed(surplus):
        # The manifest last: it is the proof that the files are ours, should we be killed.
        for file in (*manifest.files, catalog.manifest_file(manifest.name)):
            place.delete(file)
        report.kept -= 1
