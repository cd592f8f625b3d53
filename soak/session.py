"""One connection of the application, with its saver, store and graphs, and its errors."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

import psycopg
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import Checkpoint
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.store.postgres import PostgresStore
from psycopg.rows import dict_row

from soak import graphs
from soak.model.facts import APPLICATION, PLACEHOLDER, Span
from soak.server import Server

USER = "private-user-"
"""How the metadata `user` begins. No table of ours may hold it."""


class RefusedError(Exception):
    """The late-write guard's error, on a checkpoint that had something to lose."""


class _Refusals:
    """Tells the guard's error where it was due from the same error where it was not."""

    _offered: set[str] = set()
    """Every checkpoint that any client has tried to save. A fresh run has none as its parent."""
    _written_for: dict[str, str] = {}
    """By thread, the newest checkpoint to which writes were attached. They can outrun it."""

    @contextmanager
    def _saving_writes(self, config: RunnableConfig, writes: Any) -> Iterator[None]:
        thread_id, checkpoint_id = itemgetter("thread_id", "checkpoint_id")(config["configurable"])
        self._written_for[thread_id] = max(checkpoint_id, self._written_for.get(thread_id, ""))
        try:
            yield
        except psycopg.errors.ForeignKeyViolation as error:
            late = checkpoint_id.startswith(PLACEHOLDER) and "__resume__" in dict(writes)
            raise _as_refusal(error, thread_id, late) from error

    def _refusal(
        self, error: Exception, config: RunnableConfig, checkpoint: Checkpoint, has_parent: bool
    ) -> Exception:
        thread_id = config["configurable"]["thread_id"]
        if parent := config["configurable"].get("checkpoint_id"):
            late = (parent in self._offered or parent.startswith(PLACEHOLDER)) and not has_parent
        else:
            late = checkpoint["id"] <= self._written_for.get(thread_id, "")
        return _as_refusal(error, thread_id, late)


def _as_refusal(error: Exception, thread_id: str, late: bool) -> Exception:
    named = f'thread "{thread_id}" expired or was erased' in str(error)
    return RefusedError() if late and named else AssertionError(f"refused wrongly: {error}")


class Saver(_Refusals, PostgresSaver):
    def put_writes(self, config: RunnableConfig, writes: Any, *args: Any, **kwargs: Any) -> None:
        with self._saving_writes(config, writes):
            super().put_writes(config, writes, *args, **kwargs)

    def put(
        self, config: RunnableConfig, checkpoint: Checkpoint, *args: Any, **kwargs: Any
    ) -> RunnableConfig:
        self._offered.add(checkpoint["id"])
        try:
            return super().put(config, checkpoint, *args, **kwargs)
        except psycopg.errors.ForeignKeyViolation as error:
            raise self._refusal(error, config, checkpoint, bool(self.get_tuple(config))) from error


class AsyncSaver(_Refusals, AsyncPostgresSaver):
    async def aput_writes(
        self, config: RunnableConfig, writes: Any, *args: Any, **kwargs: Any
    ) -> None:
        with self._saving_writes(config, writes):
            await super().aput_writes(config, writes, *args, **kwargs)

    async def aput(
        self, config: RunnableConfig, checkpoint: Checkpoint, *args: Any, **kwargs: Any
    ) -> RunnableConfig:
        self._offered.add(checkpoint["id"])
        try:
            return await super().aput(config, checkpoint, *args, **kwargs)
        except psycopg.errors.ForeignKeyViolation as error:
            has_parent = bool(await self.aget_tuple(config))
            raise self._refusal(error, config, checkpoint, has_parent) from error


def _embed(texts: Any) -> list[list[float]]:
    return [[1.0, float(len(text))] for text in texts]


class Session:
    def __init__(self, server: Server) -> None:
        self._uri = server.uri(APPLICATION)
        self.connection = psycopg.connect(
            self._uri, autocommit=True, prepare_threshold=0, row_factory=dict_row
        )
        self.saver = Saver(self.connection)
        self.store = PostgresStore(self.connection, index={"dims": 2, "embed": _embed})
        self.graphs = {shape: graphs.build(shape).compile(self.saver) for shape in graphs.SHAPES}

    def graph(self, thread_id: str) -> Any:
        return self.graphs[thread_id.partition("-")[0]]

    def invoke_async(self, given: object, config: RunnableConfig, **options: Any) -> Any:
        """With the async saver, on a connection of its own."""

        async def invoke() -> Any:
            async with AsyncSaver.from_conn_string(self._uri) as saver:
                graph = self.graph(config["configurable"]["thread_id"])
                return await graph.copy({"checkpointer": saver}).ainvoke(given, config, **options)

        return asyncio.run(invoke())

    def close(self) -> None:
        self.connection.close()


def user_of(thread_id: str) -> str:
    """Each user has one thread of each shape."""
    return f"{USER}{thread_id.partition('-')[2]}"


def config(thread_id: str, **more: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread_id, **more}}


def excuse(error: Exception, server: Server, connected_at: float) -> str | None:
    """The injected fault that accounts for an application's error, if one does."""
    if not isinstance(error, psycopg.Error):
        return None
    since, state = Span(connected_at, time.time()), error.sqlstate or "08"
    if state.startswith(("53", "58")) and server.troubled("disk", since):
        return "errors from a full disk"
    if state.startswith(("08", "57P")) and server.troubled("connection", since):
        return "errors from a lost connection"
    return None
