"""Slows our writes to a child that another controller keeps changing or deleting.

One spec needs few writes to each child, so many writes mean that something undoes them. The counts
are only in memory: after a restart, the conflict is simply found again.
"""

import time
from dataclasses import dataclass

from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.errors import ConflictError
from langgraph_persistence.controller.kube.kinds import Kind

FREE_WRITES = 5
FIRST_WAIT_SECONDS = 20
LONGEST_WAIT_SECONDS = 600
FORGET_AFTER_SECONDS = 900


@dataclass(slots=True)
class _History:
    last_needed: float
    writes: int = 0
    wait: float = 0
    wait_until: float | None = None
    managers: tuple[str, ...] = ()


class WriteBackoff:
    """For the children of one generation of one resource, so an edit of the spec never waits."""

    def __init__(self, revision: tuple[str, int]) -> None:
        self.revision = revision
        self._histories: dict[tuple[Kind, str], _History] = {}

    def check(self, kind: Kind, name: str, live: CachedObject | None) -> None:
        """Call before a write. Raises if that must wait."""
        now = time.monotonic()
        self._histories = {
            child: history
            for child, history in self._histories.items()
            if now - history.last_needed < FORGET_AFTER_SECONDS
        }
        history = self._histories.setdefault((kind, name), _History(now))
        history.last_needed = now
        history.managers = (live.other_managers if live else ()) or history.managers
        if history.writes < FREE_WRITES:
            return
        is_new = not history.wait
        if history.wait_until is None:
            history.wait = min(2 * history.wait or FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
            history.wait_until = now + history.wait
        if now < history.wait_until:
            # Kubernetes records who set a field, but not who removed one, deleted an object or
            # scaled to zero through the `scale` subresource.
            who = ", ".join(history.managers) or "Another controller, named only in the audit log,"
            what = "changing" if live or history.managers else "deleting"
            raise ConflictError(
                f"{who} keeps {what} {kind.name} {name}, so the operator now waits longer before "
                "each correction. Exclude this object from that controller.",
                is_new=is_new,
            )

    def count(self, kind: Kind, name: str) -> None:
        """Call after a write."""
        history = self._histories[kind, name]
        history.writes += 1
        history.wait_until = None
