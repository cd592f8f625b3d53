"""Shared by the database commands: the connection settings, progress and cancellation."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from langgraph_persistence import retention
from langgraph_persistence.cli import signals
from langgraph_persistence.cli.input import arguments
from langgraph_persistence.cli.output import progress
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason


def database(
    url: str | None, schema: str | None, ca_file: Path | None, connect_wait: float
) -> retention.Database:
    # The driver would take an empty URL for the local server, which nobody asked us to sweep.
    if not url or url.isspace():
        raise ProblemError(
            Reason.INVALID_DATABASE_URL, "no database; set POSTGRES_URI or give --database-url"
        )
    arguments.check_utf8("the schema", schema or "")
    return retention.Database(url, schema, ca_file, connect_wait)


def run_with_progress[T](work: Callable[[retention.Progress], Coroutine[Any, Any, T]]) -> T:
    with progress.display() as show:
        return signals.run_cancellable(work(show))
