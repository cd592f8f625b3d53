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
_EXEMPTION_HINTS = {
    "BeganBeforePolicy": "see --include-existing-threads",
    "NoExpiry": "see --include-existing-items",
    "StoreNotSwept": "set sweep_interval_minutes",
}
_LZ4_HINT = (
    "Values are compressed with pglz. lz4 needs less CPU; run this as the application's role:",
    "ALTER ROLE CURRENT_USER SET default_toast_compression = lz4;",
)


def print_report(inventory: Inventory, *, preview: bool, older_than: float | None) -> None:
    # A log has no width to fit, and a thread's name must stay on one line there.
    console = Console()
    if not console.is_terminal:
        console.width = 1000
    bar = "#" if console.options.ascii_only else "█"
    parts = [*_policy_section(inventory, preview)]
    for title, holdings in (("Threads", inventory.threads), ("Store items", inventory.store)):
        parts += _target_section(title, holdings, bar, older_than)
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
    columns = (
        Column(justify="right" if side == "r" else "left", overflow="fold") for side in align
    )
    table = Table(*columns, box=None, show_header=False, padding=(0, 0, 0, 2))
    for row in rows:
        table.add_row(*(_line(cell) if isinstance(cell, str) else cell for cell in row))
    return table


def _policy_section(inventory: Inventory, preview: bool) -> Iterator[RenderableType]:
    if preview:
        state = "if this policy were applied now (nothing was changed)"
    elif inventory.policy is None:
        state = "with no policy installed"
    elif inventory.policy.revision:
        state = f"under the policy of {inventory.policy.revision.owner}"
    else:
        state = "under the installed policy"
    yield _line(f'Schema "{inventory.schema_name}", {state}', "bold")
    if inventory.policy:
        lines = [*summaries.describe_policy(inventory.policy.rules)]
        if inventory.threads:
            lines += inventory.threads.describe_delays(summaries.INCLUDE_EXISTING)
        yield _table(([line] for line in lines), "l")


def _target_section(
    title: str, holdings: Holdings | None, bar: str, older_than: float | None
) -> Iterator[RenderableType]:
    yield _heading(title)
    if holdings is None:
        yield _line("  no usable tables in this schema")
        return
    yield _table(_count_rows(holdings), "lrl")
    if isinstance(holdings, ThreadHoldings) and holdings.stored:
        yield _heading("History")
        yield _table(_history_rows(holdings), "lrl")
        if holdings.by_rule:
            yield _heading("Threads by rule")
            yield _table(((name, f"{n:,}") for name, n in holdings.by_rule.items()), "lr")
    if holdings.covered:
        yield _heading(f"{title} that expire")
        yield _table(_chart_rows(holdings.expiring, bar), "lrl")
    if isinstance(holdings, ThreadHoldings) and holdings.largest:
        yield _heading("Largest threads")
        yield _table(_largest_thread_rows(holdings), "lrrl")
    if isinstance(holdings, ThreadHoldings) and holdings.suggest_lz4:
        yield _heading("Compression")
        yield _table(([line] for line in _LZ4_HINT), "l")
    if older_than is not None and holdings.older is not None:
        yield _heading(f"{title} older than {text.format_duration(older_than)}")
        rows = [
            (text.camel_case_to_words(reason), f"{n:,}")
            for reason, n in holdings.older.items()
            if n
        ]
        yield _table(rows or [("none", "")], "lr")


def _count_rows(holdings: Holdings) -> Iterator[Sequence[str]]:
    yield "stored", f"{holdings.stored:,}", decimal(holdings.stored_bytes)
    yield "covered", f"{holdings.covered:,}", ""
    yield (
        "  due now",
        f"{holdings.due:,}",
        f"frees about {decimal(holdings.due_bytes)}" if holdings.due else "",
    )
    if isinstance(holdings, ThreadHoldings) and holdings.due_to_prune:
        yield "    only pruned", f"{holdings.due_to_prune:,}", "their latest state stays"
    yield "exempt", f"{sum(holdings.exempt.values()):,}", ""
    for reason, number in holdings.exempt.items():
        yield (
            f"  {text.camel_case_to_words(reason)}",
            f"{number:,}",
            _EXEMPTION_HINTS.get(reason, ""),
        )
    if isinstance(holdings, ThreadHoldings) and holdings.without_checkpoint:
        yield "leftovers", f"{holdings.without_checkpoint:,}", "blobs or writes with no checkpoint"


def _history_rows(holdings: ThreadHoldings) -> Iterator[Sequence[str]]:
    def share(size: int) -> tuple[str, str]:
        return f"{size / holdings.stored_bytes:.0%}", f"about {decimal(size)}"

    percent, size = share(holdings.history_bytes)
    hint = "" if holdings.history else "; see --keep-last"
    yield "before each thread's latest state", percent, size + hint
    if holdings.history and holdings.trim_bytes is not None:
        kept = text.count_with_noun(holdings.history.keep_last, "checkpoint")
        yield f"freed by keeping {kept}", *share(holdings.trim_bytes)


def _chart_rows(buckets: list[Bucket], bar: str) -> Iterator[Sequence[str | Text]]:
    highest_count = max([1, *(bucket.count for bucket in buckets)])
    for bucket in buckets:
        within = bucket.within_minutes
        if within is None:
            label = "later"
        else:
            label = f"within {text.format_duration(within)}" if within else "now"
        length = math.ceil(_BAR_WIDTH * bucket.count / highest_count)
        yield label, f"{bucket.count:,}", Text(bar * length, "red" if within == 0 else "cyan")


def _largest_thread_rows(holdings: ThreadHoldings) -> Iterator[Sequence[str | Text]]:
    yield [Text(title, "dim") for title in ("thread", "size", "checkpoints", "due (UTC)")]
    for thread in holdings.largest:
        due = summaries.format_time(thread.due_at)[:16] if thread.due_at else "never"
        yield thread.thread_id, decimal(thread.size_bytes), f"{thread.checkpoints:,}", due
