"""How a command ends: text for people, JSON for scripts, and a Job's termination message."""

import json
import os
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import typer

from langgraph_persistence.cli import signals
from langgraph_persistence.cli.output import text
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Failure, Problem, Reason, Report

_BAD_INPUT = {Reason.INVALID_INPUT, Reason.INVALID_DATABASE_URL}


def bad_input(message: str) -> ProblemError:
    return ProblemError(Reason.INVALID_INPUT, text.printable(text.without_passwords(message)))


def warn(message: str) -> None:
    typer.echo(f"warning: {text.printable(message)}", err=True)


def finish(
    report: Report, lines: Iterable[str], as_json: bool, warnings: Iterable[Problem] = ()
) -> None:
    signals.ignore_stop()
    saved = _write_report_file(report)
    for line in [_as_json(report)] if as_json else lines:
        typer.echo(text.printable(line))
    for warning in warnings:
        warn(warning.message)
    if not saved:
        raise typer.Exit(1)


def report_failure(error: BaseException) -> int:
    """Write the error to standard error, the report file and --json. Returns the exit status."""
    failure = Failure(error=_to_problem(error))
    _write_report_file(failure)
    typer.echo(f"error: {text.printable(failure.error.message)}", err=True)
    # A usage error comes before the options are parsed.
    if "--json" in sys.argv:
        with suppress(OSError):  # Writing there may be what failed.
            typer.echo(_as_json(failure))
    return 2 if failure.error.reason in _BAD_INPUT else 1


def _to_problem(error: BaseException) -> Problem:
    if isinstance(error, BaseExceptionGroup):
        return _to_problem(error.exceptions[0])
    if isinstance(error, ProblemError):
        return error.problem
    if isinstance(error, typer.TyperException):
        message = " ".join(text.without_passwords(error.format_message()).split()).rstrip(".")
        message = message.replace("Value error, ", "")
        return bad_input(f"{message}{'' if message.endswith('?') else '.'} See --help.").problem
    if isinstance(error, signals.Stopped):
        message = f"stopped by {error}; finished batches stay done, so run it again to go on"
        return Problem(reason=Reason.INTERRUPTED, message=message)
    if os.environ.get("LGPERSIST_DEBUG"):
        traceback.print_exception(error)
    # An unexpected exception's own text may quote any part of the connection string.
    cause = error.strerror if isinstance(error, OSError) else None
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return Problem(
        reason=Reason.INTERNAL_ERROR,
        message=f"{cause or 'unexpected ' + type(error).__name__} at"
        f" {Path(frame.filename).name}:{frame.lineno}; set LGPERSIST_DEBUG=1 for the details",
    )


def _as_json(report: Report) -> str:
    return json.dumps(report.model_dump(mode="json"))


def _write_report_file(report: Report) -> bool:
    if path := os.environ.get("LGPERSIST_REPORT_FILE"):
        try:
            Path(path).write_text(report.model_dump_json(), encoding="utf-8")
        except OSError as error:
            warn(f"can't write the report to LGPERSIST_REPORT_FILE, {path}: {error.strerror}")
            return False
    return True
