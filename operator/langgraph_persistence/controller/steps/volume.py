"""Keeps a managed database's claim, which is the one child that can't be made again."""

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.drift import amount
from langgraph_persistence.controller.kube.errors import BlockedError, StaleError
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.manifests import claim
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.spec.database import Storage
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.resource import Persistence

_RESIZE_ERRORS = ("ControllerResizeError", "NodeResizeError")


def is_bound(live: CachedObject) -> bool:
    return "volumeName" in live.body["spec"]


def capacity(live: CachedObject) -> str | None:
    size: str | None = live.status.get("capacity", {}).get("storage")
    return size


async def converge(
    resource: Persistence,
    storage: Storage,
    defaults: claim.DefaultImages,
    children: Children,
    findings: Findings,
) -> CachedObject:
    """A problem with an existing claim is recorded, not raised: the database goes on using it."""
    live = children.get(kinds.CLAIM, claim.name(resource))
    desired = claim.build(resource, storage, defaults)
    if live is None:
        return await children.ensure(desired)
    spec = live.body["spec"]
    with findings.step():
        if live.deleting:
            _report_deletion(live)
        elif spec.keys() & {"volumeName", "dataSource", "dataSourceRef"}:
            await children.ensure(_limit_to_allowed_changes(desired, live, storage, findings))
        else:
            await _update_or_replace(desired, live, children)
    return live


async def _update_or_replace(desired: Object, live: CachedObject, children: Children) -> None:
    """An unbound claim can't be changed, but it holds nothing yet."""
    try:
        await children.ensure(desired)
    except BlockedError as blocked:
        if "immutable" not in str(blocked):
            raise
        await children.delete(live, only_if_unchanged=True)
        raise StaleError from blocked


def _limit_to_allowed_changes(
    desired: Object, live: CachedObject, storage: Storage, findings: Findings
) -> Object:
    spec, actual = live.body["spec"], capacity(live)
    requested = spec["resources"]["requests"]["storage"]
    fits = actual is not None and amount(storage.size) <= amount(actual)
    wanted = {**desired["spec"], "accessModes": spec["accessModes"]}
    if not storage.class_name and "storageClassName" in spec:
        wanted["storageClassName"] = spec["storageClassName"]
    if actual and fits and amount(storage.size) < amount(requested):
        # Kubernetes never lowers a request to the capacity, not even after a failed expansion.
        wanted["resources"] = {"requests": {"storage": requested}}
        if amount(storage.size) < amount(actual):
            findings.block(
                Reason.VOLUME_CANNOT_SHRINK,
                f"The volume has {actual} and can't shrink to {storage.size}. "
                f"Set spec.database.managed.storage.size to {actual} or more.",
            )
    for condition in live.status.get("conditions", []):
        if condition["type"] in _RESIZE_ERRORS and not fits:
            findings.block(
                Reason.VOLUME_RESIZE_FAILED,
                f"The volume could not grow to {requested}: {condition.get('message')}. "
                f"Ask for less, or set spec.database.managed.storage.size back to {actual}.",
            )
    return {**desired, "spec": wanted}


def _report_deletion(live: CachedObject) -> None:
    if not is_bound(live):
        raise BlockedError(Reason.DATABASE_STARTING, f"Replacing the unbound claim {live.name}.")
    raise BlockedError(
        Reason.VOLUME_BEING_DELETED,
        f"The claim {live.name} was deleted, and goes when the database's pod next stops. To keep "
        "the data, set the reclaim policy of its PersistentVolume to Retain now.",
    )
