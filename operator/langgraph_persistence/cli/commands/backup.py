"""`lgpersist backup`: the list of backups, and our half of the backup and restore Jobs."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from langgraph_persistence.cli.commands import options
lazy from langgraph_persistence.backup.catalog import Catalog
lazy from langgraph_persistence.backup.download import download as fetch_dump
lazy from langgraph_persistence.backup.folder import Folder
lazy from langgraph_persistence.backup.object_store import ObjectStore
lazy from langgraph_persistence.backup.pipes import Pipes
lazy from langgraph_persistence.backup.place import Place
lazy from langgraph_persistence.backup.upload import upload as store_dump
lazy from langgraph_persistence.cli.output import result
lazy from langgraph_persistence.spec.backup import URL_PATTERN, BackupList

app = typer.Typer(rich_markup_mode=None, help="List a managed database's backups.")

_Place = Annotated[
    str, typer.Argument(metavar="PLACE", help="A folder, or an s3://, gs:// or az:// URL.")
]
_Pipes = Annotated[Path, typer.Option(help="The folder that both containers mount.")]
_RequireKeys = Annotated[bool, typer.Option("--require-keys", help="Use no cloud identity.")]


@app.command("list")
def list_backups(place: _Place, as_json: options.Json = False) -> None:
    """Show the backups in a place, the newest first.

    An object store's keys come from its usual variables, such as AWS_ACCESS_KEY_ID.
    """
    catalog = Catalog(_open(place, require_keys=False))
    found = [catalog.entry(name).describe() for name in catalog.names]
    lines = [
        f"{each.name}  damaged: {each.damage}"
        if each.damage
        else f"{each.name}  {each.resource}  {each.size_bytes:,} bytes"
        for each in found
    ]
    result.finish(BackupList(backups=found), lines or ["There is no backup there."], as_json)


@app.command(hidden=True)
def upload(
    place: _Place,
    pipes: _Pipes,
    resource: Annotated[str, typer.Option(help="The resource, as NAMESPACE/NAME.")],
    keep: Annotated[int, typer.Option(min=1, help="How many backups of this volume stay.")],
    require_keys: _RequireKeys = False,
) -> None:
    """Store the dump that the Job's other container makes."""
    report = store_dump(Pipes(pipes), partial(_open, place, require_keys), resource, keep)
    line = f"Backup {report.name} is complete: {report.size_bytes:,} bytes, {report.kept} kept."
    result.finish(report, [line], False, report.warnings)


@app.command(hidden=True)
def download(
    place: _Place,
    pipes: _Pipes,
    name: Annotated[str | None, typer.Option(help="A backup other than the newest.")] = None,
    require_keys: _RequireKeys = False,
) -> None:
    """Give a backup to the Job's other container, which restores it."""
    report = fetch_dump(Pipes(pipes), partial(_open, place, require_keys), name)
    line = f"backup {report.name}" if report.name else "a database of its own, which is untouched"
    result.finish(report, [f"The volume holds {line}."], False)


def _open(place: str, require_keys: bool) -> Place:
    if re.fullmatch(URL_PATTERN, place):
        return ObjectStore(place, require_keys=require_keys)
    if not place or not Path(place).is_dir():
        # Not quoted: a URL may have keys in it.
        raise result.bad_input("PLACE must be a folder, or a URL such as s3://BUCKET/PREFIX")
    return Folder(Path(place))
