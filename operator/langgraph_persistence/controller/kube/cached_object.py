"""One watched object, cut down to what the controller reads, and kept as JSON text.

Parsed, the children of a few hundred resources would take several times the memory.
"""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic_core import from_json, to_json

from langgraph_persistence.controller.kube import drift, kinds
from langgraph_persistence.controller.kube.kinds import Kind
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.spec import names

WORKLOAD = "workload"
"""The component of an application that carries the `uses` label."""

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_VOLATILE = ("resourceVersion", "managedFields")


class ResourceKey(NamedTuple):
    """A resource."""

    namespace: str
    name: str


@dataclass(slots=True)
class CachedObject:
    kind: Kind
    name: str
    uid: str
    version: int
    owner: ResourceKey
    component: str
    deleting: bool
    other_managers: tuple[str, ...]
    """The field managers, other than us, that own some of its spec or data."""
    body_json: bytes
    status_json: bytes
    last_comparison: int | None = None
    """Remembers a comparison with the desired object that found nothing to write."""

    @property
    def body(self) -> Object:
        """The object without its status."""
        body: Object = from_json(self.body_json)
        return body

    @property
    def status(self) -> Object:
        status: Object = from_json(self.status_json)
        return status

    @property
    def path(self) -> str:
        return self.kind.path(self.owner.namespace, self.name)

    def annotation(self, name: str) -> str | None:
        value: str | None = self.body["metadata"].get("annotations", {}).get(name)
        return value

    def template_annotation(self, name: str) -> str | None:
        value: str | None = self.body["spec"]["template"]["metadata"]["annotations"].get(name)
        return value


def to_cached(kind: Kind, body: Object) -> CachedObject | None:
    """None for an object that has nothing to do with any resource."""
    meta = body["metadata"]
    labels = meta.get("labels", {})
    if kind is kinds.RESOURCE:
        owner, component = meta["name"], ""
    elif labels.get(names.MANAGED_BY_LABEL) == names.OPERATOR and names.INSTANCE_LABEL in labels:
        owner, component = labels[names.INSTANCE_LABEL], labels.get(names.COMPONENT_LABEL, "")
    elif kind in (kinds.DEPLOYMENT, kinds.STATEFUL_SET) and names.USES_LABEL in labels:
        owner, component = labels[names.USES_LABEL], WORKLOAD
    else:
        return None
    content, status = _needed_fields(kind, component, body)
    return CachedObject(
        kind=kind,
        name=meta["name"],
        uid=meta["uid"],
        version=int(meta["resourceVersion"]),
        owner=ResourceKey(meta["namespace"], owner),
        component=component,
        deleting="deletionTimestamp" in meta,
        other_managers=drift.other_managers(body),
        body_json=to_json(content),
        status_json=to_json(status),
    )


def _needed_fields(kind: Kind, component: str, body: Object) -> tuple[Object, Object]:
    meta, status = body["metadata"], body.get("status", {})
    if kind is kinds.POD:
        return _needed_pod_fields(body)
    if kind is kinds.JOB or component == WORKLOAD:
        annotations = body["spec"]["template"].get("metadata", {}).get("annotations", {})
        ours = {key: value for key, value in annotations.items() if key.startswith(names.GROUP)}
        labels = _pick(meta["labels"], names.STORE_SETTINGS_LABEL)
        content: Object = {
            "metadata": {**_pick(meta, "creationTimestamp"), "labels": labels},
            "spec": {"template": {"metadata": {"annotations": ours}}},
        }
        return content, _pick(status, "conditions", "startTime") if kind is kinds.JOB else {}
    kept = _omit(meta, *_VOLATILE)
    kept["annotations"] = _omit(meta.get("annotations", {}), _LAST_APPLIED)
    # A listing leaves these out of its items, and an event does not.
    identity = {"apiVersion": f"{kind.group}/{kind.version}".lstrip("/"), "kind": kind.name}
    content = {**identity, **_omit(body, "status", "metadata", *identity), "metadata": kept}
    return content, {} if kind is kinds.CRON_JOB else status


def _needed_pod_fields(pod: Object) -> tuple[Object, Object]:
    spec, status = pod["spec"], pod.get("status", {})

    def user(holder: Object) -> Object:
        return _pick(holder.get("securityContext", {}), "runAsUser")

    containers = [
        _pick(each, "name", "image") | user(spec) | user(each) for each in spec["containers"]
    ]
    states = [
        _pick(each, "name", "state", "lastState") for each in status.get("containerStatuses", [])
    ]
    conditions = [
        _pick(condition, "type", "status", "message")
        for condition in status.get("conditions", [])
        if condition["type"] in ("Ready", "PodScheduled", "DisruptionTarget")
    ]
    return (
        {"metadata": _pick(pod["metadata"], "labels", "annotations"), "containers": containers},
        {"containerStatuses": states, "conditions": conditions, **_pick(status, "message")},
    )


def _pick(source: Object, *keys: str) -> Object:
    return {key: source[key] for key in keys if key in source}


def _omit(source: Object, *keys: str) -> Object:
    return {key: value for key, value in source.items() if key not in keys}
