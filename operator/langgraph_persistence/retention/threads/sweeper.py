"""The thread sweep: claims ledger rows that are due, and deletes, prunes or trims their threads."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Literal

import asyncpg

from langgraph_persistence.retention.batches import Sweeper
from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install.layout import THREAD_TABLES
from langgraph_persistence.retention.pace import Pace
from langgraph_persistence.retention.report import inventory
from langgraph_persistence.retention.threads import application_tables, scan
from langgraph_persistence.spec.reports import Reason, Stop

_ACTIONS = "delete", "prune", "trim", "clean_up"


@dataclass
class _Batch:
    """What one transaction did. It counts only once that commits."""

    reached: datetime | None = None
    deleted: int = 0
    pruned: int = 0
    trimmed: int = 0


@dataclass
class ThreadSweeper(Sweeper):
    tables = THREAD_TABLES
    kept_reason = Reason.THREADS_KEPT

    _pass: Literal["remove", "other", "trim"] = field(default="remove", init=False)
    """What it claims now: threads that are due, ledger rows to check, or histories to shorten."""
    _check_all: bool = field(default=False, init=False)
    """Set once a deletion was undone for rows that no trigger saw, as there may be many more."""

    async def prepare(self) -> Stop | None:
        if (ttl := self.rules.thread_ttl) is None:
            return Stop.NOT_CONFIGURED
        found = self.layout.threads
        found.require(*scan.PRIVILEGES)
        if not found.tables:
            return Stop.NO_TABLES
        self.report.warnings += await application_tables.check(
            self.session, self.rules, deleting=not self.report.dry_run
        )
        self.limit = ttl.sweep_limit or self.limit
        if not self.report.dry_run:
            await scan.scan_slice(self.session, found, self.budget, self.progress, self.report)
        return None

    async def run(self) -> None:
        await super().run()
        if (stopped := self.report.stopped) in (Stop.DONE, Stop.SWEEP_LIMIT):
            self._pass, self.limit, self.report.stopped = "other", math.inf, Stop.DONE
            await super().run()
            if self.rules.retention.threads.history:
                self._pass = "trim"
                await super().run()
            if self.report.stopped == Stop.DONE:
                self.report.stopped = stopped

    def new_pace(self) -> Pace:
        if self._pass == "trim":
            # These threads are in use, and each can be long. A write waits for its batch.
            return Pace(size=4, least=1, most=500, seconds=0.04)
        # Longer batches outgrow wal_buffers, and then each connection writes the log page by page.
        return Pace(size=250, most=2000, seconds=0.02)

    def first_position(self) -> datetime:
        return datetime.min.replace(tzinfo=UTC)

    async def batch(self, session: Session, start: datetime, size: int) -> datetime | None:
        work = partial(self._transaction, session, start, size)
        first = "session.batch", "threads.lock_tables", "session.application_path"
        batch = await session.transact(work, *first)
        self.report.deleted += batch.deleted
        self.report.pruned += batch.pruned
        self.report.trimmed += batch.trimmed
        return batch.reached

    async def backlog(self) -> tuple[int, float]:
        if self.report.dry_run:
            # It may not correct the ledger, so it reads the tables as a report does.
            return await inventory.count_due_threads(self.session, self.rules, self.report)
        threads, seconds = await self.session.row("threads.backlog", self.report.started_at)
        return threads, seconds

    async def _transaction(self, session: Session, start: datetime, size: int) -> _Batch:
        checked = self._check_all
        claim = self.serial, self._pass, checked, start, self.report.started_at, size
        claimed = await session.call("claim_threads", *claim)
        if claimed["size"] is None:
            self.report.stopped = Stop.POLICY_CHANGED
            return _Batch()
        if claimed["size"] == size:
            self.start_second_connection()
        batch = await self.attempt(session, size, partial(self._remove, session, claimed, checked))
        if isinstance(batch, Exception):
            ids = next(filter(None, (claimed[f"to_{verb}"] for verb in _ACTIONS)))
            await session.run("threads.postpone", ids)
            await self.note_failure(session, repr(ids[0]), batch)
            batch = _Batch()
        batch.reached = claimed["reached"] if claimed["size"] == size else None
        return batch

    async def _remove(self, session: Session, claimed: asyncpg.Record, checked: bool) -> _Batch:
        batch = _Batch()
        if ids := claimed["to_delete"]:
            try:
                deleted, ended = await session.call(
                    "delete_threads", ids, claimed["interrupted"], checked
                )
            except asyncpg.SerializationError:
                self._check_all = True
                raise
            if ended and self.rules.retention.threads.also_delete:
                await session.call("delete_application_rows", ended)
            batch.deleted = len(deleted or [])
        if ids := claimed["to_prune"]:
            [batch.pruned] = await session.call("trim_threads", ids, True)
        if ids := claimed["to_trim"]:
            [batch.trimmed] = await session.call("trim_threads", ids, False)
        if ids := claimed["to_clean_up"]:
            await session.call("delete_unreferenced_rows", ids)
        return batch
