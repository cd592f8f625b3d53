"""`lgpersist report`: what is stored, and what a policy does with it. It only reads."""

from collections import Counter
from functools import partial
from typing import Any

import asyncpg
from pydantic import BaseModel, TypeAdapter

from langgraph_persistence.retention.connection.session import Database, Session
from langgraph_persistence.retention.install import layout, objects, policies
from langgraph_persistence.retention.install.objects import Installed
from langgraph_persistence.retention.pace import Progress, counting_rows, silent
from langgraph_persistence.retention.report.thread_rows import thread_rows
from langgraph_persistence.spec.inventory import (
    Bucket,
    Holdings,
    Inventory,
    LargeThread,
    ThreadHoldings,
)
from langgraph_persistence.spec.policy import History, Policy, Rules
from langgraph_persistence.spec.reports import (
    DelayedThreads,
    Problem,
    ThreadCounts,
    unseen_rule_keys,
)

_HOUR, _DAY = 60, 1440
_HORIZONS = [0, _HOUR, _DAY, 7 * _DAY, 30 * _DAY, 90 * _DAY, 365 * _DAY]


class _Group(BaseModel):
    """Threads or items with the same fate: one row of the query `report.summary`."""

    exempt: str | None
    rule: str | None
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
    history: History | None = None


async def inventory(
    database: Database,
    policy: Policy | None = None,
    *,
    older_than: float | None = None,
    history: History | None = None,
    progress: Progress = silent,
) -> Inventory:
    """The figures under `policy`, or else under the installed one. `history` is a what-if."""
    async with database.session() as session:
        tables = await session.transact(partial(layout.inspect, session))
        installed = await session.transact(partial(objects.read, session))
        followed = policy or (installed.policy if installed else None)
        question = _Question(
            rules=followed.rules if followed else Rules(),
            proposed=policy is not None,
            older_than=older_than,
            history=history,
        )
        found = Inventory(schema_name=session.schema, policy=followed, threads=None, store=None)
        # Unknown checkpoint tables are refused, so that an audit never passes by not seeing them.
        tables.threads.require("SELECT")
        if tables.threads.tables:
            count_threads = partial(_threads, session, question, installed, progress)
            found.threads, found.warnings = await session.transact(count_threads, "report.begin")
        if tables.store.problem:
            found.warnings.append(tables.store.problem)
        elif tables.store.tables:
            tables.store.require("SELECT")
            count_items = partial(_store, session, question, installed, progress)
            found.store = await session.transact(count_items, "report.begin")
        return found


class _Sampled(BaseModel):
    """A thread that stands for a share of all bytes."""

    thread_id: str
    bytes: float
    share: float
    may_be_trimmed: bool


async def count_due_threads(
    session: Session, rules: Rules, counts: ThreadCounts, progress: Progress
) -> tuple[int, float]:
    """For a dry run, in its transaction: how many are due, and for how long the oldest has been."""
    await session.run("report.begin")
    question = _Question(rules=rules, proposed=False, older_than=None)
    installed = await objects.read(session)
    summary, delayed = await _read_threads(session, question, installed, False, progress)
    groups = _groups(summary)
    counts.existing_threads = sum(g.count for g in groups if g.exempt == "BeganBeforePolicy")
    counts.warnings += unseen_rule_keys(summary["unseen_keys"])
    for name, value in delayed:
        setattr(counts, name, value)
    due = [group for group in groups if group.bucket == 0]
    return sum(g.count for g in due), max((g.overdue_seconds for g in due), default=0)


async def _threads(
    session: Session, question: _Question, installed: Installed | None, progress: Progress
) -> tuple[ThreadHoldings, list[Problem]]:
    summary, delayed = await _read_threads(session, question, installed, True, progress)
    groups, settings = _groups(summary), question.rules.retention.threads
    stored_bytes = await session.value("report.stored_bytes", layout.THREAD_TABLES)
    sample = TypeAdapter(list[_Sampled]).validate_json(summary["sample"])
    suggest_lz4 = await session.value("report.suggest_lz4")
    await session.run("report.by_primary_key")
    trim_bytes = None
    if history := question.history or settings.history:
        trimmed = [thread for thread in sample if thread.may_be_trimmed]
        minutes = max(history.keep_minutes - _HOUR, 0)
        trim_bytes = round(
            stored_bytes * await _freed(session, trimmed, history.keep_last, minutes)
        )
    holdings = ThreadHoldings(
        **_holdings(groups, stored_bytes, question),
        **dict(delayed),
        due_to_prune=sum(g.count for g in groups if g.bucket == 0 and g.keeps_latest),
        without_checkpoint=sum(g.count for g in groups if g.without_checkpoint),
        largest=TypeAdapter(list[LargeThread]).validate_json(summary["largest"]),
        by_rule={r.name: sum(g.count for g in groups if g.rule == r.name) for r in settings.rules},
        history_bytes=round(stored_bytes * await _freed(session, sample, 1, 0)),
        history=history,
        trim_bytes=trim_bytes,
        suggest_lz4=suggest_lz4,
    )
    return holdings, unseen_rule_keys(summary["unseen_keys"])


async def _freed(session: Session, sample: list[_Sampled], keep_last: int, minutes: float) -> float:
    """The share of all bytes that trimming frees, as the sweep's own SQL finds it in the sample."""
    query = session.sql.standalone("report.kept_bytes")
    ids = [thread.thread_id for thread in sample]
    try:
        async with session.savepoint():
            kept = dict(map(tuple, await session.connection.fetch(query, ids, keep_last, minutes)))
    except asyncpg.DataError:
        # A thread that can't be read is kept whole.
        if (half := len(sample) // 2) == 0:
            return 0
        halves = sample[:half], sample[half:]
        return sum([await _freed(session, part, keep_last, minutes) for part in halves])
    return float(sum(t.share * (1 - kept.get(t.thread_id, t.bytes) / t.bytes) for t in sample))


async def _read_threads(
    session: Session,
    question: _Question,
    installed: Installed | None,
    with_sizes: bool,
    progress: Progress,
) -> tuple[asyncpg.Record, DelayedThreads]:
    rows, arguments, reach = await thread_rows(
        session, question.rules, installed, with_sizes=with_sizes
    )
    async with counting_rows(session, "Reading threads", layout.THREAD_TABLES, progress):
        summary = await _summarize(session, question, rows, arguments, with_sample=with_sizes)
    groups = _groups(summary)
    delayed = DelayedThreads(
        longer_ttl_threads=sum(g.count for g in groups if g.delayed_by == "earlier TTL"),
        grace_threads=sum(g.count for g in groups if g.delayed_by == "grace period"),
    )
    if delayed.grace_threads:
        delayed.grace_ends_at = await session.value("report.grace_ends_at", reach.edited_at)
    return summary, delayed


async def _store(
    session: Session, question: _Question, installed: Installed | None, progress: Progress
) -> Holdings:
    ttl = question.rules.store.ttl
    settings = policies.store_settings(question.rules)
    will_include = settings.include_existing and not (installed and installed.items_included)
    arguments = [
        settings.minutes if will_include else None,
        ttl is not None and ttl.sweep_interval_minutes is not None,
    ]
    async with counting_rows(session, "Reading the store", ["store"], progress):
        found = await _summarize(session, question, session.sql("report.items"), arguments)
    stored_bytes = await session.value("report.stored_bytes", layout.STORE_TABLES)
    return Holdings(**_holdings(_groups(found), stored_bytes, question))


async def _summarize(
    session: Session,
    question: _Question,
    rows: str,
    arguments: list[Any],
    with_sample: bool = False,
) -> asyncpg.Record:
    more = {
        "horizons": _HORIZONS,
        "older_than": question.older_than,
        "with_sample": with_sample,
        "rule_keys": question.rules.retention.threads.rule_keys,
        "proposed": question.proposed,
    }
    slots = {name: f"${number}" for number, name in enumerate(more, len(arguments) + 1)}
    query = session.sql.standalone("report.summary", rows=rows, **slots)
    [summary] = await session.connection.fetch(query, *arguments, *more.values())
    return summary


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
