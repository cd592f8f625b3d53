"""The soak's own record of what happened to LangGraph's tables, and what they hold now."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

from psycopg import Connection

from soak.model.facts import Change, Row, Saved, Span

JOURNAL = """
SELECT transaction::text, actor, kind, subject, date_part('epoch', began),
       date_part('epoch', pg_xact_commit_timestamp(transaction::xid)) AS committed, key, detail
FROM soak.journal ORDER BY committed, position
"""
ROWS = """
SELECT thread_id, 'checkpoints', checkpoint_ns, checkpoint_id, '' FROM checkpoints
UNION ALL
SELECT thread_id, 'checkpoint_blobs', checkpoint_ns, '', channel || ' ' || version
FROM checkpoint_blobs
UNION ALL
SELECT thread_id, 'checkpoint_writes', checkpoint_ns, checkpoint_id, task_id || ' ' || idx
FROM checkpoint_writes
"""
CHECKPOINTS = """
SELECT thread_id, checkpoint_ns, checkpoint_id,
    soak.describe(parent_checkpoint_id, checkpoint, metadata)
FROM checkpoints
"""


def install(admin: Connection[Any]) -> None:
    admin.execute(Path(__file__).with_suffix(".sql").read_bytes())


def drain(admin: Connection[Any]) -> list[Change]:
    """The changes since the last call, in the order of their commits. Nobody may be writing."""
    changes: dict[tuple[str, str, str], Change] = {}
    for transaction, actor, kind, subject, began, committed, key, detail in admin.execute(JOURNAL):
        change = changes.setdefault(
            (transaction, kind, subject),
            Change(actor, kind, subject, Span(began, committed), transaction=transaction),
        )
        if key:
            change.rows.add(Row(*key))
            if detail:
                change.checkpoints[Row(*key)] = Saved(*detail)
        else:
            change.detail = detail or {}
    admin.execute("TRUNCATE soak.journal")
    return list(changes.values())


def thread_rows(admin: Connection[Any]) -> defaultdict[str, set[Row]]:
    rows = defaultdict(set)
    for thread_id, *key in admin.execute(ROWS):
        rows[thread_id].add(Row(*key))
    return rows


def checkpoints(admin: Connection[Any]) -> defaultdict[str, dict[Row, Saved]]:
    found: defaultdict[str, dict[Row, Saved]] = defaultdict(dict)
    for thread_id, namespace, checkpoint, detail in admin.execute(CHECKPOINTS):
        found[thread_id][Row("checkpoints", namespace, checkpoint, "")] = Saved(*detail)
    return found


def item_expiries(admin: Connection[Any]) -> dict[str, float]:
    found = admin.execute("SELECT prefix || '/' || key, date_part('epoch', expires_at) FROM store")
    return {name: expiry or math.inf for name, expiry in found}


def all_text(admin: Connection[Any], schema: str) -> str:
    """Every row of every table in the schema. Binary values are in hex."""
    tables = admin.execute(
        "SELECT oid::regclass::text FROM pg_class"
        " WHERE relkind = 'r' AND relnamespace = to_regnamespace(%s)",
        (schema,),
    ).fetchall()
    query = " UNION ALL ".join(f"SELECT t::text FROM {table} t" for (table,) in tables)
    return "\n".join(row for (row,) in admin.execute(query))


def await_work(admin: Connection[Any], actors: str, seconds: float) -> bool:
    """Return as soon as a session named like `actors` is changing something, if one does."""
    [(found,)] = admin.execute("SELECT soak.await_work(%s, %s)", (actors, seconds))
    return bool(found)
