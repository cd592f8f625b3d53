"""Progress on standard error: a live bar on a terminal, and a line now and then in a log."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta

import typer
lazy from rich import progress
lazy from rich.console import Console

from langgraph_persistence.retention import Progress

LOG_EVERY_SECONDS = 5


def display() -> AbstractContextManager[Progress]:
    return _progress_bar() if sys.stderr.isatty() else nullcontext(log_lines())


def log_lines(clock: Callable[[], float] = time.monotonic) -> Progress:
    """Quick work says nothing, so that a frequent sweep leaves one line in the log."""
    last, estimate = clock(), _Estimate()

    def show(activity: str, count: int, share: float | None) -> None:
        nonlocal last
        line = estimate.describe(activity, count, share, now := clock())
        if now - last >= LOG_EVERY_SECONDS:
            last = now
            typer.echo(line, err=True)

    return show


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    with progress.Progress(
        progress.BarColumn(bar_width=20),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
    ) as bar:
        task, estimate = bar.add_task("Connecting", total=None), _Estimate()

        def show(activity: str, count: int, share: float | None) -> None:
            line = estimate.describe(activity, count, share, time.monotonic())
            bar.update(
                task, description=line, completed=share or 0, total=None if share is None else 1
            )

        yield show


class _Estimate:
    """Works out the time left from the speed since the current activity first reported."""

    def __init__(self) -> None:
        self._activity, self._first_share, self._since = "", 0.0, 0.0

    def describe(self, activity: str, count: int, share: float | None, now: float) -> str:
        if activity != self._activity:
            self._activity, self._first_share, self._since = activity, share or 0, now
        parts = [f"{count:,}"] if count else []
        if share is not None:
            # The total is an estimate, so the work may go on past it.
            parts.append(f"{min(share, 0.99):.0%}")
            if self._first_share < share < 1:
                left = (now - self._since) * (1 - share) / (share - self._first_share)
                parts.append(f"{timedelta(seconds=math.ceil(left))} left")
        return f"{activity}: {', '.join(parts)}" if parts else activity
