"""The store sweep: deletes expired items by LangGraph's index or, if many, page by page."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import pairwise, repeat
from typing import Any

import asyncpg

from langgraph_persistence.retention.batches import ObstacleError, Sweeper
from langgraph_persistence.retention.connection import errors
from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install.layout import STORE_TABLES
from langgraph_persistence.retention.pace import Pace
from langgraph_persistence.retention.store import expiry
from langgraph_persistence.spec.reports import Reason, Stop

_Row = tuple[int, int]
"""A `ctid`: a page of the table, and a place in it."""

_PAGES_IN_A_RANGE = 250


@dataclass(frozen=True)
class _Order:
    """An order to go through the table in, from the position `first` to `last`."""

    first: Any
    last: Any
    sql: dict[str, str]
    ranges: Iterator[tuple[Any, Any]]
    """Each connection takes one, and the next when it is through."""


def _by_expiry(cutoff: datetime) -> _Order:
    sql = {"position": "expires_at", "order_by": "ORDER BY expires_at"}
    return _Order(datetime.min, cutoff, sql, repeat((datetime.min, cutoff), 2))


def _by_page(pages: int) -> _Order:
    # A scan of a range of ctids is in their order already; ORDER BY would only sort them again.
    sql = {"position": "ctid", "order_by": ""}
    bounds = ((page, 0) for page in range(0, pages + _PAGES_IN_A_RANGE, _PAGES_IN_A_RANGE))
    return _Order((0, 0), (pages, 0), sql, pairwise(bounds))


@dataclass
class StoreSweeper(Sweeper):
    tables = STORE_TABLES
    kept_reason = Reason.ITEMS_KEPT

    _order: _Order = field(init=False)
    _kept: set[_Row] = field(default_factory=set, init=False)

    async def prepare(self) -> Stop | None:
        ttl = self.rules.store.ttl
        if ttl is None or ttl.sweep_interval_minutes is None:
            return Stop.NOT_CONFIGURED
        self.layout.store.require(*expiry.privileges(self.rules))
        if not self.layout.store.tables:
            return Stop.NO_TABLES
        if not self.report.dry_run:
            await expiry.catch_up(
                self.session, self.layout, self.serial, self.budget, self.progress
            )
        self.report.warnings += await expiry.missing_expiry_warnings(
            self.session, dry_run=self.report.dry_run
        )
        self._order = _by_expiry(self.report.started_at)
        return None

    async def run(self) -> None:
        # In order of expiry, a large backlog would visit each page, and its vectors', many times.
        count = partial(self.session.row, "store.expired", self.report.started_at)
        self.expected, pages = await self.session.transact(count)
        if self.expected > pages:
            self._order = _by_page(pages)
        await self.work_through(self.expected)

    def new_pace(self) -> Pace:
        # A write to an expired item waits for the batch that has it.
        return Pace(size=250, most=2000, seconds=0.03)

    def first_position(self) -> tuple[Any, Any] | None:
        return next(self._order.ranges, None)

    async def batch(self, session: Session, start: tuple[Any, Any], size: int) -> Any:
        work = partial(self._transaction, session, *start, size)
        deleted, reached = await session.transact(
            work, "session.batch", "store.lock_table", "session.application_path"
        )
        self.report.deleted += deleted
        if reached is None:
            return self.first_position()
        return reached, start[1]

    async def backlog(self) -> tuple[int, float]:
        span = self._order.first, self._order.last, self.report.started_at
        items, seconds = await self.session.row("store.backlog", *span, **self._order.sql)
        return items, seconds

    async def _transaction(
        self, session: Session, start: Any, end: Any, size: int
    ) -> tuple[int, Any]:
        """Returns how many it deleted, and where to go on from unless the range is done."""
        order = self._order
        span = start, end, self.report.started_at, size, list(self._kept)
        try:
            async with session.savepoint() if size == 1 else nullcontext():
                done = await session.row("store.delete", *span, self.serial, **order.sql)
        except asyncpg.PostgresError as error:
            if not errors.concerns_one_row(error):
                raise
            if size > 1:
                raise ObstacleError from None
            for row in await session.rows("store.next_expired", *span, **order.sql):
                self._kept.add(row["ctid"])
                cause = error.sqlstate, str(error), error.context or ""
                await self.note_failure(session, "an item", *cause)
            return 0, start
        if not done["in_force"]:
            self.report.stopped = Stop.POLICY_CHANGED
        return done["size"], done["reached"] if done["size"] == size else None
