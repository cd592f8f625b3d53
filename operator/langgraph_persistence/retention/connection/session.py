"""Connections and transactions, made to give way to the application and to pass PgBouncer."""

import asyncio
import random
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import asyncpg

from langgraph_persistence.retention.connection import errors, url
from langgraph_persistence.retention.connection.queries import Queries
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

PATIENCE_SECONDS = 60.0
"""How long we go on trying for a lock that the application holds."""

_SLOWEST_ROUND_TRIP = 0.025


@dataclass(frozen=True)
class Database:
    """Where LangGraph's tables are. With no schema, the connection's `search_path` decides."""

    uri: str = field(repr=False)
    schema: str | None = None
    ca_file: Path | None = None
    connect_wait: float = 0

    @asynccontextmanager
    async def session(self) -> AsyncIterator[Session]:
        """A connection. Whatever the database raises inside becomes a `ProblemError`."""
        connection = await self._connect()
        try:
            schema = self.schema or next(
                iter(await Session(self, connection, "public").search_path()), ""
            )
            if not schema:
                raise ProblemError(
                    Reason.INVALID_INPUT,
                    "no schema on the connection's search_path exists; name the schema",
                )
            yield Session(self, connection, schema)
        except errors.DATABASE_ERRORS as error:
            raise errors.explain(error) from None
        finally:
            with suppress(*errors.DATABASE_ERRORS):
                await connection.close(timeout=1)

    async def _connect(self) -> asyncpg.Connection[asyncpg.Record]:
        address = url.parse(self.uri, self.ca_file)
        give_up = time.monotonic() + self.connect_wait
        while True:
            try:
                # No named statements: under PgBouncer the next transaction may not find them.
                return await asyncpg.connect(
                    address.uri, timeout=address.timeout, statement_cache_size=0
                )
            except asyncpg.ClientConfigurationError as error:
                failure = ProblemError(Reason.INVALID_DATABASE_URL, errors.summary(error))
                raise address.without_secrets(failure) from None
            except ssl.SSLCertVerificationError as error:
                raise address.without_secrets(errors.explain(error)) from None
            except ValueError, OverflowError, IndexError:
                raise url.invalid("has a malformed host or port") from None
            except errors.DATABASE_ERRORS as error:
                failure = errors.explain(error)
            if failure.problem.reason != Reason.DATABASE_UNREACHABLE or time.monotonic() > give_up:
                raise address.without_secrets(failure)
            await asyncio.sleep(1)


class Session:
    """One connection, for one LangGraph schema. Queries are named as `Queries` names them."""

    def __init__(
        self, database: Database, connection: asyncpg.Connection[asyncpg.Record], schema: str
    ) -> None:
        self.database = database
        self.connection = connection
        self.schema = schema
        self.sql = Queries(schema)
        self.round_trip = _SLOWEST_ROUND_TRIP
        """Seconds, as the quickest start of a transaction so far."""
        self._begin = self.sql("session.begin")
        if connection.get_server_version().major >= 17:
            self._begin += "\n" + self.sql("session.no_transaction_timeout")
        server_pid = str(connection.get_server_pid())
        self._begin += "\n" + self.sql("session.no_idle_timeout", server_pid=server_pid)

    async def search_path(self) -> list[str]:
        """The schemas that exist on the connection's own `search_path`."""
        read = partial(self.value, "session.schemas_on_path")
        return list(await self.transact(read, "session.own_path"))

    @asynccontextmanager
    async def second(self) -> AsyncIterator[Session | None]:
        """One more connection, unless the role or the server allows no more."""
        database = replace(self.database, schema=self.schema, connect_wait=0)
        async with AsyncExitStack() as stack:
            session = None
            with suppress(ProblemError):
                session = await stack.enter_async_context(database.session())
            yield session

    async def run(self, name: str, /, *args: Any, **names: str) -> None:
        await self.connection.execute(self.sql(name, **names), *args)

    async def rows(self, name: str, /, *args: Any, **names: str) -> list[asyncpg.Record]:
        return await self.connection.fetch(self.sql(name, **names), *args)

    async def row(self, name: str, /, *args: Any, **names: str) -> asyncpg.Record:
        [row] = await self.rows(name, *args, **names)
        return row

    async def value(self, name: str, /, *args: Any, **names: str) -> Any:
        return (await self.row(name, *args, **names))[0]

    async def call(self, function: str, /, *args: Any) -> asyncpg.Record:
        """Calls one of `sql/functions`."""
        slots = ", ".join(f"${number + 1}" for number in range(len(args)))
        query = f"SELECT * FROM {self.sql.name(function)}({slots})"
        [row] = await self.connection.fetch(query, *args)
        return row

    @asynccontextmanager
    async def savepoint(self) -> AsyncIterator[None]:
        """An error inside undoes only this part of the transaction."""
        await self.connection.execute("SAVEPOINT part")
        try:
            yield
        except asyncpg.PostgresError:
            # With the connection gone, the first error is the one that says why.
            with suppress(*errors.DATABASE_ERRORS):
                await self.connection.execute("ROLLBACK TO part")
            raise

    async def transact[T](self, work: Callable[[], Awaitable[T]], *first: str) -> T:
        """Runs the queries `first`, then `work`, in a transaction; again if it had to give way."""
        begin = "\n".join([self._begin, *map(self.sql, first)])
        give_up = time.monotonic() + PATIENCE_SECONDS
        pause = 0.02
        while True:
            try:
                asked = time.monotonic()
                await self.connection.execute(begin)
                self.round_trip = min(self.round_trip, time.monotonic() - asked)
                result = await work()
                await self.connection.execute("COMMIT")
                return result
            except Exception as error:
                with suppress(*errors.DATABASE_ERRORS):
                    await self.connection.execute("ROLLBACK")
                if not errors.is_busy(error) or time.monotonic() > give_up:
                    raise
            await asyncio.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 1)
