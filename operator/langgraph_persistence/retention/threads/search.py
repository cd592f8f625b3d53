"""Finds the threads that an erasure's selectors name. It only reads, and needs nothing of ours."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain

from langgraph_persistence.retention import prefixes
from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install.layout import THREAD_TABLES
from langgraph_persistence.retention.pace import Progress, counting_rows
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

_IDS_IN_A_QUERY = 5000


async def by_metadata(
    session: Session, pairs: Sequence[tuple[str, str]], progress: Progress, *, has_ledger: bool
) -> set[str]:
    """In one pass over the checkpoints, however many pairs there are."""
    values = defaultdict(list)
    for key, value in pairs:
        values[key].append(value)
    tests = " OR ".join(
        f"metadata ->> ${2 * n + 1}::text = ANY (${2 * n + 2}::text[])" for n in range(len(values))
    )

    async def search() -> set[str]:
        async with counting_rows(session, "Reading threads", ["checkpoints"], progress):
            ids = await session.value("erase.by_metadata", *chain(*values.items()), tests=tests)
        found = set(ids or ())
        # The ledger second: a sweep moves a value from the checkpoints to there, and never back.
        if has_ledger:
            await session.run("erase.with_indexes")
            columns = zip(*pairs, strict=True)
            found.update(await session.value("erase.by_remembered_metadata", *columns) or ())
        return found

    return await session.transact(search, "erase.search", "erase.one_pass") if pairs else set()


async def by_prefix(session: Session, starts: Sequence[str]) -> set[str]:
    """In all three tables, since a thread may have only blobs or writes left."""
    found: set[str] = set()
    for table in THREAD_TABLES:
        found |= await prefixes.starting_with(session, table, "thread_id", starts)
    return found


async def by_lines(session: Session, lines: Sequence[str]) -> set[str]:
    """Spaces around an id are a slip, unless a thread has them: then it could be either."""
    if padded := await stored(session, [line for line in lines if line != line.strip()]):
        raise ProblemError(
            Reason.INVALID_INPUT,
            f"--ids ignores spaces around an id, but the thread {padded[0]!r} has them; "
            "take it out of the file, and give it to `lgpersist thread delete`",
        )
    return {line.strip() for line in lines}


async def stored(session: Session, ids: list[str]) -> list[str]:
    """Those of `ids` that have rows, in the same order."""
    found: list[str] = []
    for start in range(0, len(ids), _IDS_IN_A_QUERY):
        some = ids[start : start + _IDS_IN_A_QUERY]
        look = partial(session.value, "erase.stored_threads", some)
        have_rows = set(await session.transact(look, "erase.search"))
        found += filter(have_rows.__contains__, some)
    return found
