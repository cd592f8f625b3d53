"""`lgpersist report`: what is stored, and what a policy does with it. It only reads."""

from collections import Counter
from functools import partial
from typing import Any

import asyncpg
from pydantic import BaseModel, TypeAdapter

from langgraph_persistence.retention import layout, objects, policies
from langgraph_persistence.retention.adoption import watched_tables
from langgraph_persistence.retention.database import Database, Session
from langgraph_persistence.retention.pace import Progress, silent
from langgraph_persistence.spec.inventory import (
    Bucket,
    Holdings,
    Inventory,
    LargeThread,
    ThreadHoldings,
)
from langgraph_persistence.spec.policy import Policy, Rules

_HOUR, _DAY = 60, 1440
_HORIZONS = [0, _HOUR, _DAY, 7 * _DAY, 30 * _DAY, 90 * _DAY, 365 * _DAY]


class _Group(BaseModel):
    """Threads or items with the same fate: one row of `report/summary.sql`."""

    exempt: str | None
    keeps_latest: bool
    bucket: int | None
    older: bool | None
    count: int
    bytes: float
    freed: float


class _Question(BaseModel):
    rules: Rules
    proposed: bool
    """Whether the rules come from a file rather than from the database."""
    older_than: float | None


async def report(
    database: Database,
    policy: Policy | None = None,
    *,
    older_than: float | None = None,
    progress: Progress = silent,
) -> Inventory:
    """The figures under `policy`, or else under the installed one."""
    async with database.session() as session:
        tables = await layout.inspect(session)
        row = await objects.read(session, to_write=False)
        followed = policy or policies.installed(row)
        question = _Question(
            rules=followed.rules if followed else Rules(),
            proposed=policy is not None,
            older_than=older_than,
        )
        inventory = Inventory(schema_name=session.schema, policy=followed, threads=None, store=None)
        # Unknown checkpoint tables are refused, so that an audit never passes by not seeing them.
        tables.threads.require("SELECT")
        if tables.threads.tables:
            progress("Reading threads", 0)
            count_threads = partial(_threads, session, question, row)
            inventory.threads = await session.transact(count_threads, "report/begin")
        if tables.store.problem:
            inventory.warnings.append(tables.store.problem)
        elif tables.store.tables:
            tables.store.require("SELECT")
            progress("Reading the store", 0)
            count_items = partial(_store, session, question, row)
            inventory.store = await session.transact(count_items, "report/begin")
        return inventory


async def _threads(
    session: Session, question: _Question, row: asyncpg.Record | None
) -> ThreadHoldings:
    watched = await watched_tables(session) >= set(layout.THREAD_TABLES)
    names = session.sql.names
    found = await session.row(
        "report/threads",
        _HORIZONS,
        question.older_than,
        *policies.thread_settings(question.rules),
        not row or row["unwatched"] or not watched,
        not row or row["preexisting"],
        question.rules.checkpointer.ttl is not None,
        ledger_rows=f"TABLE {names['ledger_view']}" if row else session.sql("report/no_ledger"),
        history_rows=f"TABLE {names['history']}" if row else session.sql("report/no_history"),
    )
    groups = TypeAdapter(list[_Group]).validate_json(found["groups"])
    stored_bytes = await session.value("stored_bytes", layout.THREAD_TABLES)
    return ThreadHoldings(
        **_holdings(groups, stored_bytes, question),
        due_to_prune=sum(g.count for g in groups if g.bucket == 0 and g.keeps_latest),
        without_checkpoint=found["without_checkpoint"],
        largest=TypeAdapter(list[LargeThread]).validate_json(found["largest"]),
    )


async def _store(session: Session, question: _Question, row: asyncpg.Record | None) -> Holdings:
    ttl = question.rules.store.ttl
    settings = policies.store_settings(question.rules)
    will_include = settings.include_existing and not (row and row["included_since"])
    found = await session.value(
        "report/store",
        _HORIZONS,
        question.older_than,
        settings.minutes if will_include else None,
        ttl is not None and ttl.sweep_interval_minutes is not None,
    )
    groups = TypeAdapter(list[_Group]).validate_json(found)
    stored_bytes = await session.value("stored_bytes", layout.STORE_TABLES)
    return Holdings(**_holdings(groups, stored_bytes, question))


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
