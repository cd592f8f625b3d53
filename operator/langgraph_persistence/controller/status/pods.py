"""Finds out why a pod is not running, or does not exist."""

import re
from contextlib import suppress

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import BlockedError
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.status import Cause

SEE_EVENTS = "If this lasts, see `kubectl get events`."
"""A pod that can't mount a volume leaves no other trace."""

# The kubelet alternates between the first two, and a condition should not.
_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_NOT_CREATED = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError")


def container(pod: CachedObject, name: str) -> Object:
    """By name, as a service mesh adds containers of its own."""
    return next((each for each in pod.status["containerStatuses"] if each["name"] == name), {})


def condition(cached: CachedObject, kind: str, status: str = "True") -> Object | None:
    conditions: list[Object] = cached.status.get("conditions", [])
    return next((c for c in conditions if (c["type"], c["status"]) == (kind, status)), None)


async def why_refused(owner: CachedObject, children: Children, findings: Findings) -> Cause | None:
    """Why a Job or StatefulSet has no pod. Kubernetes records that only in an event."""
    selector = f"involvedObject.uid={owner.uid},reason=FailedCreate"
    with suppress(BlockedError):
        if events := await children.search(kinds.EVENT, fieldSelector=selector):
            latest = max(events, key=lambda event: int(event["metadata"]["resourceVersion"]))
            answer = latest.get("message", "").split("is forbidden: ", 1)[-1]
            # OpenShift begins with each of its constraints that the pod may not use at all.
            answer = re.sub(r'provider "[^"]*": Forbidden: not usable by [a-z ]*(, )?', "", answer)
            message = f"Kubernetes refused the pod of {owner.kind.name} {owner.name}: {answer}"
            return cause(Reason.POD_REFUSED, message)
    findings.resync_soon = True
    return None


def why_not_started(pod: CachedObject, container_name: str) -> Cause | None:
    if refusal := pod.status.get("message"):
        return cause(Reason.POD_REFUSED, f"The node refused or evicted pod {pod.name}: {refusal}")
    if unscheduled := condition(pod, "PodScheduled", "False"):
        return cause(
            Reason.UNSCHEDULABLE, f"Pod {pod.name} has no node: {unscheduled.get('message')}"
        )
    waiting = container(pod, container_name).get("state", {}).get("waiting", {})
    if waiting.get("reason") in _NO_IMAGE:
        return cause(
            Reason.IMAGE_PULL_FAILED,
            f"The image of pod {pod.name} can't be pulled. Check its name and the pull secrets; "
            f"`kubectl describe pod {pod.name}` shows the registry's answer.",
        )
    if waiting.get("reason") in _NOT_CREATED:
        message = f"Pod {pod.name} can't start: {waiting.get('message')}"
        return cause(Reason.CONTAINER_NOT_STARTED, message)
    return None


def describe_exit(pod: CachedObject, terminated: Object, resources_field: str) -> str:
    if terminated.get("reason") == "OOMKilled":
        return f"Pod {pod.name} ran out of memory. Raise {resources_field}.limits.memory."
    return (
        f"Pod {pod.name} exited with status {terminated['exitCode']}. "
        f"`kubectl logs {pod.name}` has the details."
    )
