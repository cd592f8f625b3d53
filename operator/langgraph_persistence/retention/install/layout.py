"""Recognises LangGraph's tables, and refuses tables that only share their names."""

from dataclasses import dataclass
from typing import Literal

import asyncpg

from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Problem, Reason, Tables


@dataclass(frozen=True)
class _Shape:
    primary_key: str
    columns: str
    """Those that we use, as PostgreSQL prints them. An application may add others."""


_TIME = "timestamp with time zone"
_THREAD = "thread_id text,checkpoint_ns text"
_THREAD_SHAPES = {
    "checkpoints": _Shape(
        "thread_id checkpoint_ns checkpoint_id",
        f"{_THREAD},checkpoint_id text,parent_checkpoint_id text,checkpoint jsonb,metadata jsonb",
    ),
    "checkpoint_blobs": _Shape(
        "thread_id checkpoint_ns channel version", f"{_THREAD},channel text,version text"
    ),
    "checkpoint_writes": _Shape(
        "thread_id checkpoint_ns checkpoint_id task_id idx",
        f"{_THREAD},checkpoint_id text,idx integer,channel text",
    ),
}
_ITEM = f"key text,value jsonb,created_at {_TIME},updated_at {_TIME}"
_PYTHON_STORE = _Shape("prefix key", f"prefix text,{_ITEM}")
_JS_STORE = _Shape("namespace_path key", f"namespace_path text,{_ITEM},expires_at {_TIME}")
_NUMBERS = ("integer", "bigint", "real", "double precision", "numeric")

THREAD_TABLES = tuple(_THREAD_SHAPES)
STORE_TABLES = ("store", "store_vectors")


@dataclass(frozen=True)
class Found:
    """The checkpoint tables or the store table of a schema."""

    tables: tuple[asyncpg.Record, ...] = ()
    """Empty unless all are there and usable."""
    problem: Problem | None = None

    @property
    def state(self) -> Tables:
        return "Unusable" if self.problem else "Present" if self.tables else "Absent"

    def lacks_trigger(self, name: str) -> bool:
        return any(table["name"] == name and not table["trigger_works"] for table in self.tables)

    def require(self, *privileges: str) -> None:
        """Raises unless the tables are absent, or usable with these privileges."""
        if self.problem:
            raise ProblemError(self.problem.reason, self.problem.message)
        if grants := self.missing_grants(*privileges):
            raise denied(*grants)

    def missing_grants(self, *privileges: str) -> list[str]:
        lacking = [p for p in privileges if any(p not in t["privileges"] for t in self.tables)]
        grants = [
            f"GRANT USAGE ON SCHEMA {table['schema']} TO {table['role']};"
            for table in self.tables[:1]
            if not table["reachable"]
        ]
        if lacking:
            names = ", ".join(table["qualified"] for table in self.tables)
            grants.append(f"GRANT {', '.join(lacking)} ON {names} TO {self.tables[0]['role']};")
        return grants


@dataclass(frozen=True)
class Layout:
    threads: Found
    store: Found
    store_client: Literal["python", "js"]


def denied(*grants: str) -> ProblemError:
    return ProblemError(
        Reason.PERMISSION_DENIED, f"the role lacks a privilege; have this run: {' '.join(grants)}"
    )


async def inspect(session: Session) -> Layout:
    """In the caller's transaction."""
    rows = await session.rows("install.tables", [*THREAD_TABLES, "store"])
    tables = {row["name"]: row for row in rows}
    store = tables.get("store")
    from_js = store is not None and "namespace_path text" in store["columns"]
    return Layout(
        threads=_match(tables, _THREAD_SHAPES),
        store=_match(tables, {"store": _JS_STORE}) if from_js else _match_python_store(tables),
        store_client="js" if from_js else "python",
    )


def _match_python_store(tables: dict[str, asyncpg.Record]) -> Found:
    found = _match(tables, {"store": _PYTHON_STORE})
    for table in found.tables:
        has_minutes = any(f"ttl_minutes {number}" in table["columns"] for number in _NUMBERS)
        if f"expires_at {_TIME}" not in table["columns"] or not has_minutes:
            message = (
                f"{table['qualified']} has no expires_at and ttl_minutes columns, so its items "
                "cannot expire; upgrade langgraph-checkpoint-postgres and run the store's setup()"
            )
            return Found(problem=Problem(reason=Reason.STORE_TOO_OLD, message=message))
    return found


def _match(tables: dict[str, asyncpg.Record], shapes: dict[str, _Shape]) -> Found:
    present = tuple(tables[name] for name in shapes if name in tables)
    for table in present:
        if difference := _difference(table, shapes[table["name"]]):
            message = f"{table['qualified']} {difference}; it is left untouched"
            if any(each["trigger_works"] for each in present):
                message += ". Remove our triggers with `lgpersist uninstall`"
            return Found(problem=Problem(reason=Reason.UNKNOWN_LAYOUT, message=message))
        if table["row_security"]:
            other_way = (
                f"ALTER TABLE {table['qualified']} NO FORCE ROW LEVEL SECURITY, "
                "and connect as its owner"
                if table["forced"]
                else "connect as its owner"
            )
            message = (
                f"row-level security hides rows of {table['qualified']}; have this run: "
                f"ALTER ROLE {table['role']} BYPASSRLS; or {other_way}"
            )
            return Found(problem=Problem(reason=Reason.PERMISSION_DENIED, message=message))
    # Fewer than all: setup() is still at work.
    return Found(present if len(present) == len(shapes) else ())


def _difference(table: asyncpg.Record, shape: _Shape) -> str | None:
    missing = [column for column in shape.columns.split(",") if column not in table["columns"]]
    if "thread_id uuid" in table["columns"]:
        return "has a uuid thread_id: these are Agent Server's tables, which it expires itself"
    if table["name"] == "checkpoints" and table["primary_key"] == ["thread_id", "checkpoint_ns"]:
        return "belongs to the shallow saver, which is not supported"
    if not table["ordinary"]:
        return "is a view, or is partitioned or inherited from, which is not supported"
    if missing:
        return f"is not LangGraph's table: it lacks the column {missing[0]}"
    if table["primary_key"] != shape.primary_key.split():
        return f"is not LangGraph's table: its primary key is not ({shape.primary_key})"
    return None
