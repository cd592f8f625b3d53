"""Reads from a pod's status why it is not running."""

from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.status.findings import cause
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.status import Cause

SEE_EVENTS = "If this lasts, see `kubectl get events`."
"""A pod that is refused, or can't mount a volume, leaves no other trace."""

# The kubelet alternates between the first two, and a condition should not.
_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_NOT_CREATED = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError")


def container(pod: CachedObject, name: str) -> Object:
    """By name, as a service mesh adds containers of its own."""
    return next((each for each in pod.status["containerStatuses"] if each["name"] == name), {})


def condition(cached: CachedObject, kind: str, status: str = "True") -> Object | None:
    conditions: list[Object] = cached.status.get("conditions", [])
    return next((c for c in conditions if (c["type"], c["status"]) == (kind, status)), None)


def why_not_started(pod: CachedObject, container_name: str) -> Cause | None:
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
