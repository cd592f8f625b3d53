"""The controller's view of the cluster, fed by the watches and by the answers to its own writes.

The two sources race, so the higher resource version always wins. A reconcile therefore sees what
the one before it wrote, however far the watch lags.
"""

from collections.abc import Callable, Iterable

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject, ResourceKey, to_cached
from langgraph_persistence.controller.kube.kinds import Kind
from langgraph_persistence.manifests.meta import Object

_REMEMBERED_DELETIONS = 4096


class Cache:
    def __init__(self, on_change: Callable[[ResourceKey, bool], None]) -> None:
        """`on_change` gets the resource concerned, and whether a user changed the resource."""
        self._on_change = on_change
        self._objects: dict[Kind, dict[tuple[str, str], CachedObject]] = {
            kind: {} for kind in kinds.WATCHED.values()
        }
        self._by_resource: dict[ResourceKey, dict[str, CachedObject]] = {}
        self._deleted: dict[str, int] = {}
        self._incomplete: set[str | None] = set()

    def get(self, kind: Kind, namespace: str, name: str) -> CachedObject | None:
        return self._objects[kind].get((namespace, name))

    def resources(self) -> list[CachedObject]:
        resources = self._objects[kinds.RESOURCE].values()
        return [each for each in resources if self.is_complete(each.owner.namespace)]

    def is_complete(self, namespace: str) -> bool:
        """False while a watch there has not listed, or is refused: a child may only look lost."""
        return not self._incomplete & {None, namespace}

    def set_complete(self, namespace: str | None, complete: bool) -> None:
        """None stands for all namespaces."""
        if not complete:
            self._incomplete.add(namespace)
        elif namespace in self._incomplete:
            self._incomplete.remove(namespace)
            for resource in self.resources():
                if namespace in (None, resource.owner.namespace):
                    self._on_change(resource.owner, False)

    def objects_of(self, key: ResourceKey) -> Iterable[CachedObject]:
        """A resource and all that is labelled with its name."""
        return self._by_resource.get(key, {}).values()

    def observe(
        self, kind: Kind, body: Object, *, deleted: bool = False, own_status: bool = False
    ) -> None:
        """Store what a watch or a listing saw. With `own_status`, a new status queues nothing."""
        old, new = self._update(kind, body, deleted=deleted)
        if (
            old
            and new
            and _compared_fields(old) == _compared_fields(new)
            and (own_status or old.status_json == new.status_json)
        ):
            return
        by_user = kind is kinds.RESOURCE and not (old and new and old.body_json == new.body_json)
        for owner in {cached.owner for cached in (old, new) if cached}:
            self._on_change(owner, by_user)

    def remember(self, kind: Kind, body: Object) -> CachedObject | None:
        """Store the answer to a request, without queueing a reconcile."""
        return self._update(kind, body, deleted=False)[1]

    def keep_only(self, kind: Kind, namespace: str | None, uids: set[str], version: int) -> None:
        """Drop what a complete listing lacks: it was deleted while no watch was open."""
        for cached in list(self._objects[kind].values()):
            listed = namespace in (None, cached.owner.namespace) and cached.version <= version
            if listed and cached.uid not in uids:
                self._remove(cached)
                self._on_change(cached.owner, False)

    def _update(
        self, kind: Kind, body: Object, *, deleted: bool
    ) -> tuple[CachedObject | None, CachedObject | None]:
        meta = body["metadata"]
        version = int(meta["resourceVersion"])
        old = self.get(kind, meta["namespace"], meta["name"])
        if deleted:
            self._deleted[meta["uid"]] = version
            if len(self._deleted) > _REMEMBERED_DELETIONS:
                del self._deleted[next(iter(self._deleted))]
            if old and old.version > version:
                return old, old
        elif version <= max(old.version if old else 0, self._deleted.get(meta["uid"], 0)):
            return old, old
        new = None if deleted else to_cached(kind, body)
        if old:
            self._remove(old)
        if new:
            if old and old.uid == new.uid:
                new.last_comparison = old.last_comparison
                new.deleting |= old.deleting
            self._objects[kind][new.owner.namespace, new.name] = new
            self._by_resource.setdefault(new.owner, {})[new.uid] = new
        return old, new

    def _remove(self, cached: CachedObject) -> None:
        del self._objects[cached.kind][cached.owner.namespace, cached.name]
        related = self._by_resource[cached.owner]
        del related[cached.uid]
        if not related:
            del self._by_resource[cached.owner]


def _compared_fields(cached: CachedObject) -> tuple[object, ...]:
    return cached.uid, cached.owner, cached.body_json, cached.deleting, cached.other_managers
