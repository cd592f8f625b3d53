"""Test data: real LangGraph runs, cloned in SQL to the size wanted."""

import operator
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypedDict

from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, StateGraph
from langgraph.store.postgres import PostgresStore

from benchmarks.conversations import Agent
from benchmarks.lab import Connection, connect
from langgraph_persistence.retention.install.layout import THREAD_TABLES

DAYS = 100
"""Threads are spread evenly over this many days, so a TTL of 99 days makes 1% of them due."""
DIMENSIONS = 384
THREADS_PER_USER = 10

# Turns in each of the hundred conversations that are cloned: most are short, a few are long.
TURNS = (1,) * 55 + (2,) * 25 + (3,) * 10 + (5,) * 7 + (10,) * 2 + (25,)

# The time in a checkpoint id: a version 6 UUID begins with 60 bits of 100 ns since 1582.
UUID6_PREFIX = """(
    SELECT substr(h, 1, 8) || '-' || substr(h, 9, 4) || '-6' || substr(h, 13, 3)
    FROM to_hex((extract(epoch FROM {}) * 1e7)::bigint + 122192928000000000) AS h
)"""


class Chat(TypedDict, total=False):
    messages: Annotated[list[str], operator.add]
    document: dict[str, str]


def _extend(messages: list[str], writes: Sequence[list[str]]) -> list[str]:
    return [*messages, *(message for write in writes for message in write)]


class DeltaChat(TypedDict, total=False):
    messages: Annotated[list[str], DeltaChannel(_extend, snapshot_frequency=4)]
    document: dict[str, str]


Shape = Literal["plain", "subgraphs", "DeltaChannel"]


def chat_graph(saver: PostgresSaver, shape: Shape = "plain") -> Any:
    words = random.Random(1)

    def reply(state: Chat) -> Chat:
        update = Chat(messages=[words.randbytes(words.randint(20, 200)).hex()])
        if words.random() < 0.05:
            update["document"] = {"text": words.randbytes(words.randint(2000, 10_000)).hex()}
        return update

    state: Any = DeltaChat if shape == "DeltaChannel" else Chat
    node: Any = reply
    if shape == "subgraphs":
        inner = StateGraph(Chat).add_node(reply).add_edge(START, "reply").compile()
        node = lambda _: inner.invoke({"messages": []})  # noqa: E731
    builder = StateGraph(state).add_node("reply", node, input_schema=state)
    return builder.add_edge(START, "reply").compile(saver)


def take_turn(graph: Any, thread_id: str, **metadata: str) -> None:
    graph.invoke({"messages": ["hello"]}, {"configurable": {"thread_id": thread_id, **metadata}})


def fill_threads(
    uri: str, count: int, shape: Shape = "plain", lengths: Sequence[int] = TURNS, **metadata: str
) -> None:
    """With a `user_id` in `metadata`, it gets a number: each user has THREADS_PER_USER threads."""
    with connect(uri) as connection:
        saver = PostgresSaver(connection)
        saver.setup()
        graph = chat_graph(saver, shape)
        for seed, turns in enumerate(lengths):
            for _ in range(turns):
                take_turn(graph, str(seed), **metadata)
        with _without_indexes(connection, THREAD_TABLES):
            _clone_threads(connection, count, len(lengths))


def fill_chats(uri: str, count: int) -> None:
    """Threads of three turns in prose, with three nodes."""
    seeds = 20
    with connect(uri) as connection:
        agent = Agent(connection)
        for seed in sorted([*range(seeds)] * 3):
            agent.turn(str(seed))
        _clone_threads(connection, count, seeds)


def _clone_threads(connection: Connection, count: int, seeds: int) -> None:
    # Each day's threads keep six hours clear of its ends, so that the set that is due stays the
    # same for as long as the benchmark runs.
    connection.execute(f"""
        CREATE TEMP TABLE clones AS
        SELECT n, md5(n::text)::uuid::text AS id, (abs(hashint4(n)) % {seeds})::text AS seed,
            at, {UUID6_PREFIX.format("at")} AS prefix
        FROM generate_series(0, {count - 1}) AS n, LATERAL (SELECT n * {DAYS}.0 / {count} AS day) d,
            LATERAL (SELECT now() - interval '24 hours'
                * ({DAYS} - floor(day) - 0.25 - (day - floor(day)) / 2) AS at) a
    """)
    # A clone's checkpoint ids have its own time, and then the seed's id to keep their order.
    moved = "(left(c.prefix, 15) || substr(replace({0}, '-', ''), 6, 19))::uuid::text"
    root = "metadata -> 'parents' ->> ''"
    user = f"metadata ->> 'user_id' || n % {max(1, count // THREADS_PER_USER)}"
    columns = {
        "checkpoints": f"""{moved.format("checkpoint_id")}, {moved.format("parent_checkpoint_id")},
            type, checkpoint || jsonb_build_object('ts', at, 'id', {moved.format("checkpoint_id")}),
            CASE WHEN {root} IS NULL THEN metadata
                ELSE jsonb_set(metadata, '{{parents,""}}', to_jsonb({moved.format(root)})) END
                || jsonb_strip_nulls(jsonb_build_object('user_id', {user}))""",
        "checkpoint_blobs": "channel, version, type, blob",
        "checkpoint_writes": f"{moved.format('checkpoint_id')}, task_id, idx, channel, type, blob, "
        "task_path",
    }
    for table, rest in columns.items():
        connection.execute(f"CREATE TEMP TABLE seeds AS TABLE {table}")
        connection.execute("CREATE INDEX ON seeds (thread_id)")
        connection.execute(f"TRUNCATE {table}")
        connection.execute(f"""
            INSERT INTO {table} SELECT c.id, checkpoint_ns, {rest}
            FROM clones c, LATERAL (SELECT * FROM seeds WHERE thread_id = c.seed OFFSET 0) s
        """)
        connection.execute("DROP TABLE seeds")


def fill_huge_thread(uri: str, checkpoints: int) -> None:
    """Makes the oldest thread that long, each new checkpoint with a blob and a write."""
    oldest = "FROM {} WHERE thread_id = md5('0')::uuid::text LIMIT 1"
    changes = {
        "checkpoints": "'checkpoint_id', checkpoint_id || n, 'checkpoint', jsonb_set(checkpoint, "
        "'{channel_versions,messages}', to_jsonb('v' || n))",
        "checkpoint_blobs": "'channel', 'messages', 'version', 'v' || n",
        "checkpoint_writes": "'checkpoint_id', checkpoint_id || n",
    }
    with connect(uri) as connection:
        for table, change in changes.items():
            connection.execute(f"""
                INSERT INTO {table} SELECT copy.*
                FROM (SELECT * {oldest.format(table)}) t, generate_series(1, {checkpoints}) n,
                    jsonb_populate_record(ROW(t.*)::{table}, jsonb_build_object({change})) copy
            """)


def open_store(connection: Connection) -> PostgresStore:
    def embed(texts: Any) -> list[list[float]]:
        return [[random.Random(text).random()] * DIMENSIONS for text in texts]

    # No approximate index: a DELETE does not touch it, and it would take an hour to build.
    index: Any = {"dims": DIMENSIONS, "embed": embed, "ann_index_config": {"kind": "flat"}}
    return PostgresStore(connection, index=index, ttl={"default_ttl": 1440})


def item_address(number: int) -> tuple[tuple[str, ...], str]:
    return ("memories", f"user-{number % 10_007}"), f"item-{number}"


def fill_store(uri: str, count: int) -> None:
    """Half of the items have expired. They lie scattered among the others, as after refreshes."""
    with connect(uri) as connection:
        store = open_store(connection)
        store.setup()
        store.put(*item_address(0), {"text": "prefers short answers, in English " * 6})
        address = "'memories.user-' || n % 10007, 'item-' || n"
        numbers = f"generate_series(1, {count - 1}) n"
        connection.execute(f"""
            INSERT INTO store SELECT {address}, value, created_at, updated_at,
                now() + interval '1 s' * (86400 + abs(hashint4(n)) % 86400) * (1 - n % 2 * 2),
                ttl_minutes
            FROM store, {numbers}
        """)
        connection.execute(f"""
            INSERT INTO store_vectors
            SELECT {address}, field_name, embedding, created_at, updated_at
            FROM store_vectors, {numbers}
        """)


@contextmanager
def _without_indexes(connection: Connection, tables: tuple[str, ...]) -> Iterator[None]:
    indexes = connection.execute(
        """SELECT indexrelid::regclass::text AS name, indrelid::regclass::text AS on_table,
            indisprimary, pg_get_indexdef(indexrelid) AS definition
        FROM pg_index WHERE indrelid::regclass::text = ANY (%s)""",
        [list(tables)],
    ).fetchall()
    for index in indexes:
        owner = f"ALTER TABLE {index['on_table']} DROP CONSTRAINT"
        connection.execute(f"{owner if index['indisprimary'] else 'DROP INDEX'} {index['name']}")
    yield
    for index in indexes:
        connection.execute(index["definition"])
        if index["indisprimary"]:
            connection.execute(
                f"ALTER TABLE {index['on_table']} ADD PRIMARY KEY USING INDEX {index['name']}"
            )
