"""Progress on standard error: a live bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import typer
lazy from rich import progress
lazy from rich.console import Console

from langgraph_persistence.retention import Progress

LOG_EVERY_SECONDS = 5


def display() -> AbstractContextManager[Progress]:
    return _progress_bar() if sys.stderr.isatty() else nullcontext(log_lines())


def log_lines(clock: Callable[[], float] = time.monotonic) -> Progress:
    """Quick work says nothing, so that a frequent sweep leaves one line in the log."""
    last = clock()

    def show(activity: str, count: int) -> None:
        nonlocal last
        if (now := clock()) - last >= LOG_EVERY_SECONDS:
            last = now
            typer.echo(_describe_progress(activity, count), err=True)

    return show


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task("working", total=None)

        def show(activity: str, count: int) -> None:
            bar.update(task, description=_describe_progress(activity, count))

        yield show


def _describe_progress(activity: str, count: int) -> str:
    return f"{activity}: {count:,}" if count else activity
