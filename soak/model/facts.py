"""What the model is told: committed transactions, and the erasures that were asked for."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

APPLICATION = "app"
PLACEHOLDER = "00000000-"
"""How the id begins of the empty checkpoint that stands in for an expired thread."""


class Span(NamedTuple):
    """A moment that is known only to lie between two readings of the clock."""

    earliest: float
    latest: float

    def __str__(self) -> str:
        return f"{self.earliest:.3f}..{self.latest:.3f}"

    def after(self, seconds: float) -> Span:
        return Span(self.earliest + seconds, self.latest + seconds)

    def overlaps(self, other: Span) -> bool:
        return self.earliest <= other.latest and other.earliest <= self.latest


LONG_AGO = Span(0, 0)


def later(one: Span, other: Span) -> Span:
    return Span(max(one.earliest, other.earliest), max(one.latest, other.latest))


class Row(NamedTuple):
    """The key of one row of a thread. A blob has no `checkpoint`, and a checkpoint no `rest`."""

    table: str
    namespace: str
    checkpoint: str
    rest: str

    @property
    def is_root_checkpoint(self) -> bool:
        return self.table == "checkpoints" and not self.namespace and not self.is_placeholder

    @property
    def is_input(self) -> bool:
        """A thread's first checkpoint, whose id holds the step -1."""
        return self.is_root_checkpoint and self.checkpoint[19:23] == "bfff"

    @property
    def is_placeholder(self) -> bool:
        return self.table == "checkpoints" and self.checkpoint.startswith(PLACEHOLDER)

    @property
    def is_interrupt(self) -> bool:
        return self.table == "checkpoint_writes" and self.rest.endswith(" -3")


class Saved(NamedTuple):
    """What a checkpoint says of itself."""

    parent: str | None
    ts: float
    caller: str | None
    """For a subgraph, the root checkpoint that began the call."""
    plan: str | None
    names_user: bool
    is_delta: bool
    """Its DeltaChannel is not stored in full."""


@dataclass
class Change:
    """All of one kind that one transaction did to one thread or item."""

    actor: str
    """The session's `application_name`."""
    kind: str
    """For a thread: write, delete or override. For an item: put, refresh or drop.
    For a row of the application's own table: list or unlist."""
    subject: str
    when: Span
    """From the start of the transaction to its commit."""
    rows: set[Row] = field(default_factory=set)
    checkpoints: dict[Row, Saved] = field(default_factory=dict)
    detail: dict[str, Any] = field(default_factory=dict)
    transaction: str = ""

    def __str__(self) -> str:
        what = f"{len(self.rows)} rows" if self.rows else self.detail
        roots = sum(row.is_root_checkpoint for row in self.rows)
        return f"{self.when} {self.actor}: {self.kind} {what}" + f", {roots} root" * bool(roots)


@dataclass
class Erasure:
    """One erasure, of any kind. Unless it is `confirmed`, it may or may not have happened."""

    actor: str
    when: Span
    confirmed: bool = False
    by_metadata: bool = False
    """Then it finds only a thread of which a checkpoint has named the user."""
