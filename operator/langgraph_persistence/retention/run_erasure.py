"""`lgpersist erase`: finds what the selectors name, and then, once confirmed, erases it."""

from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from langgraph_persistence.retention.connection.session import Database, Session
from langgraph_persistence.retention.install import layout, objects
from langgraph_persistence.retention.pace import Progress, silent
from langgraph_persistence.retention.store.namespaces import Namespaces
from langgraph_persistence.retention.threads import application_tables, commands, search
from langgraph_persistence.spec.erasure import Receipt, Selectors


class Erasure(NamedTuple):
    """What was found. No connection stays open while a person reads it."""

    preview: Receipt
    ids: list[str]
    """Also those with no thread, which may have a placeholder, an override or `alsoDelete` rows."""


async def find_to_erase(
    database: Database, selectors: Selectors, progress: Progress = silent
) -> Erasure:
    """Changes nothing."""
    async with database.session() as session:
        preview = Receipt(
            schema_name=session.schema, store_namespaces=list(selectors.store_namespaces)
        )
        if preview.store_namespaces:
            progress("Reading the store", 0, None)
            preview.items = await (await _namespaces(session, preview)).count()
        if not selectors.select_threads:
            return Erasure(preview, [])
        progress("Reading threads", 0, None)
        return Erasure(preview, await _find_threads(session, selectors, preview, progress))


async def erase(database: Database, found: Erasure, progress: Progress = silent) -> Receipt:
    """Threads first, which stops the runs that would write more items."""
    receipt = found.preview.model_copy()
    if found.ids:
        receipt.thread_ids = await commands.delete_threads(database, found.ids, progress)
    if receipt.store_namespaces:
        async with database.session() as session:
            namespaces = await _namespaces(session, receipt)
            receipt.items = await namespaces.erase(receipt.items, progress)
    receipt.erased, receipt.erased_at = True, datetime.now(UTC)
    return receipt


async def _namespaces(session: Session, receipt: Receipt) -> Namespaces:
    tables = await session.transact(partial(layout.inspect, session))
    return Namespaces(session, tables, receipt.store_namespaces)


async def _find_threads(
    session: Session, selectors: Selectors, preview: Receipt, progress: Progress
) -> list[str]:
    await session.transact(partial(commands.require_tables, session, "SELECT"))
    installed = await session.transact(partial(objects.read, session))
    if installed and installed.policy:
        rules = installed.policy.rules
        preview.warnings = await application_tables.check(session, rules, deleting=False)
        preview.also_delete = [str(table) for table in rules.retention.threads.also_delete or ()]
    has_ledger = installed is not None and installed.format > 1
    listed = await search.by_lines(session, selectors.ids)
    found = await search.by_prefix(session, selectors.id_prefixes)
    found |= await search.by_metadata(session, selectors.metadata, progress, has_ledger=has_ledger)
    ids = sorted(found | listed)
    preview.thread_ids = await search.stored(session, ids)
    listed.difference_update(preview.thread_ids)
    preview.not_found = sorted(listed)
    return ids
