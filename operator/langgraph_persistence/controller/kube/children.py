"""Reads and writes the children of one resource, writing only what is not as it should be."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic_core import to_json

from langgraph_persistence.controller.kube import drift, kinds
from langgraph_persistence.controller.kube.api import Api
from langgraph_persistence.controller.kube.backoff import WriteBackoff
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.cached_object import (
    WORKLOAD,
    CachedObject,
    ResourceKey,
    to_cached,
)
from langgraph_persistence.controller.kube.errors import ApiError, BlockedError, StaleError
from langgraph_persistence.controller.kube.kinds import Kind
from langgraph_persistence.manifests.meta import Object, digest
from langgraph_persistence.spec import names
from langgraph_persistence.spec.reports import Reason

APPLIED_ANNOTATION = f"{names.GROUP}/applied"
"""A digest of what we applied. No comparison would show a field that we have stopped setting."""

_MUST_NOT_EXIST = 1
"""No object has this version, so an apply that demands it can create, but never overwrite."""

_SHARED = (kinds.SECRET, kinds.CLAIM)
"""Others may add to these: a key of their own, or the name of the bound volume."""


class Children:
    def __init__(self, api: Api, cache: Cache, key: ResourceKey, backoff: WriteBackoff) -> None:
        self._api = api
        self._backoff = backoff
        self.key = key
        self._cache = cache

    def get(self, kind: Kind, name: str) -> CachedObject | None:
        cached = self._cache.get(kind, self.key.namespace, name)
        return cached if cached and self._is_child(cached) else None

    def all(self, kind: Kind, component: str | None = None) -> list[CachedObject]:
        related = self._cache.objects_of(self.key)
        return [
            cached
            for cached in related
            if cached.kind is kind and component in (None, cached.component)
        ]

    async def fetch(self, kind: Kind, name: str) -> Object | None:
        """From the API server, for what the cache does not hold."""
        with _translate_errors(kind, name):
            return await self._api.get(kind.path(self.key.namespace, name))

    async def search(self, kind: Kind, **selectors: str) -> list[Object]:
        """From the API server, too."""
        with _translate_errors(kind, "list"):
            listing = await self._api.get(kind.path(self.key.namespace), **selectors)
        return listing["items"] if listing else []

    async def ensure(self, desired: Object) -> CachedObject:
        kind, meta = kinds.WATCHED[desired["kind"]], desired["metadata"]
        live = self.get(kind, meta["name"])
        wanted = to_json(desired)
        if live and (
            live.deleting
            or kind is kinds.JOB
            or live.last_comparison == _comparison_key(wanted, live)
        ):
            return live
        annotations = {**meta.get("annotations", {}), APPLIED_ANNOTATION: digest(desired)}
        desired = {**desired, "metadata": {**meta, "annotations": annotations}}
        if not live or _is_edited(live) or not drift.contains(live.body, desired):
            live = await self._write(kind, desired, live)
        # Also where a webhook rewrites our values: applying them again would change nothing.
        live.last_comparison = _comparison_key(wanted, live)
        return live

    async def keep_only(self, kind: Kind, desired: list[Object]) -> None:
        wanted = {child["metadata"]["name"] for child in desired if child["kind"] == kind.name}
        for cached in self.all(kind):
            if cached.name not in wanted:
                await self.delete(cached)

    async def merge(self, cached: CachedObject, patch: Object) -> None:
        self._backoff.check(cached.kind, cached.name, cached)
        meta = {**patch.get("metadata", {}), "uid": cached.uid}
        with _translate_errors(cached.kind, cached.name):
            body = await self._api.merge(cached.path, {**patch, "metadata": meta})
        self._backoff.count(cached.kind, cached.name)
        self._cache.remember(cached.kind, body)

    async def delete(self, cached: CachedObject, *, only_if_unchanged: bool = False) -> None:
        if cached.deleting:
            return
        unchanged = {"resourceVersion": str(cached.version)} if only_if_unchanged else {}
        with _translate_errors(cached.kind, cached.name):
            await self._api.delete(cached.path, {"uid": cached.uid, **unchanged})
        cached.deleting = True

    async def _write(self, kind: Kind, desired: Object, live: CachedObject | None) -> CachedObject:
        name = desired["metadata"]["name"]
        path = kind.path(self.key.namespace, name)

        async def apply(version: object) -> Object:
            meta = {**desired["metadata"], "resourceVersion": str(version)}
            return await self._api.apply(path, {**desired, "metadata": meta})

        self._backoff.check(kind, name, live)
        with _translate_errors(kind, name):
            try:
                body = await apply(live.version if live else _MUST_NOT_EXIST)
            except ApiError:
                # Not only on a conflict: our fields may also be invalid on another's object.
                if not live:
                    await self._refuse_foreign(kind, name)
                raise
            self._backoff.count(kind, name)
            if kind not in _SHARED and drift.other_managers(body):
                fields = drift.take_ownership(body["metadata"]["managedFields"])
                meta = {"resourceVersion": body["metadata"]["resourceVersion"]}
                body = await self._api.merge(path, {"metadata": {**meta, "managedFields": fields}})
                body = await apply(body["metadata"]["resourceVersion"])
        cached = self._cache.remember(kind, body)
        if cached is None:
            raise StaleError
        if cached.version != int(body["metadata"]["resourceVersion"]):
            # The watch has brought a later version, which may hold an edit that we have not seen.
            written = to_cached(kind, body)
            if written is None or written.body_json != cached.body_json:
                raise StaleError
        return cached

    async def _refuse_foreign(self, kind: Kind, name: str) -> None:
        body = await self.fetch(kind, name)
        if body and not ((cached := to_cached(kind, body)) and self._is_child(cached)):
            raise BlockedError(
                Reason.FOREIGN_OBJECT,
                f"{kind.name} {name} exists and is not this resource's. Delete it, give the "
                f"resource another name, or hand it over with the labels {names.MANAGED_BY_LABEL}="
                f"{names.OPERATOR} and {names.INSTANCE_LABEL}={self.key.name}.",
            )

    def _is_child(self, cached: CachedObject) -> bool:
        return cached.owner == self.key and cached.component != WORKLOAD


def _is_edited(live: CachedObject) -> bool:
    return bool(live.other_managers) and live.kind not in _SHARED


def _comparison_key(wanted: bytes, live: CachedObject) -> int:
    return hash((wanted, live.body_json, live.other_managers))


@contextmanager
def _translate_errors(kind: Kind, name: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.code in (404, 409) or "NamespaceTerminating" in error.causes:
            raise StaleError from error
        reason = Reason.CHILD_REFUSED if error.code in (400, 403, 422) else Reason.API_UNAVAILABLE
        raise BlockedError(reason, f"Kubernetes refused {kind.name} {name}: {error}") from error
