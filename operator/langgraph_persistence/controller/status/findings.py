"""What one reconcile has found. A step that is blocked does not stop the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from langgraph_persistence.controller.kube.errors import BlockedError
from langgraph_persistence.spec.status import Cause

_MAX_MESSAGE = 1000


def cause(reason: str, message: str) -> Cause:
    return Cause(reason=str(reason), message=" ".join(message.split())[:_MAX_MESSAGE])


@dataclass
class Findings:
    now: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    blockers: list[Cause] = field(default_factory=list)
    """Why the resource is not ready."""
    events: list[tuple[str, Cause]] = field(default_factory=list)
    """Events, with their type, that do not come from a condition."""

    def block(self, reason: str, message: str) -> None:
        self.blockers.append(cause(reason, message))

    @contextmanager
    def step(self) -> Iterator[None]:
        try:
            yield
        except BlockedError as blocked:
            self.block(blocked.reason, str(blocked))
