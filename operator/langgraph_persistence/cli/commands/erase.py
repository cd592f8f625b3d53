"""`lgpersist erase`: shows what it found, asks, erases, and gives a receipt."""

import sys
from typing import Annotated

import typer

from langgraph_persistence.cli.commands import options
lazy from langgraph_persistence import retention
lazy from langgraph_persistence.cli.commands import connection
lazy from langgraph_persistence.cli.input import selectors
lazy from langgraph_persistence.cli.output import receipts, result


def erase(
    metadata: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Threads of which any checkpoint has had this."),
    ] = None,
    id_prefix: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Threads whose id starts with this.")
    ] = None,
    ids: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Thread ids, one a line; - reads standard input."),
    ] = None,
    store_namespace: Annotated[
        list[str] | None,
        typer.Option(metavar="A.B", help="Store items in this namespace, and in those below it."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Erase without asking.")] = False,
    url: options.Url = None,
    schema: options.Schema = None,
    ca_file: options.CaFile = None,
    connect_wait: options.ConnectWait = 0,
    as_json: options.Json = False,
) -> None:
    """Erase a user's or a tenant's threads and store items now.

    It erases all that any selector finds, and each may be repeated. It shows what it found and
    asks first. With no terminal and no --yes, it only shows.
    """
    db = connection.database(url, schema, ca_file, connect_wait)
    wanted = selectors.read(metadata or [], id_prefix or [], ids or [], store_namespace or [])
    found = connection.run_with_progress(lambda show: retention.find_to_erase(db, wanted, show))
    receipt = found.preview
    lines = receipts.describe(receipt)
    if not yes and (found.ids or receipt.items):
        if sys.stdin and sys.stdin.isatty():
            yes = receipts.confirm(receipt)
            lines = ["Nothing was erased."]
        else:
            result.warn("nothing was erased: there is no terminal to ask on, so add --yes")
    if yes:
        receipt = connection.run_with_progress(lambda show: retention.erase(db, found, show))
        lines = receipts.describe(receipt)
    result.finish(receipt, lines, as_json, receipt.warnings)
