"""`lgpersist report` for people: tables and a bar chart.

Every cell is a `Text`, so that a thread's name is never read as markup or an emoji code.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.filesize import decimal
from rich.table import Column, Table
from rich.text import Text

from langgraph_persistence.cli.output import summaries, text
from langgraph_persistence.spec.inventory import Bucket, Holdings, Inventory, ThreadHoldings

_BAR_WIDTH = 30
_REMEDIES = {
    "BeganBeforePolicy": "see --include-existing-threads",
    "NoExpiry": "see --include-existing-items",
    "StoreNotSwept": "set sweep_interval_minutes",
}


def show(found: Inventory, *, preview: bool, older_than: float | None) -> None:
    # A log has no width to fit, and a thread's name must stay on one line there.
    console = Console()
    if not console.is_terminal:
        console.width = 1000
    bar = "#" if console.options.ascii_only else "█"
    parts = [*_policy(found, preview)]
    for title, holdings in (("Threads", found.threads), ("Store items", found.store)):
        parts += _holdings(title, holdings, bar, older_than)
    for part in parts:
        for line in console.render_lines(part, pad=False):
            row = Text.assemble(*((segment.text, segment.style or "") for segment in line))
            row.rstrip()
            console.print(row)


def _line(line: str, style: str = "") -> Text:
    return Text(text.printable(line), style)


def _heading(title: str) -> Text:
    return Text.assemble("\n", (title, "bold"))


def _table(rows: Iterable[Sequence[str | Text]], align: str) -> Table:
    """`align` has l or r for each column."""
    columns = (Column(justify="right" if to == "r" else "left", overflow="fold") for to in align)
    table = Table(*columns, box=None, show_header=False, padding=(0, 0, 0, 2))
    for row in rows:
        table.add_row(*(_line(cell) if isinstance(cell, str) else cell for cell in row))
    return table


def _policy(found: Inventory, preview: bool) -> Iterator[RenderableType]:
    if preview:
        state = "if this policy were applied now (nothing was changed)"
    elif found.policy is None:
        state = "with no policy installed"
    elif found.policy.revision:
        state = f"under the policy of {found.policy.revision.owner}"
    else:
        state = "under the installed policy"
    yield _line(f'Schema "{found.schema_name}", {state}', "bold")
    if found.policy:
        yield _table(([line] for line in summaries.policy(found.policy.rules)), "l")


def _holdings(
    title: str, held: Holdings | None, bar: str, older_than: float | None
) -> Iterator[RenderableType]:
    yield _heading(title)
    if held is None:
        yield _line("  no usable tables in this schema")
        return
    yield _table(_counts(held), "lrl")
    if held.covered:
        yield _heading(f"{title} that expire")
        yield _table(_chart(held.expiring, bar), "lrl")
    if isinstance(held, ThreadHoldings) and held.largest:
        yield _heading("Largest threads")
        yield _table(_largest(held), "lrrl")
    if older_than is not None and held.older is not None:
        yield _heading(f"{title} older than {text.duration(older_than)}")
        rows = [(text.words(why), f"{n:,}") for why, n in held.older.items() if n]
        yield _table(rows or [("none", "")], "lr")


def _counts(held: Holdings) -> Iterator[Sequence[str]]:
    yield "stored", f"{held.stored:,}", decimal(held.stored_bytes)
    yield "covered", f"{held.covered:,}", ""
    yield "  due now", f"{held.due:,}", f"frees about {decimal(held.due_bytes)}" if held.due else ""
    if isinstance(held, ThreadHoldings) and held.due_to_prune:
        yield "    only pruned", f"{held.due_to_prune:,}", "their latest state stays"
    yield "exempt", f"{sum(held.exempt.values()):,}", ""
    for why, number in held.exempt.items():
        yield f"  {text.words(why)}", f"{number:,}", _REMEDIES.get(why, "")
    if isinstance(held, ThreadHoldings) and held.without_checkpoint:
        yield "leftovers", f"{held.without_checkpoint:,}", "blobs or writes with no checkpoint"


def _chart(buckets: list[Bucket], bar: str) -> Iterator[Sequence[str | Text]]:
    most = max([1, *(bucket.count for bucket in buckets)])
    for bucket in buckets:
        within = bucket.within_minutes
        label = (
            "later" if within is None else f"within {text.duration(within)}" if within else "now"
        )
        length = math.ceil(_BAR_WIDTH * bucket.count / most)
        yield label, f"{bucket.count:,}", Text(bar * length, "red" if within == 0 else "cyan")


def _largest(held: ThreadHoldings) -> Iterator[Sequence[str | Text]]:
    yield [Text(title, "dim") for title in ("thread", "size", "checkpoints", "due (UTC)")]
    for thread in held.largest:
        due = summaries.moment(thread.due_at)[:16] if thread.due_at else "never"
        yield thread.thread_id, decimal(thread.size_bytes), f"{thread.checkpoints:,}", due
