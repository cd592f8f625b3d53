"""The answer of `lgpersist report`: what is stored, and what a policy does with it."""

from typing import Literal

from pydantic import AwareDatetime

from langgraph_persistence.spec.policy import History, Policy
from langgraph_persistence.spec.reports import DelayedThreads, Problem, Report


class Bucket(Report):
    """One bar of the chart of what expires when."""

    within_minutes: int | None
    """Expires after the previous bucket and within this time: 0 is due now, null is later."""
    count: int


class Holdings(Report):
    """What threads and store items have in common."""

    stored: int
    covered: int
    """Those with a deadline."""
    exempt: dict[str, int]
    """The others, counted by reason."""
    due: int
    stored_bytes: int
    due_bytes: int
    """Estimate of the space that sweeping what is due makes reusable."""
    expiring: list[Bucket]
    older: dict[str, int] | None = None
    """With `--older-than`: what is stored past that age, counted by the reason why it survives."""


class LargeThread(Report):
    thread_id: str
    checkpoints: int
    size_bytes: int
    due_at: AwareDatetime | None


class ThreadHoldings(Holdings, DelayedThreads):
    due_to_prune: int
    """How many of the due threads keep their latest state."""
    without_checkpoint: int
    """Threads of which only blobs or writes are left."""
    largest: list[LargeThread]
    by_rule: dict[str, int]
    """The threads that each rule matches now, apart from those with a TTL of their own."""
    history_bytes: int
    """Estimate of the space that threads take beyond their latest state."""
    history: History | None
    """The settings that `trimBytes` is for."""
    trim_bytes: int | None
    """Estimate of the space that they make reusable within an hour, if they cover every thread."""
    suggest_lz4: bool
    """Whether most values are compressed with pglz, on a server that has lz4."""


class ThreadDetails(Report):
    """The answer of `lgpersist thread show`."""

    thread_id: str
    checkpoints: int
    size_bytes: int
    due_at: AwareDatetime | None
    action: Literal["delete", "prune"] | None
    why: str
    """What decides the deadline, or why there is none."""
    rule: str | None
    """The rule that it matches now, unless it has a TTL of its own."""
    first_rule: str | None
    """The rule that it matched at its first checkpoint."""
    sweeps_held: bool
    """Whether `suspend` or `dryRun` keeps sweeps from acting on the deadline."""


class Inventory(Report):
    schema_name: str
    policy: Policy | None
    """The policy that the figures follow: the given one, or else the installed one."""
    threads: ThreadHoldings | None
    """Null when the checkpoint tables are absent."""
    store: Holdings | None
    """Null when the store table is absent or has no expiry column."""
    warnings: list[Problem] = []
