"""Expiry that the database gives to store items, and the warning when nobody gives them any."""

from functools import partial

import asyncpg

from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install import objects, policies
from langgraph_persistence.retention.install.layout import Layout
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


async def catch_up(
    session: Session, layout: Layout, serial: int, budget: Budget, progress: Progress
) -> int:
    """Makes `enforceDefault` and `includeExisting` hold. Returns how many items got an expiry."""

    async def create_trigger() -> None:
        await objects.create_trigger(session, "store", layout.store_client)
        await session.run("store.set_backfill_pending", True)

    row = await session.transact(partial(session.row, "install.read_policy"))
    policy = policies.parse(row["document"])
    if policy is None or not policies.store_settings(policy.rules).adds_expiry:
        return 0
    if layout.store.lacks_trigger("store"):
        await session.transact(create_trigger, "install.lock_policy")
    elif not row["backfill_pending"]:
        return 0
    return await _backfill(session, layout, serial, budget, progress)


async def _backfill(
    session: Session, layout: Layout, serial: int, budget: Budget, progress: Progress
) -> int:
    async def fill_page(size: int) -> asyncpg.Record | None:
        if (await session.row("install.read_policy"))["serial"] != serial:
            return None
        await session.connection.execute("SET LOCAL langgraph_ttl.backfill = on")
        page = await session.row("store.backfill", *start, size, **_COLUMNS[layout.store_client])
        if page["size"] < size:
            await session.run("store.set_backfill_pending", False)
        return page

    # A run that is cut short starts again from the top, and passes quickly over what is done.
    pace, start, given, read = Pace(), ("", ""), 0, 0
    total = await session.transact(partial(session.value, "session.estimated_rows", ["store"]))
    while not budget.spent:
        with pace.batch(session.round_trip) as size:
            page = await session.transact(
                partial(fill_page, size), "session.batch", "session.application_path"
            )
        if page is None:
            break
        given, read = given + page["given"], read + page["size"]
        progress("Giving items an expiry", given, read / max(total, 1))
        if page["size"] < size:
            break
        start = page["namespace"], page["key"]
    return given


async def missing_expiry_warnings(session: Session, *, dry_run: bool) -> list[Problem]:
    async def items_get_none() -> bool:
        row = await session.row("install.read_policy")
        if row["item_minutes"] is None or row["enforced_since"] is not None:
            return False
        seen_at, missing = await session.row("store.expiry_writes")
        if seen_at != row["expiring_item_seen_at"] and not dry_run:
            await session.run("store.remember_expiry_write", seen_at)
        return bool(missing)

    if not await session.transact(items_get_none):
        return []
    message = (
        "store.ttl.default_ttl is set, but the application writes items with no expiry; pass "
        "LANGGRAPH_STORE's ttl to its store, or set retention.store.enforceDefault: true"
    )
    return [Problem(reason=Reason.ITEMS_WITHOUT_EXPIRY, message=message)]
