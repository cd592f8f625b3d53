"""Expiry that the database gives to store items, and the warning when nobody gives them any."""

from functools import partial

import asyncpg

from langgraph_persistence.retention import policies
from langgraph_persistence.retention.adoption import watched_tables
from langgraph_persistence.retention.database import Session
from langgraph_persistence.retention.layout import Layout
from langgraph_persistence.retention.pace import Budget, Pace, Progress
from langgraph_persistence.spec.policy import Rules
from langgraph_persistence.spec.reports import Problem, Reason

_COLUMNS = {
    "python": {
        "namespace": "prefix",
        "set_refresh": ", ttl_minutes = CASE WHEN p.item_refresh THEN p.item_minutes END",
    },
    "js": {"namespace": "namespace_path", "set_refresh": ""},
}


def privileges(rules: Rules) -> tuple[str, ...]:
    adds_expiry = policies.store_settings(rules).adds_expiry
    # Locking a row before deleting it takes UPDATE.
    return ("SELECT", "UPDATE", "DELETE", *(["TRIGGER"] if adds_expiry else []))


async def catch_up(session: Session, layout: Layout, budget: Budget, progress: Progress) -> int:
    """Makes `enforceDefault` and `includeExisting` hold. Returns how many items got an expiry."""
    row = await session.row("policy")
    policy = policies.installed(row)
    if policy is None or not policies.store_settings(policy.rules).adds_expiry:
        return 0
    if "store" not in await watched_tables(session):
        table = f"{session.sql.names['schema']}.store"
        create = partial(
            session.run, "install/watch_store", table=table, client=layout.store_client
        )
        await session.transact(create)
    elif not row["backfill_pending"]:
        return 0
    return await _backfill(session, layout, row["serial"], budget, progress)


async def _backfill(
    session: Session, layout: Layout, serial: int, budget: Budget, progress: Progress
) -> int:
    async def fill_page(size: int) -> asyncpg.Record | None:
        if await session.value("serial") != serial:
            return None
        await session.connection.execute("SET LOCAL langgraph_ttl.backfill = on")
        return await session.row("store/backfill", *start, size, **_COLUMNS[layout.store_client])

    # A run that is cut short starts again from the top, and passes quickly over what is done.
    pace, start, given = Pace(), ("", ""), 0
    while not budget.spent:
        with pace.batch(session.round_trip) as size:
            page = await session.transact(partial(fill_page, size), "parts/batch")
        if page is None:
            break
        given += page["given"]
        progress("Giving items an expiry", given)
        if page["size"] < size:
            await session.transact(partial(session.run, "store/backfilled", serial))
            break
        start = page["namespace"], page["key"]
    return given


async def missing_expiry_warnings(session: Session) -> list[Problem]:
    async def items_get_none() -> bool:
        await session.run("store/note_expiring")
        return bool(await session.value("store/unexpiring"))

    row = await session.row("policy")
    if row["item_minutes"] is None or row["enforced_since"] is not None:
        return []
    if not await session.transact(items_get_none):
        return []
    message = (
        "store.ttl.default_ttl is set, but the application writes items with no expiry; pass "
        "LANGGRAPH_STORE's ttl to its store, or set retention.store.enforceDefault: true"
    )
    return [Problem(reason=Reason.ITEMS_WITHOUT_EXPIRY, message=message)]
