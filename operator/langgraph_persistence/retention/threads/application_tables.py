"""`alsoDelete`: says, before any thread goes, what stands in the way of deleting its rows."""

from functools import partial

from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.policy import Rules
from langgraph_persistence.spec.reports import Problem, Reason


async def check(session: Session, installed: Rules, *, deleting: bool) -> list[Problem]:
    """Returns warnings. What blocks a deletion is one too, unless we are `deleting`."""
    if not installed.retention.threads.also_delete:
        return []
    tables = await session.transact(partial(session.rows, "erase.application_tables"))
    causes, indexes = [], []
    for table in tables:
        if table["problem"]:
            causes.append(table["problem"])
        elif table["row_security"]:
            causes.append(
                f"row-level security hides rows of {table['table_name']}; have this run: "
                f"ALTER ROLE {table['role']} BYPASSRLS;"
            )
        elif not table["indexed"]:
            place = f"{table['table_name']} ({table['column_name']})"
            indexes.append(f"CREATE INDEX CONCURRENTLY ON {place};")
    warnings = []
    if causes:
        message = f"no thread is deleted until alsoDelete works: {causes[0]}"
        if deleting:
            raise ProblemError(Reason.ALSO_DELETE_BLOCKED, message)
        warnings.append(Problem(reason=Reason.ALSO_DELETE_BLOCKED, message=message))
    if indexes:
        message = f"alsoDelete reads a whole table for each batch; run: {' '.join(indexes)}"
        warnings.append(Problem(reason=Reason.MISSING_INDEX, message=message))
    return warnings
