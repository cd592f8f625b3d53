"""kopf keeps the watches open and feeds the cache.

Only `on.event` is used: kopf's other handlers write finalizers or annotations. It tells a handler
neither that a listing is complete, nor what vanished between two listings, nor that a watch is
alive. All three can be seen on the HTTP session that we give it.
"""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

import aiohttp
import kopf
from pydantic_core import from_json

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.kinds import Kind

RENEW_SECONDS = 120
SILENCE_SECONDS = 300.0
"""A watch that has not even tried to renew itself for this long is dead."""


class Watches:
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
        self._listing: dict[str, set[str]] = {}
        self._unlisted = set(self._scopes)
        self.synced = asyncio.Event()

    def dead(self) -> list[str]:
        since = time.monotonic() - SILENCE_SECONDS
        return [path for path, last in self._last_request.items() if last < since]

    async def observe_requests(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        # The server's address may have a path of its own, as behind Rancher.
        path = next((path for path in self._scopes if request.url.path.endswith(path)), None)
        if path is None:
            return await send(request)
        self._last_request[path] = time.monotonic()
        response = await send(request)
        if response.ok and "watch" not in request.url.query:
            self._store_page(path, await response.read(), first="continue" not in request.url.query)
        return response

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
            if not self._unlisted:
                self.synced.set()

    async def run(self, session: aiohttp.ClientSession, server: str) -> None:
        """Returns on SIGTERM or SIGINT."""
        registry, settings = kopf.OperatorRegistry(), _settings()

        @kopf.on.login(registry=registry)
        async def login(**_: Any) -> kopf.AiohttpSession:
            return kopf.AiohttpSession(server=server, aiohttp_session=session)

        for kind in kinds.WATCHED.values():
            self._register(kind, registry)
            if kind.selector:
                where = (kind.group, kind.version, kind.plural)
                settings.watching.label_selectors[where] = kind.selector
        await kopf.operator(
            registry=registry,
            settings=settings,
            standalone=True,
            clusterwide=not self._namespaces,
            namespaces=self._namespaces,
        )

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
