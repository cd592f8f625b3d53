"""The commands that work on a database. Typer shows each docstring as the command's help."""

from typing import Annotated, Literal

import typer

from langgraph_persistence.cli.commands import options
lazy from langgraph_persistence import retention
lazy from langgraph_persistence.cli.commands import connection
lazy from langgraph_persistence.cli.input import arguments
lazy from langgraph_persistence.cli.output import report_tables, result, summaries
lazy from langgraph_persistence.cli.output.result import warn
lazy from langgraph_persistence.spec.inventory import Inventory
lazy from langgraph_persistence.spec.policy import DEFAULT_TIME_BUDGET_SECONDS, Rules


def report(
    file: options.OptionalFile = None,
    older_than: Annotated[
        str | None,
        typer.Option(metavar="MINUTES", help="Show what survives past this age; exit 1 if any."),
    ] = None,
    clock: options.Clock = None,
    existing_threads: options.ExistingThreads = False,
    keep_last: options.KeepLast = None,
    keep_minutes: options.KeepMinutes = None,
    existing_items: options.ExistingItems = False,
    enforce_default: options.EnforceDefault = False,
    also_delete: options.AlsoDelete = None,
    url: options.Url = None,
    schema: options.Schema = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Show what is stored and when it expires.

    With FILE, show what that policy would do, and with --keep-last, what trimming would free.
    Changes nothing, and works with a read-only role.
    """
    age = None if older_than is None else arguments.parse_minutes("--older-than", older_than)
    given = arguments.RetentionOptions(
        clock,
        existing_threads,
        keep_last,
        keep_minutes,
        existing_items,
        enforce_default,
        also_delete=also_delete,
    )
    history = None
    if file is None and keep_last is not None:
        # What trimming would free does not depend on the rest of a policy.
        history = given.added_to(Rules()).retention.threads.history
        given = given._replace(existing_threads=False, keep_last=None, keep_minutes=None)
    policy, schema = arguments.read_policy(file, given, schema)
    db = connection.database(url, schema, ca_file, connect_wait)
    inventory = connection.run_with_progress(
        lambda show: retention.inventory(db, policy, older_than=age, history=history, progress=show)
    )
    if not as_json:
        report_tables.print_report(inventory, preview=policy is not None, older_than=age)
    result.finish(inventory, [], as_json, inventory.warnings)
    if age is not None and not _audit_passes(inventory):
        raise typer.Exit(1)


def _audit_passes(inventory: Inventory) -> bool:
    """The result of `report --older-than`, which scripts read from the exit status."""
    targets = [target for target in (inventory.threads, inventory.store) if target]
    # A wrong schema, or a store that could not be read, must not pass for an empty one.
    if not targets or (inventory.store is None and inventory.warnings):
        schema = inventory.schema_name
        warn(f'the audit fails: LangGraph tables in "{schema}" are missing or unusable')
        return False
    return not any(count for target in targets for count in (target.older or {}).values())


def apply(
    file: options.OptionalFile = None,
    clock: options.Clock = None,
    existing_threads: options.ExistingThreads = False,
    keep_last: options.KeepLast = None,
    keep_minutes: options.KeepMinutes = None,
    existing_items: options.ExistingItems = False,
    enforce_default: options.EnforceDefault = False,
    also_delete: options.AlsoDelete = None,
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
    retention_options = arguments.RetentionOptions(
        clock,
        existing_threads,
        keep_last,
        keep_minutes,
        existing_items,
        enforce_default,
        dry_run,
        also_delete,
    )
    file_policy, schema = arguments.read_policy(file, retention_options, schema)
    if (policy := file_policy or arguments.policy_from_environment()) is None:
        raise result.bad_input("no policy; give FILE, a langgraph.json or a resource manifest")
    db = connection.database(url, schema, ca_file, connect_wait)
    summary = connection.run_with_progress(
        lambda show: retention.apply(db, policy, take_over=take_over, progress=show)
    )
    result.finish(
        summary, summaries.describe_apply(summary, policy.rules), as_json, summary.warnings
    )


def sweep(
    target: Annotated[Literal["threads", "store"], typer.Argument(help="What to sweep.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count what is due.")] = False,
    time_budget: Annotated[
        float | None,
        typer.Option(
            envvar="LGPERSIST_TIME_BUDGET",
            metavar="SECONDS",
            min=0,
            callback=options.require_finite,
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
    expect = arguments.policy_from_environment()
    budget = DEFAULT_TIME_BUDGET_SECONDS if time_budget is None else time_budget
    db = connection.database(url, schema, ca_file, connect_wait)
    summary = connection.run_with_progress(
        lambda show: retention.sweep(
            db, target, expect=expect, dry_run=dry_run, time_budget=budget, progress=show
        )
    )
    result.finish(summary, summaries.describe_sweep(summary), as_json, summary.warnings)


def uninstall(
    url: options.Url = None,
    schema: Annotated[
        str | None,
        typer.Option(
            envvar="LGPERSIST_SCHEMA", metavar="NAME", help="Uninstall from this schema only."
        ),
    ] = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Remove the policy and its triggers.

    No LangGraph row is deleted. Threads' clocks and overrides are lost.
    """
    db = connection.database(url, schema, ca_file, connect_wait)
    summary = summaries.UninstallReport(
        schemas=connection.run_with_progress(lambda _: retention.uninstall(db))
    )
    result.finish(summary, summaries.describe_uninstall(summary), as_json)


def sql(
    schema: Annotated[
        str,
        typer.Option(
            envvar="LGPERSIST_SCHEMA", metavar="NAME", help="The schema of LangGraph's tables."
        ),
    ] = "public",
) -> None:
    """Print the SQL that `apply` installs, with its comments. Needs no database."""
    arguments.check_utf8("the schema", schema)
    typer.echo(retention.script(schema))
