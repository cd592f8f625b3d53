"""Our tables and functions in the schema `langgraph_ttl`: making them, and keeping them current."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import asyncpg

from langgraph_persistence.retention.connection.queries import FOLDER, Queries
from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install import policies
from langgraph_persistence.retention.install.layout import Found, denied
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.policy import Policy
from langgraph_persistence.spec.reports import Reason

FORMAT = 2
"""The number of the last file in `sql/migrations`. A released migration never changes."""

VERSION = 1
"""Of `sql/functions`. It rises with each release that changes one, and no lower replaces a higher.

A migration drops a function whose signature changes.
"""

SHARED_FUNCTIONS = ("schema_function", "set_thread_ttl", "thread_expires_at", "erase_thread")
"""Those that all schemas of a database share. The body of each says `-- Version {{version}}`."""

_WATCHED_TABLES = ("checkpoints", "checkpoint_writes")


@dataclass(frozen=True)
class Installed:
    """What any role may know of our objects for one schema."""

    format: int
    policy: Policy | None
    serial: int
    reach: policies.Reach
    items_included: bool
    now: datetime
    has_our_functions: bool


async def read(session: Session) -> Installed | None:
    """In the caller's transaction. None if nothing is installed for this schema."""
    return await _read(session, await session.row("install.objects"))


async def read_as_owner(session: Session) -> tuple[Installed | None, bool]:
    """The same, for a role that is to write. Also says whether `install` has nothing to do."""
    objects = await session.row("install.objects")
    if objects["has_policy"] and not objects["owns_policy"]:
        raise denied(f"GRANT {objects['policy_owner']} TO {objects['role']};")
    found = await _read(session, objects)
    return found, (
        found is not None
        and found.has_our_functions
        and objects["has_rights"]
        and objects["policy_owner"] == await _best_owner(session, objects)
    )


async def _read(session: Session, objects: asyncpg.Record) -> Installed | None:
    if not objects["has_policy"]:
        return None
    row = await session.row("install.read_format")
    if row["format"] > FORMAT:
        raise _too_new(f"is in format {row['format']}", FORMAT)
    policy = policies.parse(row["document"])
    if row["format"] == 1:
        included = policy is not None and policy.rules.retention.threads.include_existing
        version, included_since, edited_at = 0, row["now"] if included else None, None
    else:
        version, included_since, edited_at = await session.row("install.read_versions")
    if version > VERSION:
        raise _too_new(f"has functions of version {version}", VERSION)
    return Installed(
        format=row["format"],
        policy=policy,
        serial=row["serial"],
        reach=policies.Reach(included_since, edited_at, row["preexisting"]),
        items_included=row["included_since"] is not None,
        now=row["now"],
        has_our_functions=(row["format"], version, row["functions_digest"])
        == (FORMAT, VERSION, _digest(session.sql)),
    )


async def installed_schemas(session: Session) -> list[str]:
    tables = await session.rows("install.policy_tables")
    names = [await session.connection.fetchval(f"SELECT schema_name FROM {t[0]}") for t in tables]
    return sorted(names)


def _too_new(what: str, known: int) -> ProblemError:
    return ProblemError(
        Reason.NEWER_SCHEMA,
        f"langgraph_ttl {what}, and this release knows up to {known}; upgrade lgpersist",
    )


async def install(session: Session, threads: Found) -> None:
    """Makes or upgrades our objects, in the caller's transaction."""
    await session.run("install.lock_installers")
    found, current = await read_as_owner(session)
    if current:
        return
    objects = await session.row("install.objects")
    if not objects["may_create"]:
        place = (
            "SCHEMA langgraph_ttl" if objects["has_schema"] else f"DATABASE {objects['database']}"
        )
        raise denied(f"GRANT CREATE ON {place} TO {objects['role']};")
    if not objects["has_schema"]:
        await session.run("install.create_schema")
    if objects["schema_lacks_rights"]:
        await session.run("install.open_schema")
    if found:
        await _restore_rights(session, objects["policy_owner"])
        await session.run("install.lock_policy")
        busy = [table["qualified"] for table in threads.tables if found.format < FORMAT]
        tables = ", ".join([*busy, session.sql.name("ledger")])
        await session.run("install.stop_autovacuum", tables=tables)
    shared = await session.row("install.shared_objects", SHARED_FUNCTIONS)
    if shared["owns_functions"] and shared["functions_version"] <= VERSION:
        await session.connection.execute(_functions(session.sql, SHARED_FUNCTIONS))
    await session.connection.execute(_definitions(session.sql, found.format if found else 0))
    await _hand_over(session, await _best_owner(session, objects), objects)


async def create_triggers(session: Session, threads: Found) -> None:
    """Adds those that are missing, one table at a time so as to hold only one lock."""
    for table in filter(threads.lacks_trigger, _WATCHED_TABLES):
        await session.transact(partial(create_trigger, session, table))


async def create_trigger(session: Session, table: str, client: str = "") -> None:
    await session.run("install.stop_autovacuum", tables=f"{session.sql.name('schema')}.{table}")
    await session.run(f"install.create_trigger_on_{table}", client=client)


def script(schema: str) -> str:
    """All that `apply` installs for a schema, as one SQL script."""
    sql = Queries(schema)
    triggers = [
        sql(f"install.create_trigger_on_{table}", client="python")
        for table in (*_WATCHED_TABLES, "store")
    ]
    shared = (
        sql("install.create_schema"),
        sql("install.open_schema"),
        _functions(sql, SHARED_FUNCTIONS),
    )
    return "\n\n".join(["BEGIN;", *shared, _definitions(sql, 0), *triggers, "COMMIT;"])


def _definitions(sql: Queries, from_format: int) -> str:
    migrations = [sql(f"migrations/{number + 1}") for number in range(from_format, FORMAT)]
    marks = {"format": str(FORMAT), "version": str(VERSION), "digest": _digest(sql)}
    last = sql("install.grant_to_all"), sql("install.mark_installed", **marks)
    return "\n\n".join([sql("install.skip_body_checks"), *migrations, _own_functions(sql), *last])


def _functions(sql: Queries, names: Iterable[str]) -> str:
    return "\n\n".join(sql(f"functions/{name}", version=str(VERSION)) for name in names)


def _own_functions(sql: Queries) -> str:
    names = {file.stem for file in (FOLDER / "functions").iterdir()}
    return _functions(sql, sorted(names.difference(SHARED_FUNCTIONS)))


def _digest(sql: Queries) -> str:
    return hashlib.sha256(_own_functions(sql).encode()).hexdigest()


async def _best_owner(session: Session, objects: asyncpg.Record) -> str:
    """The tables' owner if possible, which outlives a short-lived role and lets the next one in.

    But we take nothing from another role that can still do the work, as that would lock it out.
    """
    role, present = objects["role"], objects["policy_owner"]
    possible = dict(map(tuple, await session.rows("install.possible_owners", present)))
    if present != role and present in possible:
        return str(present)
    best = max(possible, key=possible.__getitem__, default=present or role)
    return str(best)


async def _hand_over(session: Session, owner: str, objects: asyncpg.Record) -> None:
    # PostgreSQL has quoted these names.
    execute, before = session.connection.execute, objects["policy_owner"] or objects["role"]
    shared = await session.row("install.shared_objects", SHARED_FUNCTIONS)
    if owner != before and shared["owns_schema"]:
        if shared["schema_owner"] == before and shared["may_create_schemas"]:
            await execute(f"ALTER SCHEMA langgraph_ttl OWNER TO {owner}")
        await execute(f"GRANT CREATE ON SCHEMA langgraph_ttl TO {owner}")
    if shared["owns_functions"]:
        heir = owner if shared["functions_owner"] == before else shared["functions_owner"]
        for function in shared["functions"]:
            await execute(f"ALTER FUNCTION {function} OWNER TO {heir}")
    ours = await session.rows("install.our_objects")
    await execute("".join(f"ALTER {kind} {name} OWNER TO {owner};" for kind, name, _ in ours))


async def _restore_rights(session: Session, owner: str) -> None:
    for kind, name, _ in await session.rows("install.our_objects"):
        on = "FUNCTION" if kind == "FUNCTION" else "TABLE"
        await session.connection.execute(f"GRANT ALL ON {on} {name} TO {owner}")
