"""`lgpersist sweep`: one sweep of the threads or of the store, under the installed policy."""

import time
from functools import partial

from langgraph_persistence.retention.batches import Sweeper
from langgraph_persistence.retention.connection.session import Database, Session
from langgraph_persistence.retention.install import layout, objects, policies
from langgraph_persistence.retention.install.layout import Layout
from langgraph_persistence.retention.install.objects import Installed
from langgraph_persistence.retention.pace import Budget, Progress, silent
from langgraph_persistence.retention.store.sweeper import StoreSweeper
from langgraph_persistence.retention.threads import commands
from langgraph_persistence.retention.threads.sweeper import ThreadSweeper
from langgraph_persistence.spec.policy import DEFAULT_TIME_BUDGET_SECONDS, Policy, Rules
from langgraph_persistence.spec.reports import Problem, Stop, SweepReport, Target


async def sweep(
    database: Database,
    target: Target,
    *,
    expect: Policy | None = None,
    dry_run: bool = False,
    time_budget: float = DEFAULT_TIME_BUDGET_SECONDS,
    progress: Progress = silent,
) -> SweepReport:
    """Removes what is due. With `expect`, only if that policy is the installed one."""
    async with database.session() as session:
        began, budget = time.monotonic(), Budget(time_budget)
        session, found, current, tables = await _find_policy(session)
        policy = found.policy if found else None
        rules = policy.rules if policy else Rules()
        dry_run = dry_run or rules.retention.dry_run
        writes = not (dry_run or rules.suspend)
        if policy is None and current and writes:
            await commands.forget_erased(session, tables.threads)
        policies.to_sweep_under(policy, expect, session.schema)
        assert found is not None
        if writes and not current:
            await session.transact(partial(objects.install, session, tables.threads))
            tables = await session.transact(partial(layout.inspect, session))
        if writes and rules.thread_ttl is None:
            await commands.forget_erased(session, tables.threads)
        report = SweepReport(
            target=target,
            started_at=found.now,
            seconds=0,
            stopped=Stop.SUSPENDED if rules.suspend else Stop.DONE,
            dry_run=dry_run,
        )
        if not rules.suspend:
            kind = ThreadSweeper if target == "threads" else StoreSweeper
            await _run(kind(session, tables, rules, found.serial, report, budget, progress))
        report.seconds = time.monotonic() - began
        return report


async def _find_policy(session: Session) -> tuple[Session, Installed | None, bool, Layout]:
    """In the session's schema or, if that has nothing and was not named, later on the path."""

    async def look(session: Session) -> tuple[Session, Installed | None, bool, Layout]:
        return session, *await objects.read_as_owner(session), await layout.inspect(session)

    _, found, _, tables = first = await session.transact(partial(look, session))
    if found or session.database.schema or {tables.threads.state, tables.store.state} != {"Absent"}:
        return first
    installed = await session.transact(partial(objects.installed_schemas, session))
    for schema in await session.search_path():
        if schema in installed:
            other = Session(session.database, session.connection, schema)
            return await other.transact(partial(look, other))
    return first


async def _run(sweeper: Sweeper) -> None:
    """Runs the sweeper, makes its work durable, and measures what is left."""
    session, report = sweeper.session, sweeper.report

    async def finish() -> None:
        report.stored_bytes = await session.value("report.stored_bytes", sweeper.tables)
        if report.handled:
            await session.run("session.flush")
        if report.dry_run or report.handled < sweeper.expected:
            report.backlog, report.oldest_overdue_seconds = await sweeper.backlog()

    if idle := await sweeper.prepare():
        report.stopped = idle
        return
    if not report.dry_run:
        async with sweeper.connections:
            await sweeper.run()
    await session.transact(finish)
    if report.stopped == Stop.SWEEP_LIMIT and not report.backlog:
        report.stopped = Stop.DONE
    if sweeper.first_failure:
        message = (
            f"{report.failed} could not be removed, and the next sweep tries again; "
            f"the first was {sweeper.first_failure}"
        )
        report.warnings.append(Problem(reason=sweeper.kept_reason, message=message))
