"""The thread sweep: claims ledger rows that are due, and deletes or prunes their threads."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from langgraph_persistence.retention import adoption, layout
from langgraph_persistence.retention.batches import Sweeper
from langgraph_persistence.retention.database import Session
from langgraph_persistence.retention.pace import Pace
from langgraph_persistence.spec.reports import Reason, Stop


@dataclass
class _Batch:
    """What one transaction did. It counts only once that commits."""

    reached: datetime | None = None
    deleted: int = 0
    pruned: int = 0
    kept: dict[str, Exception] = field(default_factory=dict)


class ThreadSweeper(Sweeper):
    # Longer batches outgrow wal_buffers, and then each connection writes the log page by page.
    pace = Pace(size=250, most=2000, seconds=0.02)
    tables = layout.THREAD_TABLES
    kept_reason = Reason.THREADS_KEPT

    async def prepare(self) -> Stop | None:
        if (ttl := self.rules.checkpointer.ttl) is None:
            return Stop.NOT_CONFIGURED
        found = (await layout.inspect(self.session)).threads
        found.require(*adoption.PRIVILEGES)
        if not found.tables:
            return Stop.NO_TABLES
        self.limit = ttl.sweep_limit or self.limit
        await adoption.catch_up(self.session, self.budget, self.progress, self.report)
        return None

    def first_position(self) -> datetime:
        return datetime.min.replace(tzinfo=UTC)

    async def batch(self, session: Session, start: datetime, size: int) -> datetime | None:
        work = partial(self._transaction, session, start, size)
        batch = await session.transact(work, "parts/batch", "threads/lock")
        self.report.deleted += batch.deleted
        self.report.pruned += batch.pruned
        for thread_id, error in batch.kept.items():
            self.keep(repr(thread_id), error)
        return batch.reached

    async def backlog(self) -> tuple[int, float]:
        threads, seconds = await self.session.row("threads/backlog", self.report.started_at)
        return threads, seconds

    async def _transaction(self, session: Session, start: datetime, size: int) -> _Batch:
        claimed = await session.call("claim", self.serial, start, self.report.started_at, size)
        if claimed["size"] is None:
            self.report.stopped = Stop.POLICY_CHANGED
            return _Batch()
        due = {action: claimed[action] or [] for action in ("delete", "prune", "tidy")}
        if claimed["size"] == size:
            self.call_for_help()
        batch = await self.attempt(session, size, partial(_carry_out, session, **due))
        if isinstance(batch, Exception):
            batch = _Batch(kept={thread_id: batch for ids in due.values() for thread_id in ids})
            await session.run("threads/put_off", list(batch.kept))
        batch.reached = claimed["reached"] if claimed["size"] == size else None
        return batch


async def _carry_out(
    session: Session, delete: list[str], prune: list[str], tidy: list[str]
) -> _Batch:
    batch = _Batch()
    if delete:
        batch.deleted = len(delete) - len((await session.call("delete", delete))["empty"])
    if prune:
        [batch.pruned] = await session.call("prune", prune)
    if tidy:
        await session.call("tidy", tidy)
    return batch
