"""The policy: all that decides what is deleted, and whose decision it is."""

from typing import Literal

from pydantic import AwareDatetime, StrictBool

from langgraph_persistence.spec.also_delete import AlsoDelete
from langgraph_persistence.spec.base import CamelBlock
from langgraph_persistence.spec.thread_rules import ThreadRules
from langgraph_persistence.spec.ttl import Age, Checkpointer, Count, Store, ThreadTTL

Clock = Literal["Created", "LastActivity"]

DEFAULT_TIME_BUDGET_SECONDS = 600


class History(CamelBlock):
    keep_last: Count
    """How many of a thread's newest checkpoints stay, whatever their age."""
    keep_minutes: Age = 60
    """How long any checkpoint stays, in minutes."""


class ThreadRetention(CamelBlock):
    also_delete: AlsoDelete | None = None
    """Up to 20 tables of the application, whose rows go when their thread expires or is erased."""
    clock: Clock = "Created"
    """What the `delete` strategy counts from: the thread's creation or its last write."""
    include_existing: StrictBool = False
    """Whether threads that began before this policy follow it too. This can delete them at once."""
    history: History | None = None
    """Trims the old checkpoints of threads, also of those in use. If omitted, all are kept."""
    rules: ThreadRules = []
    """TTLs in place of `default_ttl`. The first rule that matches a thread counts. At most 100."""

    @property
    def rule_keys(self) -> list[str]:
        """The metadata keys that the rules ask for."""
        return sorted({key for rule in self.rules for key in rule.match.metadata or ()})


class StoreRetention(CamelBlock):
    """How `store.ttl` applies to items that their application gave no expiry."""

    enforce_default: StrictBool = False
    """Whether the database gives `default_ttl` to all items written with no expiry."""
    include_existing: StrictBool = False
    """Whether stored items with no expiry get `default_ttl`, counted from when this is set."""


class Retention(CamelBlock):
    """Retention settings beyond those of `langgraph.json`."""

    threads: ThreadRetention = ThreadRetention()
    """Which threads expire when, and how much of their history is kept."""
    store: StoreRetention = StoreRetention()
    """How `store.ttl` applies to items that their application gave no expiry."""
    dry_run: StrictBool = False
    """Whether sweeps only report what is due. The database then adds no expiry to items either."""


class Rules(CamelBlock):
    """The part of a resource's spec that the database enforces."""

    checkpointer: Checkpointer = Checkpointer()
    """The `checkpointer` block of `langgraph.json`."""
    store: Store = Store()
    """The `store` block of `langgraph.json`."""
    retention: Retention = Retention()
    """Retention settings beyond those of `langgraph.json`."""
    suspend: StrictBool = False
    """Whether sweeps are stopped, running ones too. The database keeps serving."""

    @property
    def thread_ttl(self) -> ThreadTTL | None:
        """None if threads are not swept. History or rules alone bring the sweeper too."""
        threads = self.retention.threads
        return self.checkpointer.ttl or (ThreadTTL() if threads.history or threads.rules else None)


class Revision(CamelBlock):
    """One generation of one resource. Of one owner's policies, an older never replaces a newer."""

    owner: str
    """The resource, as `namespace/name`."""
    created: AwareDatetime
    generation: int


class Policy(CamelBlock):
    """Rules and their source. A Job gets this as JSON in `LGPERSIST_POLICY`."""

    rules: Rules
    revision: Revision | None = None
    """Absent for a file applied by hand: such files share one owner, and the last applied wins."""
