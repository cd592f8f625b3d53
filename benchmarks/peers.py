"""The other ways to expire threads, each at its best. Most take the age in days that is due."""

from collections.abc import Callable

from langgraph.checkpoint.postgres import PostgresSaver

from benchmarks.data import UUID6_PREFIX
from benchmarks.lab import Connection

Peer = Callable[[Connection, int], None]

_CUTOFF = "now() - %s * interval '24 hours'"

_CUT_ONE = (
    """DELETE FROM checkpoints WHERE thread_id = %(id)s AND checkpoint_ns = '' AND checkpoint_id < (
        SELECT checkpoint_id FROM checkpoints WHERE thread_id = %(id)s AND checkpoint_ns = ''
        ORDER BY checkpoint_id DESC OFFSET {} - 1 LIMIT 1
    )""",
    """DELETE FROM checkpoint_writes WHERE thread_id = %(id)s AND checkpoint_id NOT IN (
        SELECT checkpoint_id FROM checkpoints WHERE thread_id = %(id)s
    )""",
    """DELETE FROM checkpoint_blobs WHERE thread_id = %(id)s AND (channel, version) NOT IN (
        SELECT key, value FROM checkpoints, jsonb_each_text(checkpoint -> 'channel_versions')
        WHERE thread_id = %(id)s
    )""",
)


def create_expiry_table(connection: Connection) -> None:
    """What an application that tracks its own threads would have."""
    connection.execute("""
        CREATE TABLE expiry AS SELECT thread_id, max((checkpoint ->> 'ts')::timestamptz) AS at
        FROM checkpoints GROUP BY 1 ORDER BY 2
    """)
    connection.execute("ALTER TABLE expiry ADD PRIMARY KEY (thread_id)")
    connection.execute("CREATE INDEX ON expiry (at)")


def _ids(connection: Connection, query: str, days: int) -> list[str]:
    return [row["thread_id"] for row in connection.execute(query, [days], prepare=False)]


def due_by_table(connection: Connection, days: int) -> list[str]:
    return _ids(connection, f"SELECT thread_id FROM expiry WHERE at < {_CUTOFF} ORDER BY at", days)


def _scan(having: str) -> Peer:
    def peer(connection: Connection, days: int) -> None:
        query = f"SELECT thread_id FROM checkpoints GROUP BY 1 HAVING {having}"
        PostgresSaver(connection).prune(_ids(connection, query, days), strategy="delete")

    return peer


scan_ids = _scan(f"max(checkpoint_id) < {UUID6_PREFIX.format(_CUTOFF)}")
scan_times = _scan(f"max((checkpoint ->> 'ts')::timestamptz) < {_CUTOFF}")


def handed_the_ids(connection: Connection, days: int) -> None:
    PostgresSaver(connection).prune(due_by_table(connection, days), strategy="delete")


def _per_thread(handle: Callable[[Connection, str], None]) -> Peer:
    def peer(connection: Connection, days: int) -> None:
        ids = due_by_table(connection, days)
        for thread_id in ids:
            handle(connection, thread_id)
        if ids:
            connection.execute("DELETE FROM expiry WHERE thread_id = ANY (%s)", [ids])

    return peer


def _cut_one(connection: Connection, thread_id: str, keep: int = 1) -> None:
    # A pipeline is one round trip and one transaction.
    with connection.pipeline():
        for statement in _CUT_ONE:
            connection.execute(statement.format(keep), {"id": thread_id})


delete_each = _per_thread(lambda connection, id_: PostgresSaver(connection).delete_thread(id_))
prune_each = _per_thread(_cut_one)


def trim_each(connection: Connection, keep: int) -> None:
    """One scan for the threads with more than `keep` checkpoints, and three statements for each."""
    query = "SELECT thread_id FROM checkpoints GROUP BY 1 HAVING count(*) > %s"
    for thread_id in _ids(connection, query, keep):
        _cut_one(connection, thread_id, keep)


def prune_upstream(connection: Connection, days: int) -> None:
    PostgresSaver(connection).prune(due_by_table(connection, days), strategy="keep_latest")
