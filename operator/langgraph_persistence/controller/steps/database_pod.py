"""A managed database's one pod: why it is not ready, who it runs as, and when it is replaced."""

import re
from dataclasses import dataclass
from typing import Self

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import pods
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.manifests import statefulset
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.manifests.statefulset import CONTAINER, SETTINGS_ANNOTATION, UserIds
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.status import Cause, DatabaseStatus

_START_SCRIPT_REASONS = (
    Reason.MAJOR_VERSION_MISMATCH,
    Reason.INVALID_PARAMETER,
    Reason.DISK_FULL,
    Reason.DATABASE_UNAVAILABLE,
)
_ABOUT_USER_IDS = re.compile(r"(?i)runAs(User|Group)|fsGroup|\b([ug]ids?|user ids?)\b")


@dataclass
class DatabasePod:
    name: str
    workload: CachedObject | None
    pod: CachedObject | None
    refusal: Cause | None = None
    """Why Kubernetes did not make the pod."""

    @classmethod
    def from_cache(cls, workload_name: str, children: Children) -> Self:
        name = f"{workload_name}-0"
        return cls(
            name, children.get(kinds.STATEFUL_SET, workload_name), children.get(kinds.POD, name)
        )

    async def find_refusal(self, children: Children, findings: Findings) -> None:
        if self.workload and not self.pod and self._template_is_observed and not self.is_stopped:
            self.refusal = await pods.why_refused(self.workload, children, findings)

    @property
    def is_ready(self) -> bool:
        return bool(self.pod and not self.pod.deleting and pods.condition(self.pod, "Ready"))

    @property
    def is_stopped(self) -> bool:
        """Whether there is no pod, and Kubernetes is not about to make one."""
        if self.workload and (
            self.workload.body["spec"]["replicas"] or not self._template_is_observed
        ):
            return False
        return self.pod is None

    @property
    def offers_tls(self) -> bool:
        if self.pod and not self.pod.deleting:
            return self.pod.annotation(statefulset.TLS_ANNOTATION) is not None
        return not self.workload or bool(
            self.workload.template_annotation(statefulset.TLS_ANNOTATION)
        )

    @property
    def template_image(self) -> str | None:
        template = self.workload.body["spec"]["template"]["spec"] if self.workload else {}
        return _postgres_container(template).get("image")

    def user_ids(self) -> UserIds:
        """No API says whether a cluster assigns user ids, so a refusal of ours is the sign."""
        noted = self.workload and self.workload.annotation(statefulset.USER_IDS_ANNOTATION)
        if noted == UserIds.NOT_ASSIGNED:
            return UserIds.NOT_ASSIGNED
        if noted == UserIds.ASSIGNED:
            got_none = self.pod and "runAsUser" not in _postgres_container(self.pod.body)
            return UserIds.NOT_ASSIGNED if got_none else UserIds.ASSIGNED
        refused = self.refusal and _ABOUT_USER_IDS.search(self.refusal.message.partition(": ")[2])
        return UserIds.ASSIGNED if refused else UserIds.DEFAULT

    def why_not_ready(self) -> Cause | None:
        if self.pod is None:
            return self.refusal
        if not_started := pods.why_not_started(self.pod, CONTAINER):
            return not_started
        container = pods.container(self.pod, CONTAINER)
        for moment in ("state", "lastState"):
            if terminated := container.get(moment, {}).get("terminated"):
                reason, _, message = terminated.get("message", "").partition(": ")
                if reason not in _START_SCRIPT_REASONS:
                    reason = Reason.DATABASE_UNAVAILABLE
                    message = pods.describe_exit(
                        self.pod, terminated, "spec.database.managed.resources"
                    )
                return cause(reason, message)
        return None

    async def converge(self, children: Children) -> Cause | None:
        """Replaces the pod if its user changed it, or if it is broken and the template is new."""
        starting = cause(
            Reason.DATABASE_STARTING, f"Waiting for pod {self.name} to be ready. {pods.SEE_EVENTS}"
        )
        if self.workload is None or self.pod is None or self.pod.deleting:
            return self.refusal or starting
        settings = self.workload.template_annotation(SETTINGS_ANNOTATION)
        if self.pod.annotation(SETTINGS_ANNOTATION) == settings:
            if self.is_ready:
                return None
            if not self._template_is_newer:
                return self.why_not_ready() or starting
        # Any sooner, and the new pod would be made from the old template.
        if self._template_is_observed:
            await children.delete(self.pod)
        return starting

    def describe(self, status: DatabaseStatus, findings: Findings) -> None:
        running = _postgres_container(self.pod.body).get("image") if self.pod else None
        status.image = running or self.template_image
        if not self._template_is_observed:
            return  # Its status still describes an earlier template.
        pending = self.is_ready and self._template_is_newer
        next_image = self.template_image if pending and self.template_image != running else None
        if pending and not status.restart_pending:
            change = f"image {next_image}" if next_image else "the operator's new settings"
            message = f"The database gets {change} at its next restart: delete pod {self.name}."
            findings.events.append(("Normal", cause(Reason.RESTART_PENDING, message)))
        status.restart_pending, status.next_image = pending or None, next_image

    @property
    def _template_is_observed(self) -> bool:
        workload = self.workload
        return workload is not None and (
            workload.status.get("observedGeneration") == workload.body["metadata"]["generation"]
        )

    @property
    def _template_is_newer(self) -> bool:
        latest = self.workload and self.workload.status.get("updateRevision")
        labels = self.pod.body["metadata"]["labels"] if self.pod else {}
        return bool(latest) and labels.get("controller-revision-hash") != latest


def _postgres_container(spec: Object) -> Object:
    return next((each for each in spec.get("containers", []) if each["name"] == CONTAINER), {})
