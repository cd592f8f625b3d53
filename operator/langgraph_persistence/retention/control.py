"""What a person asks for directly: one thread's TTL, erasure, and removing us from a database."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from itertools import islice

import asyncpg

from langgraph_persistence.retention import adoption, layout, objects, policies
from langgraph_persistence.retention.database import Database, Session
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.ttl import Strategy


async def set_thread_ttl(
    database: Database, thread_id: str, minutes: float | None, strategy: Strategy | None = None
) -> datetime | None:
    """Gives a thread its own TTL, or None for never. Returns its deadline."""
    async with database.session() as session:
        await _require_tables(session, "DELETE")
        policies.to_sweep_under(await objects.read(session, to_write=False), None, session.schema)
        override = partial(session.call, "override", thread_id, minutes, strategy)
        try:
            deadline: datetime | None = (await session.transact(override))[0]
        except asyncpg.DataError as error:
            raise ProblemError(Reason.INVALID_INPUT, str(error)) from None
        return deadline


async def delete_threads(database: Database, thread_ids: Sequence[str]) -> list[str]:
    """Erases threads now, and returns the ids that had rows.

    It installs our triggers if they are missing: they stop a running graph from saving half a
    thread afterwards.
    """

    async def erase(ids: list[str]) -> list[str]:
        await session.run("threads/lock_ids", ids)
        if await session.value("threads/being_written", ids):
            raise asyncpg.LockNotAvailableError("a thread is being written")
        empty = set((await session.call("delete", ids))["empty"])
        return [thread_id for thread_id in ids if thread_id not in empty]

    async with database.session() as session:
        await _require_tables(session, *adoption.PRIVILEGES)
        await session.transact(partial(objects.install, session))
        await adoption.watch(session)
        erased: list[str] = []
        remaining = iter(dict.fromkeys(thread_ids))
        while batch := list(islice(remaining, 100)):
            erased += await session.transact(partial(erase, batch), "threads/lock")
        return erased


async def uninstall(database: Database) -> list[str]:
    """Removes our triggers and objects for one schema or, if none is named, for all."""
    async with database.session() as session:
        connection = session.connection
        tables = await session.rows("install/policy_tables")
        schemas = [
            await connection.fetchval(f"SELECT schema_name FROM {table[0]}") for table in tables
        ]
        leaving = [
            Session(database, connection, schema)
            for schema in sorted(schemas)
            if database.schema in (None, schema)
        ]
        for each in leaving:
            await objects.read(each)
        for each in leaving:
            await _release(each)
        await session.transact(partial(session.run, "install/drop_shared"), "install/lock")
        return [each.schema for each in leaving]


async def _release(session: Session) -> None:
    # The policy goes first, so that sweeps stop and none puts the triggers back.
    await session.transact(partial(session.run, "install/drop_policy"), "parts/lock_policy")
    for function in "on_checkpoint", "on_part", "on_item":
        drop = partial(session.run, "install/drop_triggers", function=session.sql.names[function])
        await session.transact(drop)
    await session.transact(partial(session.run, "install/drop"), "install/lock")


async def _require_tables(session: Session, *privileges: str) -> None:
    found = (await layout.inspect(session)).threads
    found.require(*privileges)
    if not found.tables:
        raise ProblemError(
            Reason.UNKNOWN_LAYOUT,
            f"schema {session.schema!r} has no checkpoint tables; check the schema, "
            "or run the saver's setup() first",
        )
