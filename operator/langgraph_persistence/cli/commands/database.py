"""The commands that work on a database. Typer shows each docstring as the command's help."""

from typing import Annotated, Literal

import typer

from langgraph_persistence.cli.commands import options


def report(
    file: options.OptionalFile = None,
    older_than: Annotated[
        str | None,
        typer.Option(metavar="MINUTES", help="Show what survives past this age; exit 1 if any."),
    ] = None,
    clock: options.Clock = None,
    threads: options.ExistingThreads = False,
    items: options.ExistingItems = False,
    enforce: options.EnforceDefault = False,
    url: options.Url = None,
    schema: options.Schema = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Show what is stored and when it expires.

    With FILE, show what that policy would do. Changes nothing, and works with a read-only role.
    """
    from langgraph_persistence import retention
    from langgraph_persistence.cli.commands import audit, connection
    from langgraph_persistence.cli.input import arguments
    from langgraph_persistence.cli.output import result

    age = None if older_than is None else arguments.minutes("--older-than", older_than)
    policy, schema = arguments.policy(file, arguments.Flags(clock, threads, items, enforce), schema)
    db = connection.database(url, schema, ca_file, connect_wait)
    found = connection.run(lambda show: retention.report(db, policy, older_than=age, progress=show))
    if not as_json:
        from langgraph_persistence.cli.output import report_tables

        report_tables.show(found, preview=policy is not None, older_than=age)
    result.finish(found, [], as_json, found.warnings)
    if age is not None and not audit.passes(found):
        raise typer.Exit(1)


def apply(
    file: options.OptionalFile = None,
    clock: options.Clock = None,
    threads: options.ExistingThreads = False,
    items: options.ExistingItems = False,
    enforce: options.EnforceDefault = False,
    dry_run: options.DryRunSweeps = False,
    take_over: Annotated[
        bool,
        typer.Option(
            "--take-over", envvar="LGPERSIST_TAKE_OVER", help="Replace another owner's policy."
        ),
    ] = False,
    url: options.Url = None,
    schema: options.Schema = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Install or change the policy.

    Returns once it is fully in force. Deletes nothing: `sweep` does. The policy is FILE and the
    options together, so an option that you leave out next time is switched off.
    """
    from langgraph_persistence import retention
    from langgraph_persistence.cli.commands import connection
    from langgraph_persistence.cli.input import arguments
    from langgraph_persistence.cli.output import result, summaries

    flags = arguments.Flags(clock, threads, items, enforce, dry_run)
    given, schema = arguments.policy(file, flags, schema)
    if (policy := given or arguments.job_policy()) is None:
        raise result.bad_input("no policy; give FILE, a langgraph.json or a resource manifest")
    db = connection.database(url, schema, ca_file, connect_wait)
    done = connection.run(
        lambda show: retention.apply(db, policy, take_over=take_over, progress=show)
    )
    result.finish(done, summaries.applied(done, policy.rules), as_json, done.warnings)


def sweep(
    target: Annotated[Literal["threads", "store"], typer.Argument(help="What to sweep.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what is due.")] = False,
    time_budget: Annotated[
        float | None,
        typer.Option(
            envvar="LGPERSIST_TIME_BUDGET",
            metavar="SECONDS",
            min=0,
            callback=options.finite,
            help="Leave the rest to the next sweep after this long. Ten minutes by default.",
        ),
    ] = None,
    url: options.Url = None,
    schema: options.Schema = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Delete what is due under the installed policy."""
    from langgraph_persistence import retention
    from langgraph_persistence.cli.commands import connection
    from langgraph_persistence.cli.input import arguments
    from langgraph_persistence.cli.output import result, summaries
    from langgraph_persistence.spec.policy import DEFAULT_TIME_BUDGET_SECONDS

    expect = arguments.job_policy()
    budget = DEFAULT_TIME_BUDGET_SECONDS if time_budget is None else time_budget
    db = connection.database(url, schema, ca_file, connect_wait)
    done = connection.run(
        lambda show: retention.sweep(
            db, target, expect=expect, dry_run=dry_run, time_budget=budget, progress=show
        )
    )
    result.finish(done, summaries.swept(done), as_json, done.warnings)


def uninstall(
    url: options.Url = None,
    schema: Annotated[
        str | None,
        typer.Option(
            envvar="LGPERSIST_SCHEMA", metavar="NAME", help="Release only this schema, not all."
        ),
    ] = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Remove the policy and its triggers.

    No LangGraph row is deleted. Threads' clocks and overrides are lost.
    """
    from langgraph_persistence import retention
    from langgraph_persistence.cli.commands import connection
    from langgraph_persistence.cli.output import result, summaries

    db = connection.database(url, schema, ca_file, connect_wait)
    done = summaries.Released(schemas=connection.run(lambda _: retention.uninstall(db)))
    result.finish(done, summaries.released(done), as_json)
