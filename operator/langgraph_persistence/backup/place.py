"""What a backup needs of the place that holds it."""

from collections.abc import Iterator
from typing import Protocol

PART_BYTES = 8 * 2**20
"""What is held in memory for one request."""


class Place(Protocol):
    """A flat set of files. Each method raises `ProblemError`, with the place's own cause."""

    def sizes(self) -> dict[str, int]:
        """The complete files, by name."""

    def write(self, name: str, chunks: Iterator[bytes]) -> None:
        """The file appears whole or not at all, also if `chunks` raises or we are killed."""

    def read(self, name: str, size: int) -> Iterator[bytes]: ...

    def delete(self, name: str) -> None: ...
