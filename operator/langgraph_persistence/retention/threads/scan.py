"""The scan: checks the ledger against LangGraph's tables, a page of thread ids at a time.

It finds the threads that no trigger saw, and brings deadlines forward under a new policy. Its
cursor is in the policy row, so any later run can go on with it.
"""

import asyncio
from functools import partial

import asyncpg

from langgraph_persistence.retention.connection.session import PATIENCE_SECONDS, Session
from langgraph_persistence.retention.install import objects
from langgraph_persistence.retention.install.layout import Found
from langgraph_persistence.retention.pace import Budget, Pace, Progress
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Problem, Reason, ThreadCounts, unseen_rule_keys

PRIVILEGES = ("SELECT", "UPDATE", "DELETE", "TRIGGER")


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

    async def check_page(size: int) -> asyncpg.Record:
        page = await session.row("threads.scan_page", size)
        if page["finished"]:
            await session.run("threads.finish_scan")
        return page

    policy = await session.transact(begin)
    full, at_start = policy["unwatched"], policy["scan_cursor"] == ""
    # Threads that are new to the ledger don't count against the share.
    left, checked, busy = policy["share"], 0, []
    pace = Pace(size=200, most=5000)
    while not budget.spent and (full or left > 0):
        with pace.batch(session.round_trip) as size:
            work = partial(check_page, size)
            page = await session.transact(work, "session.batch", "threads.lock_tables")
        busy += page["busy"]
        left -= page["size"] - page["added"]
        # The last thread of a page is the first of the next.
        checked += page["size"] - (not page["finished"])
        if full:
            progress("Reading threads", checked)
        if (page["finished"] and (full or at_start)) or (full and not page["unwatched"]):
            break
        at_start = at_start or page["finished"]
    if full or policy["share"]:
        policy = await session.transact(partial(session.row, "install.read_policy"))
    _copy_counts(policy, report)
    return busy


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
