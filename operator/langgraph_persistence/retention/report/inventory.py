"""`lgpersist report`: what is stored, and what a policy does with it. It only reads."""

from collections import Counter
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

import asyncpg
from pydantic import BaseModel, TypeAdapter

from langgraph_persistence.retention.connection.session import Database, Session
from langgraph_persistence.retention.install import layout, objects, policies
from langgraph_persistence.retention.install.objects import Installed
from langgraph_persistence.retention.pace import Progress, silent
from langgraph_persistence.spec.inventory import (
    Bucket,
    Holdings,
    Inventory,
    LargeThread,
    ThreadHoldings,
)
from langgraph_persistence.spec.policy import Policy, Rules
from langgraph_persistence.spec.reports import DelayedThreads, ThreadCounts

_HOUR, _DAY = 60, 1440
_HORIZONS = [0, _HOUR, _DAY, 7 * _DAY, 30 * _DAY, 90 * _DAY, 365 * _DAY]


class _Group(BaseModel):
    """Threads or items with the same fate: one row of the query `report.summary`."""

    exempt: str | None
    keeps_latest: bool
    delayed_by: str | None
    without_checkpoint: bool | None
    bucket: int | None
    older: bool | None
    count: int
    bytes: float
    freed: float
    overdue_seconds: float


class _Question(BaseModel):
    rules: Rules
    proposed: bool
    """Whether the rules come from a file rather than from the database."""
    older_than: float | None


async def inventory(
    database: Database,
    policy: Policy | None = None,
    *,
    older_than: float | None = None,
    progress: Progress = silent,
) -> Inventory:
    """The figures under `policy`, or else under the installed one."""
    async with database.session() as session:
        tables = await session.transact(partial(layout.inspect, session))
        installed = await session.transact(partial(objects.read, session))
        followed = policy or (installed.policy if installed else None)
        question = _Question(
            rules=followed.rules if followed else Rules(),
            proposed=policy is not None,
            older_than=older_than,
        )
        found = Inventory(schema_name=session.schema, policy=followed, threads=None, store=None)
        # Unknown checkpoint tables are refused, so that an audit never passes by not seeing them.
        tables.threads.require("SELECT")
        if tables.threads.tables:
            progress("Reading threads", 0)
            count_threads = partial(_threads, session, question, installed)
            found.threads = await session.transact(count_threads, "report.begin")
        if tables.store.problem:
            found.warnings.append(tables.store.problem)
        elif tables.store.tables:
            tables.store.require("SELECT")
            progress("Reading the store", 0)
            count_items = partial(_store, session, question, installed)
            found.store = await session.transact(count_items, "report.begin")
        return found


class _Threads(NamedTuple):
    groups: list[_Group]
    largest: list[LargeThread]
    delayed: DelayedThreads


async def count_due_threads(
    session: Session, rules: Rules, counts: ThreadCounts
) -> tuple[int, float]:
    """For a dry run, in its transaction: how many are due, and for how long the oldest has been."""
    await session.run("report.begin")
    question = _Question(rules=rules, proposed=False, older_than=None)
    groups, _, delayed = await _read_threads(session, question, await objects.read(session), False)
    counts.existing_threads = sum(g.count for g in groups if g.exempt == "BeganBeforePolicy")
    for name, value in delayed:
        setattr(counts, name, value)
    due = [group for group in groups if group.bucket == 0]
    return sum(g.count for g in due), max((g.overdue_seconds for g in due), default=0)


async def _threads(
    session: Session, question: _Question, installed: Installed | None
) -> ThreadHoldings:
    groups, largest, delayed = await _read_threads(session, question, installed, True)
    stored_bytes = await session.value("report.stored_bytes", layout.THREAD_TABLES)
    return ThreadHoldings(
        **_holdings(groups, stored_bytes, question),
        **dict(delayed),
        due_to_prune=sum(g.count for g in groups if g.bucket == 0 and g.keeps_latest),
        without_checkpoint=sum(g.count for g in groups if g.without_checkpoint),
        largest=largest,
    )


async def _read_threads(
    session: Session, question: _Question, installed: Installed | None, with_sizes: bool
) -> _Threads:
    """Corrects the ledger and decides deadlines with the sweep's own SQL, but stores nothing."""
    sql, rules = session.sql, question.rules
    old, ledger = None, sql("report.no_ledger")
    if installed is None:
        included = rules.retention.threads.include_existing
        reach = policies.Reach(datetime.max.replace(tzinfo=UTC) if included else None, None, True)
    else:
        old = installed.policy
        reach = policies.next_reach(old, installed.reach, rules, installed.now)
        if not await session.value("install.has_had_ttl"):
            reach = reach._replace(preexisting=True)
        in_format_1 = f"{ledger} UNION ALL\n{sql('report.ledger_in_format_1')}"
        ledger = in_format_1 if installed.format == 1 else sql("report.ledger")
    history = sql("report.history" if installed else "report.no_history")
    rows = sql.standalone(
        "report.threads", ledger_rows=ledger, history_rows=history, history="history"
    )
    arguments = [
        *policies.thread_settings(rules),
        *reach,
        rules.checkpointer.ttl is not None,
        with_sizes,
        policies.changes_threads(old, rules),
    ]
    found = await _summarize(session, question, rows, arguments)
    groups = _groups(found)
    delayed = DelayedThreads(
        longer_ttl_threads=sum(g.count for g in groups if g.delayed_by == "earlier TTL"),
        grace_threads=sum(g.count for g in groups if g.delayed_by == "grace period"),
    )
    if delayed.grace_threads:
        delayed.grace_ends_at = await session.value("report.grace_ends_at", reach.edited_at)
    return _Threads(groups, TypeAdapter(list[LargeThread]).validate_json(found["largest"]), delayed)


async def _store(session: Session, question: _Question, installed: Installed | None) -> Holdings:
    ttl = question.rules.store.ttl
    settings = policies.store_settings(question.rules)
    will_include = settings.include_existing and not (installed and installed.items_included)
    arguments = [
        settings.minutes if will_include else None,
        ttl is not None and ttl.sweep_interval_minutes is not None,
    ]
    found = await _summarize(session, question, session.sql("report.items"), arguments)
    stored_bytes = await session.value("report.stored_bytes", layout.STORE_TABLES)
    return Holdings(**_holdings(_groups(found), stored_bytes, question))


async def _summarize(
    session: Session, question: _Question, rows: str, arguments: list[Any]
) -> asyncpg.Record:
    slots = {"horizons": f"${len(arguments) + 1}", "older_than": f"${len(arguments) + 2}"}
    return await session.row(
        "report.summary", *arguments, _HORIZONS, question.older_than, rows=rows, **slots
    )


def _groups(summary: asyncpg.Record) -> list[_Group]:
    return TypeAdapter(list[_Group]).validate_json(summary["groups"])


def _holdings(groups: list[_Group], stored_bytes: int, question: _Question) -> dict[str, Any]:
    exempt, buckets, older = Counter[str](), Counter[int](), Counter[str]()
    for group in groups:
        if group.exempt:
            exempt[group.exempt] += group.count
        if group.bucket is not None:
            buckets[group.bucket] += group.count
        if group.older and (reason := _why_it_survives(group, question)):
            older[reason] += group.count
    share_due = sum(g.freed for g in groups if g.bucket == 0) / (sum(g.bytes for g in groups) or 1)
    return {
        "stored": exempt.total() + buckets.total(),
        "covered": buckets.total(),
        "exempt": dict(exempt.most_common()),
        "due": buckets[0],
        "stored_bytes": stored_bytes,
        "due_bytes": round(stored_bytes * share_due),
        "expiring": [
            Bucket(within_minutes=horizon, count=buckets[index])
            for index, horizon in enumerate([*_HORIZONS, None])
        ],
        "older": None if question.older_than is None else dict(older.most_common()),
    }


def _why_it_survives(group: _Group, question: _Question) -> str | None:
    if group.exempt:
        return group.exempt
    if group.keeps_latest:
        return "KeepsLatest"
    if group.bucket != 0:
        return "NotYetDue"
    if question.rules.suspend:
        return "Suspended"
    if question.rules.retention.dry_run:
        return "DryRun"
    return None if question.proposed else "AwaitingSweep"
