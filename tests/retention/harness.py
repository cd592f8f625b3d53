"""An application and its retention, on one real database."""

import asyncio
from contextlib import ExitStack
from datetime import timedelta

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore
from psycopg import sql
from psycopg.rows import dict_row

from langgraph_persistence import retention
from langgraph_persistence.retention.connection.queries import Queries
from langgraph_persistence.retention.install.layout import THREAD_TABLES
from langgraph_persistence.retention.pace import silent
from langgraph_persistence.spec.erasure import Selectors
from langgraph_persistence.spec.policy import Policy
from tests.retention.graphs import chain, delta_state, say, thread

DAY = 1440


def policy(threads=None, store=None, *, revision=None, suspend=False, **settings):
    """`settings` are the keys under `retention`, such as `for_threads={"clock": ...}`."""
    settings = {key.removeprefix("for_"): value for key, value in settings.items()}
    rules = {"checkpointer": {"ttl": threads}, "store": {"ttl": store}, "retention": settings}
    return Policy.model_validate({"rules": {**rules, "suspend": suspend}, "revision": revision})


def embed(texts):
    return [[float(len(text)), 1.0, 2.0] for text in texts]


class App(ExitStack):
    """A LangGraph application. It calls `setup()` only when told to."""

    def __init__(self, uri, schema="public"):
        super().__init__()
        self.uri, self.schema = uri, schema
        self.connection = self.connect()
        self.saver = PostgresSaver(self.connect())

    def connect(self, autocommit=True):
        connection = psycopg.connect(
            self.uri, autocommit=True, row_factory=dict_row, prepare_threshold=None
        )
        self.callback(connection.close)
        if self.schema != "public":
            path = sql.SQL("SET search_path = {}, public").format(sql.Identifier(self.schema))
            connection.execute(path)
        connection.autocommit = autocommit
        return connection

    def setup(self):
        self.saver.setup()
        return self

    def store(self, ttl=None, *, vectors=False):
        index = {"dims": 3, "embed": embed} if vectors else None
        store = PostgresStore(self.connect(), ttl=ttl, index=index)
        store.setup()
        return store

    def compile(self, builder=None):
        return (builder or chain(say("hello"))).compile(checkpointer=self.saver)

    def turn(self, *thread_ids, **state):
        graph = self.compile()
        return [graph.invoke({"log": ["hi"], **state}, thread(each)) for each in thread_ids][-1]

    def state(self, thread_id):
        return self.compile().get_state(thread(thread_id)).values

    def sql(self, statement, *args):
        cursor = self.connection.execute(statement, args or None)
        return [tuple(row.values()) for row in cursor] if cursor.description else None

    def value(self, statement, *args):
        return self.sql(statement, *args)[0][0]

    def threads(self):
        """The ids that have a row in any table."""
        union = " UNION ".join(f"SELECT thread_id FROM {table}" for table in THREAD_TABLES)
        return {row[0] for row in self.sql(union)}

    def rows(self, thread_id=None):
        query = "SELECT t::text FROM {} t WHERE thread_id = coalesce(%s, thread_id) ORDER BY 1"
        return {table: self.sql(query.format(table), thread_id) for table in THREAD_TABLES}

    def checkpoints(self, thread_id):
        return len(self.rows(thread_id)["checkpoints"])

    def keys(self):
        return {row[0] for row in self.sql("SELECT key FROM store")}

    def export(self):
        """Each table's rows, as COPY gives them."""
        rows = {}
        for table in THREAD_TABLES:
            query = f"COPY (SELECT * FROM {table} ORDER BY 3) TO STDOUT"
            with self.connection.cursor().copy(query) as copy:
                rows[table] = [bytes(row) for row in copy]
        return rows

    def load(self, rows):
        for table, lines in rows.items():
            with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                copy.write(b"".join(lines))

    def holds(self, text):
        """Whether any of LangGraph's rows has this text, readable or not."""
        rows = str(self.rows())
        return text in rows or text.encode().hex() in rows

    def clone(self, thread_id, count, prefix="copy"):
        """Copies of a thread, each written as one transaction would write it."""
        for table in THREAD_TABLES:
            self.sql(
                f"INSERT INTO {table} SELECT (jsonb_populate_record(t, "
                f"jsonb_build_object('thread_id', %s || '-' || n))).* "
                f"FROM {table} t, generate_series(1, %s) n WHERE thread_id = %s",
                *(prefix, count, thread_id),
            )


class Oracle(App):
    """LangGraph's own `prune`, on a copy of an application's threads."""

    def __init__(self, app):
        app.sql("CREATE SCHEMA oracle")
        super().__init__(app.uri, "oracle")
        self.original = app.schema
        app.enter_context(self)
        for table in THREAD_TABLES:
            self.sql(f"CREATE TABLE {table} (LIKE {app.schema}.{table} INCLUDING ALL)")

    def copy(self):
        for table in THREAD_TABLES:
            self.sql(f"DELETE FROM {table}; INSERT INTO {table} TABLE {self.original}.{table}")

    def prune(self):
        """Returns the rows that it leaves of the threads as they are now."""
        self.copy()
        self.saver.prune(list(self.threads()))
        return self.rows()


class Retention:
    """The product's functions, made synchronous, and a way to let time pass."""

    def __init__(self, uri, schema=None):
        self.database = retention.Database(uri, schema)
        self.name = Queries(schema or "public").name

    def apply(self, *args, take_over=False, progress=silent, **kwargs):
        wanted = policy(*args, **kwargs)
        return asyncio.run(
            retention.apply(self.database, wanted, take_over=take_over, progress=progress)
        )

    def sweep(self, target="threads", **options):
        return asyncio.run(retention.sweep(self.database, target, **options))

    def report(self, proposed=None, **options):
        return asyncio.run(retention.inventory(self.database, proposed, **options))

    def set_ttl(self, *args):
        return asyncio.run(retention.set_thread_ttl(self.database, *args))[0]

    def erase(self, *thread_ids):
        return asyncio.run(retention.delete_threads(self.database, thread_ids))

    def find(self, **selectors):
        return asyncio.run(retention.find_to_erase(self.database, Selectors(**selectors)))

    def erase_all(self, **selectors):
        return asyncio.run(retention.erase(self.database, self.find(**selectors)))

    def uninstall(self):
        return asyncio.run(retention.uninstall(self.database))

    def deadlines(self):
        return {each.thread_id: each.due_at for each in self.report().threads.largest}

    def ledger_size(self):
        with psycopg.connect(self.database.uri) as connection:
            return connection.execute(f"SELECT count(*) FROM {self.name('ledger')}").fetchone()[0]

    def wait(self, minutes):
        """Moves every stored time back, in our tables and in LangGraph's, as if time had passed."""
        by = sql.Literal(timedelta(minutes=minutes)).as_string()
        schema = sql.Identifier(self.database.schema or "public").as_string()
        ours = [self.name(name) for name in ("ledger", "policy", "history")]
        with psycopg.connect(self.database.uri) as connection:
            for table in [*ours, f"{schema}.store"]:
                if times := _columns(connection, table, "timestamptz"):
                    moves = ", ".join(f"{name} = {name} - {by}" for name in times)
                    update = f"UPDATE {table} SET {moves}"
                    if table not in ours:
                        alter = f"ALTER TABLE {table}"
                        update = (
                            f"{alter} DISABLE TRIGGER USER; {update}; {alter} ENABLE TRIGGER USER"
                        )
                    connection.execute(update)
            if _columns(connection, f"{schema}.checkpoints", "jsonb"):
                connection.execute(
                    f"UPDATE {schema}.checkpoints SET checkpoint = checkpoint || "
                    f"jsonb_build_object('ts', (checkpoint ->> 'ts')::timestamptz - {by})"
                )


def _columns(connection, table, of_type):
    query = """
        SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(%s) AND atttypid = %s::regtype
    """
    return [name for [name] in connection.execute(query, [table, of_type])]


def use_every_feature(app, retention):
    hour = {"default_ttl": 60, "sweep_interval_minutes": 5}
    app.setup().turn("earlier")
    app.clone("earlier", 300)
    store = app.store(vectors=True)
    store.put(("user",), "earlier", {"text": "a"})
    included = {"includeExisting": True}
    settings = {"for_threads": included, "for_store": included | {"enforceDefault": True}}
    retention.apply(hour | {"strategy": "keep_latest"}, hour, **settings)
    app.compile(chain(say("hello"), state=delta_state(5))).invoke({"log": []}, thread("delta"))
    store.put(("user",), "later", {"text": "b"})
    retention.set_ttl("earlier", None)
    retention.wait(61)
    assert retention.report().threads.due == retention.sweep().pruned == 301
    assert retention.report().store.due == retention.sweep("store").deleted == 2
    retention.apply(hour, **settings)
    retention.wait(DAY)
    assert retention.sweep().deleted == 301
    assert retention.erase("earlier") == ["earlier"]
    assert app.threads() == set()
    assert retention.uninstall() == [app.schema]


def contents(app):
    """The version of each row, function and trigger in the database: any write changes it."""
    tables = app.sql(
        "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' "
        "AND relnamespace::regnamespace::text IN ('public', 'langgraph_ttl')"
    )
    everything = [*(name for [name] in tables), "pg_proc", "pg_trigger"]
    return {
        name: app.sql(f"SELECT ctid::text, xmin::text FROM {name} ORDER BY 1")
        for name in everything
    }
