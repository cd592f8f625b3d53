"""The thread sweep: claims ledger rows that are due, and deletes, prunes or trims their threads."""

import json
import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Literal

import asyncpg

from langgraph_persistence.retention.batches import ObstacleError, Sweeper
from langgraph_persistence.retention.connection import errors
from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install.layout import THREAD_TABLES
from langgraph_persistence.retention.pace import Pace
from langgraph_persistence.retention.report import inventory
from langgraph_persistence.retention.threads import application_tables, scan
from langgraph_persistence.spec.reports import Reason, Stop

_Pass = Literal["remove", "other", "trim"]

_FIRST_GROUP = 8


@dataclass
class ThreadSweeper(Sweeper):
    tables = THREAD_TABLES
    kept_reason = Reason.THREADS_KEPT

    _pass: _Pass = field(default="remove", init=False)
    """What it claims now: threads that are due, ledger rows to check, or histories to shorten."""
    _check_all: bool = field(default=False, init=False)
    """Set once a deletion was undone for rows that no trigger saw, as there may be many more."""
    _group_size: int | None = field(default=None, init=False)
    """Set while some threads can't be removed. A batch then tries a few at a time."""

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
        self.expected = await self._waiting()
        await self._run_pass("remove", self.expected)
        if self.expected and (stopped := self.report.stopped) in (Stop.DONE, Stop.SWEEP_LIMIT):
            self.limit, self.report.stopped = math.inf, Stop.DONE
            left = await self._waiting() if self.report.handled else self.expected
            await self._run_pass("other", left)
            if self.rules.retention.threads.history:
                await self._run_pass("trim", left)
            if self.report.stopped == Stop.DONE:
                self.report.stopped = stopped

    async def _waiting(self) -> int:
        count = partial(self.session.value, "threads.waiting", self.report.started_at)
        return int(await self.session.transact(count))

    async def _run_pass(self, name: _Pass, waiting: int) -> None:
        self._pass = name
        if self.may_go_on() and waiting:
            await self.work_through(waiting)

    def new_pace(self) -> Pace:
        if self._pass == "trim":
            # These threads are in use, and each can be long. A write waits for its batch.
            return Pace(size=4, least=1, most=500, seconds=0.08, growth=2)
        # Longer batches outgrow wal_buffers, and then each connection writes the log page by page.
        return Pace(size=250, most=2000, seconds=0.04)

    def first_position(self) -> datetime:
        return datetime.min.replace(tzinfo=UTC)

    async def batch(self, session: Session, start: datetime, size: int) -> datetime | None:
        first = "session.batch", "threads.lock_tables", "session.application_path"
        batch = await session.transact(partial(self._transaction, session, start, size), *first)
        if batch["size"] is None:
            self.report.stopped = Stop.POLICY_CHANGED
        done = json.loads(batch["done"])
        self.report.deleted += done["delete"]
        self.report.pruned += done["prune"]
        self.report.trimmed += done["trim"]
        return batch["reached"] if batch["size"] == size else None

    async def backlog(self) -> tuple[int, float]:
        if self.report.dry_run:
            # It may not correct the ledger, so it reads the tables as a report does.
            return await inventory.count_due_threads(
                self.session, self.rules, self.report, self.progress
            )
        threads, seconds = await self.session.row("threads.backlog", self.report.started_at)
        return threads, seconds

    async def _transaction(self, session: Session, start: datetime, size: int) -> asyncpg.Record:
        # A thread that is locked is found by smaller batches, and left only when it is alone.
        group_size = self._group_size or (1 if size == 1 else None)
        fatal_states = errors.OF_THE_SERVER + (errors.BUSY if size > 1 else ())
        also_delete = bool(self.rules.retention.threads.also_delete)
        claim = self.serial, self._pass, self._check_all, start, self.report.started_at, size
        try:
            batch = await session.call("sweep_batch", *claim, also_delete, fatal_states, group_size)
        except asyncpg.PostgresError as error:
            self._check_all |= isinstance(error, asyncpg.SerializationError)
            if errors.is_busy(error) and size > 1:
                raise ObstacleError from None
            if group_size or not errors.concerns_one_row(error):
                raise
            self._group_size = _FIRST_GROUP
            raise ObstacleError from None
        failures = json.loads(batch["failures"])
        if group_size == self._group_size:
            self._group_size = batch["group_size"]
        for thread_id, state, *cause in failures:
            self._check_all |= state == asyncpg.SerializationError.sqlstate
            await self.note_failure(session, repr(thread_id), state, *cause)
        return batch
