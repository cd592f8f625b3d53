"""Runs a managed database: its Secret, volume and network, and its one pod."""

import secrets
from base64 import b64decode

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import pods
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.controller.steps import volume
from langgraph_persistence.controller.steps.connection import Connection, secret_digest
from langgraph_persistence.manifests import network_policy, secret, service, statefulset
from langgraph_persistence.manifests.meta import digest
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import Cause, DatabaseStatus

_START_SCRIPT_REASONS = (
    Reason.MAJOR_VERSION_MISMATCH,
    Reason.INVALID_PARAMETER,
    Reason.DISK_FULL,
    Reason.DATABASE_UNAVAILABLE,
)


async def converge(
    resource: Persistence,
    managed: Managed,
    default_image: str,
    children: Children,
    status: DatabaseStatus,
    findings: Findings,
) -> Connection:
    """Raises if the Secret, claim or Service can't be had: a foreign one leads to other data."""
    password_version = await _ensure_secret(resource, children)
    claim = await volume.converge(resource, managed.storage, default_image, children, findings)
    await children.ensure(service.build(resource))
    image = managed.image or volume.default_image(claim, default_image)
    status.image, status.capacity = image, volume.capacity(claim)
    with findings.step():
        policies = network_policy.build_all(resource, managed)
        for policy in policies:
            await children.ensure(policy)
        await children.keep_only(kinds.NETWORK_POLICY, policies)
    desired = statefulset.build(resource, managed, image, password_version)
    with findings.step():
        await children.ensure(desired)
    # If the new template was refused, the pod of the old one goes on serving.
    workload = children.get(kinds.STATEFUL_SET, desired["metadata"]["name"])
    blocker = await _converge_pod(workload, children) if workload else None
    findings.blockers += filter(None, [blocker])
    # A new claim is a new, empty database.
    return Connection(digest(claim.uid), available=workload is not None and blocker is None)


async def _ensure_secret(resource: Persistence, children: Children) -> str:
    live = children.get(kinds.SECRET, secret.name(resource))
    kept = b64decode(live.body.get("data", {}).get("password", "")) if live else b""
    desired = secret.build(resource, kept or secrets.token_hex(24).encode())
    return secret_digest((await children.ensure(desired)).uid, desired["data"]["password"])


async def _converge_pod(workload: CachedObject, children: Children) -> Cause | None:
    name = f"{workload.name}-0"
    starting = cause(
        Reason.DATABASE_STARTING, f"Waiting for pod {name} to be ready. {pods.SEE_EVENTS}"
    )
    pod = children.get(kinds.POD, name)
    if pod is None or pod.deleting:
        return starting
    meta, state = pod.body["metadata"], workload.status
    ready = pods.condition(pod, "Ready") is not None
    settings = meta.get("annotations", {}).get(statefulset.SETTINGS_ANNOTATION)
    outdated = settings != workload.template_annotation(statefulset.SETTINGS_ANNOTATION)
    fixed = not ready and meta["labels"].get("controller-revision-hash") != state.get(
        "updateRevision"
    )
    if not outdated and not fixed:
        return None if ready else _why_not_ready(pod) or starting
    # Any sooner, and the new pod would be made from the old template.
    if state.get("observedGeneration") == workload.body["metadata"]["generation"]:
        await children.delete(pod)
    return starting


def _why_not_ready(pod: CachedObject) -> Cause | None:
    if not_started := pods.why_not_started(pod, statefulset.CONTAINER):
        return not_started
    container = pods.container(pod, statefulset.CONTAINER)
    for moment in ("state", "lastState"):
        if terminated := container.get(moment, {}).get("terminated"):
            reason, _, message = terminated.get("message", "").partition(": ")
            if reason in _START_SCRIPT_REASONS:
                return cause(reason, message)
            field = "spec.database.managed.resources"
            return cause(Reason.DATABASE_UNAVAILABLE, pods.describe_exit(pod, terminated, field))
    return None
