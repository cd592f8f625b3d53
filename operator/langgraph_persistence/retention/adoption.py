"""Puts the checkpoint tables under the ledger's watch, and brings the ledger in line with a policy.

Each pass over the threads keeps its place in the policy row, so any later run can finish it.
"""

import asyncio
from functools import partial

from langgraph_persistence.retention.database import PATIENCE_SECONDS, Session
from langgraph_persistence.retention.layout import THREAD_TABLES
from langgraph_persistence.retention.pace import Budget, Pace, Progress
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import ApplyReport, Problem, Reason, SweepReport

PRIVILEGES = ("SELECT", "UPDATE", "DELETE", "TRIGGER")


async def watched_tables(session: Session) -> set[str]:
    return {row[0] for row in await session.rows("parts/watched")}


async def watch(session: Session) -> None:
    """Adds the triggers that are missing, one table at a time so as to hold only one lock."""
    watched = await watched_tables(session)
    for table in THREAD_TABLES:
        if table not in watched:
            function = "on_checkpoint" if table == "checkpoints" else "on_part"
            create = partial(
                session.run,
                "install/watch_threads",
                table=f"{session.sql.names['schema']}.{table}",
                function=session.sql.names[function],
            )
            await session.transact(create)


async def catch_up(
    session: Session, budget: Budget, progress: Progress, report: ApplyReport | SweepReport
) -> None:
    """Watches the tables, goes on with the passes that are due, and reports what is exempt."""
    await watch(session)
    row = await session.row("policy")
    if row["date_from"] is not None:
        await _date_threads(session, budget, progress)
    if row["rearm_from"] is not None and not budget.spent:
        await _outwait_writers(session)
        await _rearm_threads(session, row["serial"], budget, progress)
        row = await session.row("policy")
    report.existing_threads = row["existing_threads"]
    if row["undated_threads"] and row["include_existing"]:
        message = (
            f"{row['undated_threads']} threads have no readable checkpoint time and are kept, such "
            f"as {row['undated_example']!r}; use `lgpersist thread ttl` or `thread delete` on them"
        )
        report.warnings.append(Problem(reason=Reason.THREADS_KEPT, message=message))


async def _date_threads(session: Session, budget: Budget, progress: Progress) -> None:
    async def date_page(size: int) -> int | None:
        start = (await session.row("policy"))["date_from"]
        if start is None:
            return None
        ids, locked = await session.row("threads/page", start, size)
        if await session.value("threads/date", ids, locked) < len(ids):
            return 0
        more = len(ids) == size
        await session.run("threads/dated_up_to", ids[-1] if more else None)
        return len(ids) - more

    pace, done = Pace(), 0
    while not budget.spent:
        with pace.batch(session.round_trip) as size:
            page = partial(date_page, size)
            dated = await session.transact(page, "parts/lock_policy", "parts/batch", "threads/lock")
        if dated is None:
            return
        done += dated
        progress("Reading threads", done)


async def _outwait_writers(session: Session) -> None:
    """Lets writes that read the previous policy commit, so that the next pass sees their rows."""
    patience = Budget(PATIENCE_SECONDS)
    earlier = {row[0] for row in await session.rows("threads/writers")}
    while earlier:
        if patience.spent:
            raise ProblemError(
                Reason.DATABASE_BUSY,
                "a transaction that saved a checkpoint stays open (see pg_stat_activity); "
                "try again when it has ended",
            )
        await asyncio.sleep(0.02)
        earlier &= {row[0] for row in await session.rows("threads/writers")}


async def _rearm_threads(session: Session, serial: int, budget: Budget, progress: Progress) -> None:
    async def rearm_page(size: int) -> int | None:
        row = await session.row("policy")
        # A newer policy has its own writers to outwait.
        if row["rearm_from"] is None or row["serial"] != serial or row["date_from"] is not None:
            return None
        count, finished = await session.row("threads/rearm", row["rearm_from"], size)
        if finished:
            await session.run("threads/count_exempt")
        return int(count - (not finished))

    pace, done = Pace(size=500, most=20_000), 0
    while not budget.spent:
        with pace.batch(session.round_trip) as size:
            rearmed = await session.transact(
                partial(rearm_page, size), "parts/lock_policy", "parts/batch"
            )
        if rearmed is None:
            return
        done += rearmed
        progress("Working out deadlines", done)
