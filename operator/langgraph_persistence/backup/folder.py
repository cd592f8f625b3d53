"""Backups in a folder, such as a mounted claim.

Not through obstore, which neither syncs a file to disk nor shows what a killed upload left.
"""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from langgraph_persistence.backup.place import PART_BYTES
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

_UNFINISHED = ".lgpersist-unfinished"


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def sizes(self) -> dict[str, int]:
        found = {}
        with _explained():
            for file in self._path.iterdir():
                # Another backup may remove it meanwhile.
                with suppress(FileNotFoundError):
                    found[file.name] = file.stat().st_size
        return found

    def write(self, name: str, chunks: Iterator[bytes]) -> None:
        unfinished = self._path / f"{name}{_UNFINISHED}"
        with _explained():
            self._remove_abandoned_files()
            try:
                with open(unfinished, "xb", opener=partial(os.open, mode=0o660)) as file:
                    fcntl.flock(file, fcntl.LOCK_EX)
                    file.writelines(chunks)
                    file.flush()
                    os.fsync(file)
                    unfinished.rename(self._path / name)
            finally:
                unfinished.unlink(missing_ok=True)
            folder = os.open(self._path, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def read(self, name: str, size: int) -> Iterator[bytes]:
        with _explained(), (self._path / name).open("rb") as file:
            yield from iter(partial(file.read, PART_BYTES), b"")

    def delete(self, name: str) -> None:
        with _explained():
            (self._path / name).unlink(missing_ok=True)

    def _remove_abandoned_files(self) -> None:
        """A writer that is still alive holds its file's lock."""
        for path in self._path.glob(f"*{_UNFINISHED}"):
            with suppress(OSError), path.open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ProblemError(
                Reason.DESTINATION_FULL,
                "the destination is full; it needs room for one backup more than `keep`",
            ) from None
        refused = error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
        raise ProblemError(
            Reason.STORAGE_DENIED if refused else Reason.STORAGE_ERROR,
            f"the backups' folder can't be used by user id {os.getuid()}: {error.strerror}",
        ) from None
