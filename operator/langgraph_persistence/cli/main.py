"""The entry point: the list of commands, and the one place where any failure becomes a message."""

import gc
import io
import os
import sys
from typing import Annotated
lazy from importlib import metadata

import typer

from langgraph_persistence.cli import signals
from langgraph_persistence.cli.commands import backup, cluster, database, erase, thread
lazy from langgraph_persistence.cli.output import result

# Plain help: Rich's would double the time that it takes.
app = typer.Typer(rich_markup_mode=None, context_settings={"help_option_names": ["--help", "-h"]})
thread_app = typer.Typer(
    rich_markup_mode=None, help="Show or override the TTL of a thread, or erase threads."
)

app.command()(database.report)
app.command()(database.apply)
app.command()(database.sweep)
app.command()(erase.erase)
app.command()(database.uninstall)
app.command()(database.sql)
app.command()(cluster.manifest)
app.command()(cluster.render)
app.command()(cluster.operator)
app.add_typer(backup.app, name="backup")
app.add_typer(thread_app, name="thread")
thread_app.command()(thread.show)
thread_app.command()(thread.ttl)
thread_app.command()(thread.delete)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"lgpersist {metadata.version('langgraph-persistence-operator')}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Expire LangGraph threads and store items in PostgreSQL, with or without Kubernetes.

    Exit status: 0 done, 1 failed, 2 bad input.
    """


def main() -> None:
    signals.raise_on_stop()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A thread's name need not fit the locale's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command = typer.main.get_command(app)
        status = command.main(sys.argv[1:] or ["--help"], "lgpersist", standalone_mode=False)
    except (Exception, signals.Stopped) as error:
        signals.ignore_stop()
        status = result.report_failure(error)
        if isinstance(error, signals.Stopped):
            # An ordinary exit would wait for a worker thread that is stuck on the network.
            os._exit(status)
    # Skips the garbage collection at exit, which takes a tenth of a quick command's time.
    gc.freeze()
    sys.exit(status)
