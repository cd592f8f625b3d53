"""The one work queue: each resource waits in it at most once, and has at most one worker."""

import asyncio
import itertools
import logging
import time
from collections.abc import Awaitable, Callable

from langgraph_persistence.controller.kube.cached_object import ResourceKey

FIRST_RETRY_SECONDS = 0.05
LAST_RETRY_SECONDS = 30.0
STUCK_SECONDS = 300.0

Handler = Callable[[ResourceKey], Awaitable[float | None]]
"""Returns the seconds until it wants to see the resource again, or None if that is gone."""

log = logging.getLogger(__name__)


class RetryError(Exception):
    """The handler has said what went wrong, and wants to be called again after a backoff."""


class WorkQueue:
    def __init__(self) -> None:
        self._queue: asyncio.PriorityQueue[tuple[bool, int, ResourceKey]] = asyncio.PriorityQueue()
        self._sequence = itertools.count()
        self._waiting: dict[ResourceKey, bool] = {}
        self._active: dict[ResourceKey, float] = {}
        self._timers: dict[ResourceKey, asyncio.TimerHandle] = {}
        self._failures: dict[ResourceKey, int] = {}

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, key: ResourceKey, urgent: bool = False) -> None:
        """A user's edit is `urgent`: it goes ahead of resyncs and of changes to children."""
        if key in self._waiting and self._waiting[key] >= urgent:
            return
        self._waiting[key] = urgent
        if key not in self._active:
            self._enqueue(key)

    def stuck(self) -> list[ResourceKey]:
        started_before = time.monotonic() - STUCK_SECONDS
        return [key for key, started in self._active.items() if started < started_before]

    async def work(self, handler: Handler) -> None:
        while True:
            *_, key = await self._queue.get()
            if key not in self._waiting or key in self._active:
                continue  # It became urgent, and was handled through its other entry.
            del self._waiting[key]
            if timer := self._timers.pop(key, None):
                timer.cancel()
            self._active[key] = time.monotonic()
            delay = await self._handle(handler, key)
            del self._active[key]
            if key in self._waiting:
                self._enqueue(key)
            elif delay is not None:
                self._timers[key] = asyncio.get_running_loop().call_later(delay, self.add, key)
            # A reconcile with nothing to write never waits, and would starve the watches.
            await asyncio.sleep(0)

    async def _handle(self, handler: Handler, key: ResourceKey) -> float | None:
        failures = self._failures.pop(key, 0)
        try:
            return await handler(key)
        except RetryError:
            pass
        except Exception:
            log.exception("Reconcile failed", extra={"resource": "/".join(key)})
        self._failures[key] = min(failures + 1, 16)
        return min(FIRST_RETRY_SECONDS * 2.0**failures, LAST_RETRY_SECONDS)

    def _enqueue(self, key: ResourceKey) -> None:
        self._queue.put_nowait((not self._waiting[key], next(self._sequence), key))
