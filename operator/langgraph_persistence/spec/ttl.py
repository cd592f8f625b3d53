"""The two TTL blocks of `langgraph.json`, key for key."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from langgraph_persistence.spec.base import Block

MAX_MINUTES = 525_600_000
"""A thousand years, which PostgreSQL's timestamps and the store's integer column both hold."""

Strategy = Literal["delete", "keep_latest"]
Lifetime = Annotated[float, Field(strict=True, gt=0, le=MAX_MINUTES, allow_inf_nan=False)]
Age = Annotated[float, Field(strict=True, ge=0, le=MAX_MINUTES, allow_inf_nan=False)]
Interval = Annotated[int, Field(strict=True, gt=0, le=MAX_MINUTES)]
Count = Annotated[int, Field(strict=True, gt=0, le=2**31 - 1)]


class ThreadTTL(Block):
    """When threads expire, and what goes when they do."""

    strategy: Strategy = "delete"
    """`delete` removes the whole thread. `keep_latest` removes all but its latest state."""
    default_ttl: Lifetime | None = None
    """Lifetime of a thread in minutes. If omitted, threads do not expire."""
    sweep_interval_minutes: Interval = 5
    """Longest wait between two sweeps, in whole minutes."""
    sweep_limit: Count | None = None
    """Most threads that one sweep handles. If omitted, only the time budget limits it."""


class StoreTTL(Block):
    """When store items expire."""

    default_ttl: Lifetime | None = None
    """Lifetime of an item in minutes, rounded up. If omitted, items do not expire."""
    refresh_on_read: StrictBool = True
    """Whether `get` and `search` restart an item's timer. If false, only `put` does."""
    sweep_interval_minutes: Interval | None = None
    """Longest wait between two sweeps, in whole minutes. If omitted, the store is not swept."""
    omit_expired: StrictBool = False
    """Whether the Python store hides expired items from reads before they are swept."""

    @property
    def whole_minutes(self) -> int | None:
        # The Python store keeps the TTL in an integer column: one read would expire a TTL of 0.4.
        return None if self.default_ttl is None else math.ceil(self.default_ttl)

    def for_application(self) -> dict[str, Any]:
        """The `ttl` argument of the application's store."""
        settings = {
            "default_ttl": self.whole_minutes,
            "refresh_on_read": self.refresh_on_read,
            "omit_expired": self.omit_expired,
        }
        return {key: value for key, value in settings.items() if value is not None}


class Checkpointer(Block):
    """The `checkpointer` block of `langgraph.json`."""

    ttl: ThreadTTL | None = None
    """Thread expiry. If omitted, no thread is swept."""


class Store(Block):
    """The `store` block of `langgraph.json`."""

    ttl: StoreTTL | None = None
    """Item expiry. If omitted, no item is swept."""
