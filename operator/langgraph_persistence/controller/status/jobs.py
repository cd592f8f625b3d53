"""Reads how a Job ended, from its pod's termination message or else from the Job itself."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import ValidationError

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject, to_cached
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import pods
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.manifests import statefulset
from langgraph_persistence.manifests.job import CONTAINER, REVISION_ANNOTATION
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.spec.reports import Failure, Reason, Report
from langgraph_persistence.spec.status import Cause

_JOB_UID_LABEL = "batch.kubernetes.io/controller-uid"
_RESOURCES_FIELD = "spec.sweeper.resources"


@dataclass(frozen=True)
class Outcome:
    finished: datetime
    failure: Cause | None = None
    message: str = ""

    def report[R: Report](self, model: type[R]) -> R | None:
        """None if the pod was gone before we looked."""
        try:
            return model.model_validate_json(self.message)
        except ValidationError:
            return None


def revision(job: CachedObject) -> str | None:
    return job.template_annotation(REVISION_ANNOTATION)


def created(job: CachedObject) -> datetime:
    return datetime.fromisoformat(job.body["metadata"]["creationTimestamp"])


def final_condition(job: CachedObject) -> Object | None:
    return pods.condition(job, "Complete") or pods.condition(job, "Failed")


def pods_of(job: CachedObject, children: Children) -> list[CachedObject]:
    candidates = children.all(kinds.POD, job.component)
    return [
        pod for pod in candidates if pod.body["metadata"]["labels"].get(_JOB_UID_LABEL) == job.uid
    ]


def is_running(job: CachedObject) -> bool:
    return not job.deleting and final_condition(job) is None


def is_held_by_sidecar(job: CachedObject, children: Children) -> bool:
    return is_running(job) and any(map(_only_sidecars_run, pods_of(job, children)))


async def why_not_started(
    job: CachedObject, children: Children, findings: Findings
) -> Cause | None:
    if found := pods_of(job, children):
        causes = (
            pods.why_not_started(pod, container)
            for pod in found
            if not _is_evicted(pod)
            for container in (CONTAINER, statefulset.CONTAINER)
        )
        return next(filter(None, causes), None)
    # The Job controller sets the start time when it has tried to make the pod.
    return await pods.why_refused(job, children, findings) if "startTime" in job.status else None


async def outcome(job: CachedObject, children: Children, findings: Findings) -> Outcome | None:
    """None while it runs. Our container's end counts, even if a sidecar keeps the Job open."""
    if reported := _outcome_from_pods(pods_of(job, children)):
        return reported
    if not (final := final_condition(job)):
        return None
    # The watch on Jobs may be ahead of the watch on pods.
    listed = await children.search(kinds.POD, labelSelector=f"{_JOB_UID_LABEL}={job.uid}")
    fresh = [pod for body in listed if (pod := to_cached(kinds.POD, body))]
    if reported := _outcome_from_pods(fresh):
        return reported
    finished = datetime.fromisoformat(final["lastTransitionTime"])
    if final["type"] == "Complete":
        return Outcome(finished)
    not_started = await why_not_started(job, children, findings)
    message = not_started.message if not_started else _describe_failure(job, final, fresh)
    return Outcome(finished, cause(Reason.JOB_FAILED, message))


def _is_evicted(pod: CachedObject) -> bool:
    """An evicted pod is replaced, so its end is not the Job's."""
    return pod.deleting or pods.condition(pod, "DisruptionTarget") is not None


def _only_sidecars_run(pod: CachedObject) -> bool:
    ended = {
        each["name"]: "terminated" in each.get("state", {})
        for each in pod.status["containerStatuses"]
    }
    return ended.get(CONTAINER, False) and not all(ended.values()) and not _is_evicted(pod)


def _terminations(candidates: list[CachedObject]) -> list[tuple[CachedObject, Object]]:
    states = ((pod, pods.container(pod, CONTAINER).get("state", {})) for pod in candidates)
    return [(pod, state["terminated"]) for pod, state in states if "terminated" in state]


def _outcome_from_pods(candidates: list[CachedObject]) -> Outcome | None:
    for pod, terminated in _terminations(candidates):
        if not terminated.get("finishedAt"):
            continue  # The kubelet lost track of the container.
        finished = datetime.fromisoformat(terminated["finishedAt"])
        ended = Outcome(finished, message=terminated.get("message", ""))
        if terminated["exitCode"] == 0:
            return ended
        # An interruption may be an eviction, which the Job controller is left to decide.
        if (failure := ended.report(Failure)) and failure.error.reason != Reason.INTERRUPTED:
            return Outcome(finished, cause(failure.error.reason, failure.error.message))
        if _only_sidecars_run(pod):
            message = pods.describe_exit(pod, terminated, _RESOURCES_FIELD)
            return Outcome(finished, cause(Reason.JOB_FAILED, message))
    return None


def _describe_failure(job: CachedObject, final: Object, candidates: list[CachedObject]) -> str:
    if final.get("reason") == "DeadlineExceeded":
        return (
            f"Job {job.name} reached its deadline. If its pod never started, "
            "`kubectl get events` says why."
        )
    for pod, terminated in _terminations(candidates):
        return pods.describe_exit(pod, terminated, _RESOURCES_FIELD)
    return f"Job {job.name} failed, and its pod is gone: {final.get('message')}"
