"""What one reconcile has found. A step that is blocked does not stop the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from langgraph_persistence.controller.kube.errors import BlockedError, ConflictError
from langgraph_persistence.spec.reports import Reason, Target
from langgraph_persistence.spec.status import BackupStatus, Cause, SweeperStatus

ConditionValue = tuple[Literal["True", "False", "Unknown"], Cause]

_MAX_MESSAGE = 1000


def cause(reason: str, message: str) -> Cause:
    return Cause(reason=str(reason), message=" ".join(message.split())[:_MAX_MESSAGE])


def overdue(
    state: SweeperStatus | BackupStatus, reason: Reason, work: str, now: datetime
) -> Cause | None:
    since = max(filter(None, (state.last_success_time, state.scheduled_since)), default=now)
    if now - since <= timedelta(seconds=state.overdue_after_seconds or 0):
        return None
    return cause(
        reason,
        f"No {work} has succeeded since {since:%Y-%m-%d %H:%M} UTC. Check the Ready condition, "
        "and `kubectl get events` for why the CronJob's pods don't run.",
    )


@dataclass
class Findings:
    now: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    blockers: list[Cause] = field(default_factory=list)
    """Why the resource is not ready."""
    events: list[tuple[str, Cause]] = field(default_factory=list)
    """Events, with their type, that do not come from a condition."""
    sweepers: dict[Target, ConditionValue] = field(default_factory=dict)
    """What is happening to a sweeper now, which goes before the result of its last sweep."""
    waiting_backup: Cause | None = None
    """Why a backup's pod does not start."""
    resync_soon: bool = False
    """Whether we wait for something that no watch will report."""

    def block(self, reason: str, message: str) -> None:
        self.blockers.append(cause(reason, message))

    @contextmanager
    def step(self) -> Iterator[None]:
        try:
            yield
        except BlockedError as blocked:
            self.block(blocked.reason, str(blocked))
            if isinstance(blocked, ConflictError) and blocked.is_new:
                self.events.append(("Warning", self.blockers[-1]))
