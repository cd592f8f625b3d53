"""What a policy does with each stored thread: the sweep's own SQL, as a query that stores nothing.

It needs none of our objects, so it also serves a database that we have not touched.
"""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install import policies
from langgraph_persistence.retention.install.objects import Installed
from langgraph_persistence.spec.policy import Rules


class ThreadRows(NamedTuple):
    query: str
    arguments: list[Any]
    reach: policies.Reach


async def ids_hold_the_time(session: Session) -> bool:
    """Whether the threads from before the first TTL may be dated by their checkpoint ids."""
    query = session.sql.standalone("threads.ids_hold_the_time")
    return bool(await session.connection.fetchval(query))


async def thread_rows(
    session: Session,
    rules: Rules,
    installed: Installed | None,
    *,
    with_sizes: bool = True,
    only: str | None = None,
) -> ThreadRows:
    """For all threads, or `only` for the one with that id."""
    sql = session.sql
    old = installed.policy if installed else None
    earlier = {name: sql(f"report.no_{name}") for name in ("ledger", "history", "rules")}
    if installed is None:
        included = rules.retention.threads.include_existing
        reach = policies.Reach(datetime.max.replace(tzinfo=UTC) if included else None, None, True)
    else:
        reach = policies.next_reach(old, installed.reach, rules, installed.now)
        if not await session.value("install.has_had_ttl"):
            reach = reach._replace(preexisting=True)
        if installed.format == 1:
            for name in ("ledger", "history"):
                earlier[name] += f" UNION ALL\n{sql(f'report.{name}_in_format_1')}"
        else:
            earlier = {name: sql(f"report.{name}") for name in earlier}
    by_id = (
        only is None
        and reach.preexisting
        and not rules.retention.threads.rules
        and await ids_hold_the_time(session)
    )
    query = sql.standalone(
        "report.threads",
        history="history",
        rules="rules",
        chosen="$11::text IS NULL" if only is None else "thread_id = $11",
        **{f"{name}_rows": rows for name, rows in earlier.items()},
    )
    arguments = [
        *policies.thread_settings(rules),
        *reach,
        rules.thread_ttl is not None,
        with_sizes,
        policies.changes_threads(old, rules),
        only,
        by_id,
    ]
    return ThreadRows(query, arguments, reach)
