"""The least that the server can take for each piece of work, to show how far a goal can be reached.

These are no way to expire data. They are told what to delete, check and record nothing, and find
two connections open. Each returns its seconds.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchmarks import peers
from benchmarks.lab import Connection, Lab, connect
from langgraph_persistence.retention.install.layout import THREAD_TABLES

_SETTINGS = "SET synchronous_commit = off; SET plan_cache_mode = force_generic_plan; SET jit = off"
_THREADS_IN_A_BATCH = 250
_CHECKPOINTS_IN_A_BATCH = 1000
_PAGES_IN_A_BATCH = 60


def threads(days: int, uri: str) -> float:
    with connect(uri) as connection:
        ids = peers.due_by_table(connection, days)
    size = min(_THREADS_IN_A_BATCH, len(ids) // 2 + 1)
    statement = """
        WITH a AS (DELETE FROM checkpoints WHERE thread_id = ANY (%(ids)s)),
            b AS (DELETE FROM checkpoint_blobs WHERE thread_id = ANY (%(ids)s))
        DELETE FROM checkpoint_writes WHERE thread_id = ANY (%(ids)s)
    """
    return _time(uri, statement, [{"ids": ids[at : at + size]} for at in range(0, len(ids), size)])


def adoption(uri: str) -> float:
    """One statement that gives each thread a row, dated by its ids alone, in an indexed table."""
    with connect(uri) as connection:
        connection.execute(
            """
            CREATE TABLE ledger (thread_id text PRIMARY KEY, last_id text, check_at timestamptz);
            CREATE INDEX ON ledger (check_at)
        """,
            prepare=False,
        )
        began = time.perf_counter()
        connection.execute("""
            INSERT INTO ledger SELECT thread_id, max(checkpoint_id), timestamptz '1582-10-15 00:00Z'
                + ('x' || translate(left(max(checkpoint_id), 13), '-', ''))::bit(48)::bigint
                    * interval '409.6 microseconds'
            FROM checkpoints GROUP BY 1
        """)
        return time.perf_counter() - began


def trimming(lab: Lab, trim: Callable[[Connection], object]) -> Callable[[str], float]:
    """Is told where each row lies that `trim` deletes, which is the same in each copy."""
    gone: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    with lab.copy() as uri, connect(uri) as connection:
        for table in THREAD_TABLES:
            connection.execute(
                f"CREATE TEMP TABLE all_{table} AS SELECT thread_id, ctid AS at FROM {table}"
            )
        trim(connection)
        for table in THREAD_TABLES:
            query = f"TABLE all_{table} EXCEPT SELECT thread_id, ctid FROM {table} ORDER BY at"
            for row in connection.execute(query):
                gone[row["thread_id"]][table].append(f'"{row["at"]}"')
    rows = list(gone.values())
    size = max(1, _CHECKPOINTS_IN_A_BATCH * len(rows) // sum(len(r["checkpoints"]) for r in rows))
    batches = [
        [
            "{" + ",".join(at for each in batch for at in each[table]) + "}"
            for table in THREAD_TABLES
        ]
        for batch in (rows[first : first + size] for first in range(0, len(rows), size))
    ]
    deletes = (f"DELETE FROM {table} WHERE ctid = ANY (%s::tid[])" for table in THREAD_TABLES)
    statement = "WITH a AS ({}), b AS ({}) {}".format(*deletes)
    return lambda uri: _time(uri, statement, batches)


def store(uri: str) -> float:
    with connect(uri) as connection:
        [table] = connection.execute("SELECT relpages FROM pg_class WHERE relname = 'store'")
    pages = range(0, table["relpages"], _PAGES_IN_A_BATCH)
    statement = """
        DELETE FROM store WHERE ctid >= %s::tid AND ctid < %s::tid AND (expires_at < now()) IS TRUE
    """
    return _time(uri, statement, [(f"({at},0)", f"({at + pages.step},0)") for at in pages])


def _time(uri: str, statement: str, batches: Sequence[Any]) -> float:
    remaining = iter(batches)

    def work(connection: Connection) -> None:
        for batch in remaining:
            connection.execute(statement, batch)

    with connect(uri) as first, connect(uri) as second, ThreadPoolExecutor(2) as pool:
        for connection in first, second:
            connection.execute(_SETTINGS, prepare=False)
        began = time.perf_counter()
        list(pool.map(work, [first, second]))
        # A commit waits for the disk only if it wrote something.
        flush = "RESET synchronous_commit; SELECT pg_logical_emit_message(true, 'flush', '')"
        first.execute(flush, prepare=False)
        return time.perf_counter() - began
