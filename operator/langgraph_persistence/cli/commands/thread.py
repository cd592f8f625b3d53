"""The commands that act on named threads."""

from functools import partial
from typing import Annotated, Literal

import typer

from langgraph_persistence.cli.commands import options
lazy from langgraph_persistence import retention
lazy from langgraph_persistence.cli.commands import connection
lazy from langgraph_persistence.cli.input import arguments
lazy from langgraph_persistence.cli.output import result, summaries


def show(
    thread_id: Annotated[str, typer.Argument(metavar="ID", help="The thread.")],
    url: options.Url = None,
    schema: options.Schema = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Show when a thread expires, and why."""
    arguments.check_utf8("the thread id", thread_id)
    db = connection.database(url, schema, ca_file, connect_wait)
    details = connection.run_with_progress(lambda _: retention.describe_thread(db, thread_id))
    result.finish(details, summaries.describe_thread(details), as_json)


def ttl(
    thread_id: Annotated[str, typer.Argument(metavar="ID", help="The thread; it need not exist.")],
    lifetime: Annotated[
        str,
        typer.Argument(
            metavar="MINUTES|never|default",
            help="Its lifetime, counted from now. With default, it follows the policy again.",
        ),
    ],
    strategy: Annotated[
        Literal["delete", "keep_latest"] | None,
        typer.Option(help="What happens when it is due. By default, the thread's own strategy."),
    ] = None,
    url: options.Url = None,
    schema: options.Schema = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Give one thread its own TTL, which overrides the policy."""
    arguments.check_utf8("the thread id", thread_id)
    if lifetime == "default" and strategy:
        raise result.bad_input("with default, the thread follows the policy; drop --strategy")
    words: dict[str, Literal["default"] | None] = {"never": None, "default": "default"}
    minutes = words[lifetime] if lifetime in words else arguments.parse_minutes("the TTL", lifetime)
    db = connection.database(url, schema, ca_file, connect_wait)
    due_at, exists = connection.run_with_progress(
        lambda _: retention.set_thread_ttl(db, thread_id, minutes, strategy)
    )
    summary = summaries.ThreadTTLReport(thread_id=thread_id, due_at=due_at, exists=exists)
    result.finish(summary, summaries.describe_override(summary, lifetime == "default"), as_json)


def delete(
    thread_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The threads.")],
    url: options.Url = None,
    schema: options.Schema = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Erase threads now, whatever their TTL.

    A run that is in progress on one of them fails, rather than saving half a thread.
    """
    arguments.check_utf8("the thread id", *thread_ids)
    unique_ids = list(dict.fromkeys(thread_ids))
    db = connection.database(url, schema, ca_file, connect_wait)
    deleted = set(connection.run_with_progress(partial(retention.delete_threads, db, unique_ids)))
    summary = summaries.ThreadDeleteReport(
        deleted=[each for each in unique_ids if each in deleted],
        not_found=[each for each in unique_ids if each not in deleted],
    )
    result.finish(summary, summaries.describe_deletion(summary), as_json)
