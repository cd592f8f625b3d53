"""The scan: checks the ledger against LangGraph's tables, a page of thread ids at a time.

It finds the threads that no trigger saw, and brings deadlines forward under a new policy. Its
cursor is in the policy row, so any later run can go on with it.
"""

import asyncio
from contextlib import nullcontext
from functools import partial
from itertools import chain

import asyncpg

from langgraph_persistence.retention.connection.session import PATIENCE_SECONDS, Session
from langgraph_persistence.retention.install import objects
from langgraph_persistence.retention.install.layout import Found
from langgraph_persistence.retention.pace import Budget, Pace, Progress
from langgraph_persistence.retention.report.thread_rows import ids_hold_the_time
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Problem, Reason, ThreadCounts, unseen_rule_keys

PRIVILEGES = ("SELECT", "UPDATE", "DELETE", "TRIGGER")

_BATCH = "session.batch"
_CHECKPOINTS_FOR_TWO = 30_000
"""From this many on, a second connection saves more than it takes to open."""


async def scan_all(
    session: Session, tables: Found, progress: Progress, report: ThreadCounts
) -> None:
    """For `apply`: every thread, also those whose writers have read the previous policy."""
    await objects.create_triggers(session, tables)
    await wait_for_writers(session)
    busy = await _scan(session, Budget(), progress, report, from_start=True)
    patience = Budget(PATIENCE_SECONDS)
    while busy:
        await _pause(patience)
        busy, _ = await session.transact(partial(session.call, "update_ledger", busy))


async def scan_slice(
    session: Session, tables: Found, budget: Budget, progress: Progress, report: ThreadCounts
) -> None:
    """For a sweep: its share of the threads, or all of them if writes may have been missed."""
    await objects.create_triggers(session, tables)
    await _scan(session, budget, progress, report, from_start=False)


async def _scan(
    session: Session, budget: Budget, progress: Progress, report: ThreadCounts, *, from_start: bool
) -> list[str]:
    """Returns the threads that were being written, and so are still to be corrected."""

    async def begin() -> asyncpg.Record:
        await session.run("threads.begin_full_scan", from_start)
        return await session.row("threads.scan_share")

    async def look_at_tables() -> tuple[bool, float]:
        by_id = policy["preexisting"] and await ids_hold_the_time(session)
        return by_id, await session.value("session.estimated_rows", ["checkpoints"])

    policy = await session.transact(begin)
    full, at_start = policy["unwatched"], policy["scan_cursor"] == ""
    by_id, total = await session.transact(look_at_tables) if full else (False, 0)
    # Threads that are new to the ledger don't count against the share.
    left, checked, checkpoints = policy["share"], 0, 0
    busy: list[str] = []
    pace = Pace(size=max(200, min(int(total) // 200, 1000)), most=10_000, seconds=0.12)
    async with session.second() if total > _CHECKPOINTS_FOR_TWO else nullcontext() as second:
        sessions = [session, second] if second else [session]
        while not budget.spent and (full or left > 0):
            with pace.batch(session.round_trip) as size:
                read = partial(session.row, "threads.next_page", size, len(sessions))
                page = await session.transact(read)
                is_last = page["size"] < size
                results = await _check(sessions, page["parts"], by_id)
                moved = await session.transact(partial(_move_on, session, page, is_last), _BATCH)
            busy += chain.from_iterable(result["busy"] for result in results)
            if full and not page["unwatched"]:
                break
            if not moved:
                continue
            left -= page["size"] - sum(result["added"] for result in results)
            # The last thread of a page is the first of the next.
            checked += page["size"] - (not is_last)
            checkpoints += page["checkpoints"] or 0
            if full:
                progress("Reading threads", checked, checkpoints / max(total, 1))
            if is_last and (full or at_start):
                break
            at_start = at_start or is_last
    if full or policy["share"]:
        policy = await session.transact(partial(session.row, "install.read_policy"))
    _copy_counts(policy, report)
    return busy


async def _check(sessions: list[Session], parts: list[str], by_id: bool) -> list[asyncpg.Record]:
    """Each connection takes a part. None waits for another while it is in a transaction."""
    checks = (
        each.transact(
            partial(each.row, "threads.check_part", part, by_id), _BATCH, "threads.lock_tables"
        )
        for each, part in zip(sessions, parts, strict=True)
    )
    tasks = [asyncio.create_task(check) for check in checks]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


async def _move_on(session: Session, page: asyncpg.Record, is_last: bool) -> bool:
    cursor = "" if is_last else page["last"]
    moved = bool(await session.rows("threads.move_cursor", page["version"], cursor))
    if moved and is_last:
        await session.run("threads.finish_scan")
    return moved


def _copy_counts(row: asyncpg.Record, report: ThreadCounts) -> None:
    report.existing_threads = row["existing_threads"]
    report.longer_ttl_threads = row["longer_ttl_threads"]
    if row["grace_threads"] and row["grace_ends_at"] and row["grace_ends_at"] > row["now"]:
        report.grace_threads, report.grace_ends_at = row["grace_threads"], row["grace_ends_at"]
    report.warnings += unseen_rule_keys(row["unseen_keys"])
    if row["undated_threads"] and row["threads_included_since"]:
        message = (
            f"{row['undated_threads']} threads have no readable checkpoint time and are kept, such "
            f"as {row['undated_example']!r}; use `lgpersist thread ttl` or `thread delete` on them"
        )
        report.warnings.append(Problem(reason=Reason.THREADS_KEPT, message=message))


async def wait_for_writers(session: Session) -> None:
    """Returns once the transactions that are saving checkpoints now have ended."""

    async def writers() -> set[str]:
        return {row[0] for row in await session.rows("threads.writers")}

    patience, earlier = Budget(PATIENCE_SECONDS), await session.transact(writers)
    while earlier:
        await _pause(patience)
        earlier &= await session.transact(writers)


async def _pause(patience: Budget) -> None:
    if patience.spent:
        raise ProblemError(
            Reason.DATABASE_BUSY,
            "a transaction that saved a checkpoint stays open (see pg_stat_activity); "
            "try again when it has ended",
        )
    await asyncio.sleep(0.02)
