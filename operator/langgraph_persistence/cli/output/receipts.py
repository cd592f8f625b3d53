"""What `lgpersist erase` shows: what it found, its question, and what it erased."""

import sys

import typer

from langgraph_persistence.cli.output.text import count_with_noun, printable
from langgraph_persistence.spec.erasure import Receipt

_IDS_SHOWN = 10


def describe(receipt: Receipt) -> list[str]:
    threads = count_with_noun(len(receipt.thread_ids), "thread")
    items = count_with_noun(receipt.items, "store item")
    verb = "Erased" if receipt.erased else "Found"
    lines = [f'{verb} {threads} and {items} in the schema "{receipt.schema_name}".']
    lines += _first_few(receipt.thread_ids)
    if receipt.not_found:
        lines.append(f"No thread is stored for {count_with_noun(len(receipt.not_found), 'id')}:")
        lines += _first_few(receipt.not_found)
    if receipt.also_delete and (receipt.thread_ids or receipt.not_found):
        go = "went" if receipt.erased else "go"
        lines.append(f"Rows with these ids in {', '.join(receipt.also_delete)} {go} too.")
    return lines


def confirm(preview: Receipt) -> bool:
    """On standard error, which leaves standard output to the receipt."""
    for line in describe(preview):
        typer.echo(printable(line), err=True)
    # Not typer.confirm, whose input() writes a part of the question to standard output.
    typer.echo("Erase all of this? It can't be undone. [y/N] ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _first_few(ids: list[str]) -> list[str]:
    lines = [f"  {each}" for each in ids[:_IDS_SHOWN]]
    if len(ids) > _IDS_SHOWN:
        lines.append(f"  and {len(ids) - _IDS_SHOWN:,} more, which --json lists")
    return lines
