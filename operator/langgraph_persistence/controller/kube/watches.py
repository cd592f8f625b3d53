"""kopf keeps the watches open and feeds the cache.

Only `on.event` is used: kopf's other handlers write finalizers or annotations. It does not tell a
handler that a listing is complete, what vanished between two listings, or whether a watch is alive
or refused. All of that can be seen on the HTTP session that we give it.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

import aiohttp
import kopf
from pydantic_core import from_json

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.errors import ApiError
from langgraph_persistence.controller.kube.kinds import Kind

RENEW_SECONDS = 120
SILENCE_SECONDS = 300.0
"""A watch that has not even tried to renew itself for this long is dead."""
REFUSED_RETRY_SECONDS = 10

log = logging.getLogger(__name__)


class DeadWatchError(Exception):
    pass


class Watches:
    """One for each kind in each namespace, known by its path."""

    def __init__(self, cache: Cache, namespaces: Sequence[str]) -> None:
        self._cache = cache
        self._namespaces = namespaces
        scopes: Sequence[str | None] = namespaces or [None]
        self._scopes = {
            kind.path(namespace): (kind, namespace)
            for kind in kinds.WATCHED.values()
            for namespace in scopes
        }
        self._last_request = dict.fromkeys(self._scopes, time.monotonic())
        self._tasks: dict[str, asyncio.Task[Any] | None] = {}
        self._listing: dict[str, set[str]] = {}
        self._unlisted = set(self._scopes)
        self._refused: set[str] = set()
        self.started = asyncio.Event()
        """Set once each watch has listed its objects or been refused."""
        for namespace in scopes:
            cache.set_complete(namespace, False)

    def dead(self) -> list[str]:
        since = time.monotonic() - SILENCE_SECONDS
        silent = [path for path, last in self._last_request.items() if last < since]
        ended = [
            f"the watch on {path} has ended: {error}"
            for path, task in self._tasks.items()
            if task and task.done() and not task.cancelled() and (error := task.exception())
        ]
        return [*ended, *(f"the watch on {path} is dead" for path in silent)]

    async def observe_requests(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        # The server's address may have a path of its own, as behind Rancher.
        path = next((path for path in self._scopes if request.url.path.endswith(path)), None)
        if path is None:
            return await send(request)
        self._tasks[path] = asyncio.current_task()
        response = await self._send_until_allowed(path, partial(send, request))
        if response.ok:
            if "watch" not in request.url.query:
                first = "continue" not in request.url.query
                self._store_page(path, await response.read(), first=first)
            self._set_refused(path, None)
        return response

    async def _send_until_allowed(
        self, path: str, send: Callable[[], Awaitable[aiohttp.ClientResponse]]
    ) -> aiohttp.ClientResponse:
        """A deleted namespace takes our Role with it. kopf would then stop all its watches."""
        _, namespace = self._scopes[path]
        while True:
            self._last_request[path] = time.monotonic()
            response = await send()
            if response.status != 403 or namespace is None:
                return response
            self._set_refused(path, ApiError(response.status, await response.read()))
            await asyncio.sleep(REFUSED_RETRY_SECONDS)

    def _set_refused(self, path: str, refusal: ApiError | None) -> None:
        _, namespace = self._scopes[path]
        paths = {kind.path(namespace) for kind in kinds.WATCHED.values()}
        was_refused = bool(paths & self._refused)
        if refusal:
            self._refused.add(path)
        else:
            self._refused.discard(path)
        if refusal and not was_refused:
            log.warning(
                "Namespace %s is not served until the operator has its Role there again. If the "
                "namespace was deleted, remove it from watchNamespaces. %s",
                namespace,
                refusal,
            )
        elif was_refused and not paths & self._refused:
            log.info("Namespace %s is served again", namespace)
        self._cache.set_complete(namespace, not paths & (self._unlisted | self._refused))
        if self._unlisted <= self._refused:
            self.started.set()

    def _store_page(self, path: str, text: bytes, *, first: bool) -> None:
        kind, namespace = self._scopes[path]
        page = from_json(text)
        if first:
            self._listing[path] = set()
        for body in page["items"]:
            self._listing[path].add(body["metadata"]["uid"])
            self._cache.observe(kind, body)
        if not page["metadata"].get("continue"):
            version = int(page["metadata"]["resourceVersion"])
            self._cache.keep_only(kind, namespace, self._listing.pop(path), version)
            self._unlisted.discard(path)

    async def run(self, session: aiohttp.ClientSession, server: str) -> None:
        """Returns on SIGTERM or SIGINT. Raises if a watch dies, without waiting for kopf."""
        registry, settings = kopf.OperatorRegistry(), _settings()

        @kopf.on.login(registry=registry)
        async def login(**_: Any) -> kopf.AiohttpSession:
            return kopf.AiohttpSession(server=server, aiohttp_session=session)

        for kind in kinds.WATCHED.values():
            self._register(kind, registry)
            if kind.selector:
                where = (kind.group, kind.version, kind.plural)
                settings.watching.label_selectors[where] = kind.selector
        operator = asyncio.create_task(
            kopf.operator(
                registry=registry,
                settings=settings,
                standalone=True,
                clusterwide=not self._namespaces,
                namespaces=self._namespaces,
            )
        )
        while not operator.done():
            await asyncio.wait([operator], timeout=1)
            if dead := self.dead():
                raise DeadWatchError("; ".join(dead))
        await operator

    def _register(self, kind: Kind, registry: kopf.OperatorRegistry) -> None:
        @kopf.on.event(kind.group, kind.version, kind.plural, id=kind.plural, registry=registry)
        async def observe(event: kopf.RawEvent, **_: Any) -> None:
            # An event with no type repeats an item of a listing.
            if event["type"]:
                deleted = event["type"] == "DELETED"
                self._cache.observe(kind, dict(event["object"]), deleted=deleted)


class _NoDiffs(kopf.StatusDiffBaseStorage):
    """kopf would copy and compare each object on each event, for handlers that we don't have."""

    def build(self, **_: Any) -> kopf.BodyEssence:
        return {}


def _settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    # Scanning would need the right to list all namespaces and CRDs.
    settings.scanning.disabled = True
    settings.posting.enabled = False
    settings.watching.server_timeout = RENEW_SECONDS
    settings.watching.connect_timeout = 10
    # kopf holds a page of a listing, and each object's last event while its worker idles.
    settings.watching.chunk_size = 100
    settings.queueing.idle_timeout = 0.01
    settings.persistence.diffbase_storage = _NoDiffs()
    return settings
