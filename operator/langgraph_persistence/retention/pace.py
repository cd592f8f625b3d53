"""Keeps long work in short transactions, inside a time budget, and tells the caller how it goes."""

import math
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from itertools import count

from langgraph_persistence.retention.connection.queries import ROWS_PER_NOTICE
from langgraph_persistence.retention.connection.session import Session

Progress = Callable[[str, int, float | None], None]
"""Takes what is being done, how many are done, and what share of all that is, if it is known."""


def silent(doing: str, done: int, share: float | None) -> None:
    pass


@asynccontextmanager
async def counting_rows(
    session: Session, doing: str, tables: Sequence[str], progress: Progress
) -> AsyncIterator[None]:
    """In a transaction: follows a query that reads all of `tables` with `tell_progress`."""
    total, notices = await session.value("session.estimated_rows", tables), count(1)

    def listen(*_: object) -> None:
        progress(doing, 0, next(notices) * ROWS_PER_NOTICE / max(total, 1))

    await session.run("session.send_notices")
    progress(doing, 0, 0)
    session.connection.add_log_listener(listen)
    try:
        yield
    finally:
        session.connection.remove_log_listener(listen)


class Budget:
    def __init__(self, seconds: float = math.inf) -> None:
        self._ends = time.monotonic() + seconds

    @property
    def spent(self) -> bool:
        return time.monotonic() >= self._ends


@dataclass
class Pace:
    """Sizes each batch by the last one, since rows differ a thousandfold in what they cost."""

    size: int = 100
    least: int = 100
    most: int = 2000
    seconds: float = 0.05
    """How long a batch should take on a database that is near."""
    growth: float = 1.3
    """Slow, so that one connection does not take all of a small backlog."""

    @contextmanager
    def batch(self, round_trip: float) -> Iterator[int]:
        began = time.monotonic()
        yield self.size
        took = max(time.monotonic() - began, 1e-6)
        # A batch makes up to ten round trips, which should not be most of its time.
        aim = self.seconds + 20 * round_trip
        fitting = math.ceil(self.size * min(aim / took, self.growth))
        # A small batch costs more for each row, so only a very slow one calls for it.
        least = min(self.least, 2 * self.size) if took < 1 else 2
        self.size = min(max(fitting, least), self.most)
