"""The arguments that several commands share."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer


def require_finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("give a number of seconds")
    return value


FILE_HELP = "A langgraph.json or a LangGraphPersistence manifest; - reads standard input."

# Not a Path, which would alter a connection string given by mistake before we could hide it.
File = Annotated[str, typer.Argument(metavar="FILE", help=FILE_HELP)]
OptionalFile = Annotated[str | None, typer.Argument(metavar="FILE", help=FILE_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, also on failure.")]

Url = Annotated[
    str | None,
    typer.Option(
        "--database-url",
        envvar="POSTGRES_URI",
        metavar="URL",
        help="The database. Prefer the variable: other users can see a command's arguments.",
    ),
]
Schema = Annotated[
    str | None,
    typer.Option(
        envvar="LGPERSIST_SCHEMA",
        metavar="NAME",
        help="The schema of LangGraph's tables, if the search_path does not lead to it.",
    ),
]
CaFile = Annotated[
    Path | None,
    typer.Option(
        envvar="LGPERSIST_CA_FILE",
        metavar="PATH",
        exists=True,
        dir_okay=False,
        help="Verify the server against this CA.",
    ),
]
ConnectWait = Annotated[
    float,
    typer.Option(
        envvar="LGPERSIST_CONNECT_WAIT",
        metavar="SECONDS",
        min=0,
        callback=require_finite,
        help="How long to go on trying an unreachable database.",
    ),
]

# `spec.retention` of a resource, for a langgraph.json, which has no place for it.
Clock = Annotated[
    Literal["Created", "LastActivity"] | None,
    typer.Option(help="What a thread's TTL counts from. Created, unless FILE says otherwise."),
]
ExistingThreads = Annotated[
    bool,
    typer.Option("--include-existing-threads", help="Cover threads from before the policy too."),
]
KeepLast = Annotated[
    str | None, typer.Option(metavar="N", help="Trim each thread to its newest N checkpoints.")
]
KeepMinutes = Annotated[
    str | None,
    typer.Option(metavar="MINUTES", help="Trim no checkpoint that is younger. 60 by default."),
]
AlsoDelete = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[SCHEMA.]TABLE.COLUMN",
        help="Delete this table's rows with their thread; repeatable.",
    ),
]
ExistingItems = Annotated[
    bool,
    typer.Option("--include-existing-items", help="Give stored items with no expiry the TTL."),
]
EnforceDefault = Annotated[
    bool,
    typer.Option("--enforce-default", help="Give items written with no expiry the TTL."),
]
# Not --dry-run: `apply --dry-run` would read as "change nothing", and this installs a policy.
DryRunSweeps = Annotated[
    bool,
    typer.Option("--dry-run-sweeps", help="Make a policy under which sweeps only report."),
]
