"""What the two sweeps share: working through what is due, on two connections if it is much."""

import asyncio
import math
from abc import ABC, abstractmethod
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, ClassVar

from langgraph_persistence.retention.connection import errors
from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install.layout import Layout
from langgraph_persistence.retention.pace import Budget, Pace, Progress
from langgraph_persistence.spec.policy import Rules
from langgraph_persistence.spec.reports import Reason, Stop, SweepReport


class ObstacleError(Exception):
    """Something in a batch is locked or cannot be removed, and smaller batches must find it.

    Searching on within the batch could wait for locks while it holds its own. That would stall the
    application, and could make it the victim of a deadlock.
    """


@dataclass
class Sweeper(ABC):
    """One sweep of what was due when `report` started, under the policy numbered `serial`."""

    session: Session
    layout: Layout
    rules: Rules
    serial: int
    report: SweepReport
    budget: Budget
    progress: Progress

    limit: float = field(default=math.inf, init=False)
    expected: int = field(default=0, init=False)
    """At most how many there were to handle, when it began."""
    first_failure: str | None = field(default=None, init=False)
    _reserved: int = field(default=0, init=False)
    _second: Session | None = field(default=None, init=False)
    connections: AsyncExitStack = field(default_factory=AsyncExitStack, init=False)
    """Closes the second connection."""

    tables: ClassVar[tuple[str, ...]]
    kept_reason: ClassVar[Reason]

    @abstractmethod
    async def prepare(self) -> Stop | None:
        """Picks up tables that are new. Returns a reason if there is nothing to sweep."""

    @abstractmethod
    def new_pace(self) -> Pace:
        """How a connection sizes its batches."""

    @abstractmethod
    def first_position(self) -> Any:
        """Where a connection begins."""

    @abstractmethod
    async def batch(self, session: Session, start: Any, size: int) -> Any:
        """Handles up to `size` from `start` on. Returns where to go on from, or None at the end."""

    @abstractmethod
    async def backlog(self) -> tuple[int, float]:
        """How many are still due, and for how many seconds the oldest has been."""

    @abstractmethod
    async def run(self) -> None:
        """Calls `work_through`, once or more."""

    async def work_through(self, waiting: int) -> None:
        """Batch after batch, on two connections if more are `waiting` than one batch takes."""
        helper = asyncio.create_task(self._help()) if waiting > self.new_pace().size else None
        try:
            await self._work(self.session)
            if helper:
                await helper
        finally:
            if helper:
                helper.cancel()

    def may_go_on(self) -> bool:
        if self.report.stopped == Stop.DONE:
            if self.report.handled >= self.limit:
                self.report.stopped = Stop.SWEEP_LIMIT
            elif self.budget.spent:
                self.report.stopped = Stop.TIME_BUDGET
        return self.report.stopped == Stop.DONE

    async def note_failure(
        self, session: Session, what: str, state: str, message: str, context: str
    ) -> None:
        """Notes why something stays. Being in use is no fault: it only adds to the backlog."""
        if state.startswith(errors.BUSY):
            return
        self.report.failed += 1
        if self.first_failure is None:
            triggers = await session.rows("session.failed_trigger", context, self.tables)
            by = "".join(f" (in {trigger[0]})" for trigger in triggers)
            self.first_failure = f"{what}{by}: {errors.summary(message)}"

    async def _help(self) -> None:
        if self._second is None:
            self._second = await self.connections.enter_async_context(self.session.second())
        if self._second:
            await self._work(self._second)

    async def _work(self, session: Session) -> None:
        report, pace, start = self.report, self.new_pace(), self.first_position()
        while self.may_go_on() and start is not None:
            # With no room, the other connection has the rest of the limit and will carry on.
            if (room := self.limit - report.handled - self._reserved) <= 0:
                return
            size = int(min(pace.size, room))
            self._reserved += size
            try:
                with pace.batch(session.round_trip):
                    start = await self.batch(session, start, size)
            except ObstacleError:
                pace.size = max(size // 2, 1)
            self._reserved -= size
            share = (report.handled + report.failed) / max(self.expected, 1)
            self.progress(f"Sweeping {report.target}", report.handled, share)
