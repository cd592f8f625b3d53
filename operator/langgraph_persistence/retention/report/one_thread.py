"""`lgpersist thread show`: when one thread goes, and why. It only reads."""

from langgraph_persistence.retention.connection.session import Database
from langgraph_persistence.retention.install import layout, objects
from langgraph_persistence.retention.report.thread_rows import thread_rows
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.inventory import ThreadDetails
from langgraph_persistence.spec.policy import Rules
from langgraph_persistence.spec.reports import Reason


async def describe_thread(database: Database, thread_id: str) -> ThreadDetails:
    async def read() -> ThreadDetails:
        tables = (await layout.inspect(session)).threads
        tables.require("SELECT")
        installed = await objects.read(session)
        rules = installed.policy.rules if installed and installed.policy else Rules()
        if tables.tables:
            query, arguments, _ = await thread_rows(session, rules, installed, only=thread_id)
            for row in await session.rows("report.one_thread", *arguments, rows=query):
                held = rules.suspend or rules.retention.dry_run
                return ThreadDetails(**dict(row), sweeps_held=held)
        raise ProblemError(
            Reason.THREAD_NOT_FOUND, f"schema {session.schema!r} has no thread {thread_id!r}"
        )

    async with database.session() as session:
        return await session.transact(read, "report.read_only")
