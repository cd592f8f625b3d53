"""What a person asks for directly: one thread's TTL, and erasure."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Literal

import asyncpg

from langgraph_persistence.retention.connection.session import Database, Session
from langgraph_persistence.retention.install import layout, objects, policies
from langgraph_persistence.retention.install.layout import Found
from langgraph_persistence.retention.pace import Pace, Progress, silent
from langgraph_persistence.retention.threads import application_tables, scan
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.ttl import Strategy

_DELETING = "threads.lock_tables", "session.application_path"


async def set_thread_ttl(
    database: Database,
    thread_id: str,
    minutes: float | Literal["default"] | None,
    strategy: Strategy | None = None,
) -> tuple[datetime | None, bool]:
    """Gives a thread its own TTL, None for never, or the policy's again.

    Returns its deadline, and whether it exists.
    """

    async def override() -> tuple[datetime | None, bool]:
        await require_tables(session, "SELECT", "DELETE")
        found = await objects.read(session)
        policies.to_sweep_under(found.policy if found else None, None, session.schema)
        if minutes == "default":
            await session.run("threads.remove_override", thread_id)
            [deadline] = await session.call("expires_at", thread_id)
        else:
            [deadline] = await session.call("override", thread_id, minutes, strategy)
        return deadline, await session.value("threads.thread_exists", thread_id)

    async with database.session() as session:
        try:
            return await session.transact(override)
        except asyncpg.DataError as error:
            raise ProblemError(Reason.INVALID_INPUT, str(error)) from None


async def delete_threads(
    database: Database, thread_ids: Sequence[str], progress: Progress = silent
) -> list[str]:
    """Erases threads now, and returns the ids that had rows.

    It installs our triggers if they are missing: they stop a running graph from saving half a
    thread afterwards.
    """

    async def install() -> Found:
        await objects.install(session, await require_tables(session, *scan.PRIVILEGES))
        return await require_tables(session)

    async with database.session() as session:
        tables = await session.transact(install)
        installed = await session.transact(partial(objects.read, session))
        if installed and installed.policy:
            await application_tables.check(session, installed.policy.rules, deleting=True)
        await objects.create_triggers(session, tables)
        await forget_erased(session, tables)
        erased: list[str] = []
        pace, remaining, done = Pace(most=1000), iter(thread_ids), 0
        while batch := list(dict.fromkeys(islice(remaining, pace.size))):
            with pace.batch(session.round_trip):
                erased += await _erase(session, batch)
            done += len(batch)
            progress("Erasing threads", len(erased), done / len(thread_ids))
        return erased


async def _erase(session: Session, ids: list[str]) -> list[str]:
    async def add_rows() -> bool:
        """Returns whether a writer may have found no row to lock."""
        if not (unknown := await session.value("erase.not_in_ledger", ids)):
            return False
        _, added = await session.call("update_ledger", unknown)
        return added > 0 and not (await session.row("install.read_policy"))["sweeps_threads"]

    async def delete() -> set[str] | None:
        if await session.value("threads.lock_threads", ids) < len(ids):
            return None
        await session.call("update_ledger", ids)
        deleted, _ = await session.call("delete_threads", ids, None, True)
        await session.call("delete_application_rows", ids)
        return set(deleted or ())

    # The ledger rows are committed first, so that each later write waits for their locks. A sweep
    # may drop that of an id with no thread in between.
    while True:
        if await session.transact(add_rows):
            await scan.wait_for_writers(session)
        if (deleted := await session.transact(delete, "erase.durable", *_DELETING)) is not None:
            return [each for each in ids if each in deleted]


async def forget_erased(session: Session, tables: Found) -> None:
    """Drops the ids of erased threads after their week, where no thread sweep is there to do it."""

    async def forget() -> bool:
        if ids := await session.value("threads.ended_tombstones"):
            await session.call("update_ledger", ids)
            unused, reused = await session.row("threads.sort_ended_tombstones", ids)
            await session.call("delete_threads", unused or [], None, True)
            await session.call("delete_unreferenced_rows", reused or [])
            await session.run("threads.drop_tombstones", ids)
        return bool(ids)

    if tables.tables and not tables.missing_grants(*scan.PRIVILEGES):
        while await session.transact(forget, *_DELETING):
            pass


async def require_tables(session: Session, *privileges: str) -> Found:
    found = (await layout.inspect(session)).threads
    found.require(*privileges)
    if not found.tables:
        raise ProblemError(
            Reason.UNKNOWN_LAYOUT,
            f"schema {session.schema!r} has no checkpoint tables; check the schema, "
            "or run the saver's setup() first",
        )
    return found
