"""`lgpersist uninstall`: takes our triggers and objects out of a database."""

from functools import partial

from langgraph_persistence.retention.connection.session import Database, Session
from langgraph_persistence.retention.install import layout, objects


async def uninstall(database: Database) -> list[str]:
    """For one schema or, if none is named, for all. Returns those that had a policy table."""
    async with database.session() as session:
        leaving = [
            Session(database, session.connection, schema)
            for schema in await session.transact(partial(objects.installed_schemas, session))
            if database.schema in (None, schema)
        ]
        for each in leaving:
            await each.transact(partial(objects.read_as_owner, each))
        for each in leaving:
            await _drop_objects(each)
        await session.transact(partial(_drop_shared, session), "install.lock_installers")
        return [each.schema for each in leaving]


async def _drop_objects(session: Session) -> None:
    async def drop(*, triggers_only: bool) -> bool:
        """Trigger functions go one at a time, with their triggers. DROP TRIGGER needs the owner."""
        for kind, name, is_trigger in await session.rows("install.our_objects"):
            if is_trigger or not triggers_only:
                await session.connection.execute(f"DROP {kind} IF EXISTS {name} CASCADE")
                if triggers_only:
                    return True
        return False

    # The policy goes first, so that sweeps stop and none puts the triggers back.
    await session.transact(partial(session.run, "install.drop_policy"), "install.lock_policy")
    await session.transact(partial(_delete_placeholders, session), "session.application_path")
    while await session.transact(partial(drop, triggers_only=True)):
        pass
    await session.transact(partial(drop, triggers_only=False), "install.lock_installers")


async def _delete_placeholders(session: Session) -> None:
    found, tables = await objects.read(session), (await layout.inspect(session)).threads.tables
    may_delete = any("DELETE" in table["privileges"] for table in tables[:1])
    if found and found.format > 1 and may_delete:
        await session.run("install.delete_placeholders")


async def _drop_shared(session: Session) -> None:
    for shared in await session.rows("install.shared_objects", objects.SHARED_FUNCTIONS):
        if not shared["in_use"] and shared["owns_functions"]:
            for function in shared["functions"]:
                await session.connection.execute(f"DROP FUNCTION {function}")
            if shared["owns_schema"]:
                await session.connection.execute("DROP SCHEMA langgraph_ttl")
