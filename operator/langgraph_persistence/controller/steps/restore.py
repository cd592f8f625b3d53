"""Fills a new volume from a backup, before the database has a pod.

The claim's `origin` annotation says that it holds a whole database. Until a claim has one, a
resource with `restoreFrom` keeps its StatefulSet at zero replicas, so no client can get in.
"""

from dataclasses import dataclass

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import BlockedError
from langgraph_persistence.controller.status import jobs, pods
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.controller.steps import policy
from langgraph_persistence.controller.steps.database_pod import DatabasePod
from langgraph_persistence.manifests import backup, statefulset
from langgraph_persistence.manifests.meta import digest
from langgraph_persistence.spec.backup import RestoreReport
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.names import GROUP
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import Cause, DatabaseStatus, RestoreStatus

ORIGIN_ANNOTATION = f"{GROUP}/origin"
"""The name of the backup that filled the volume, or one of these two."""
STARTED_EMPTY = "empty"
UNKNOWN_BACKUP = "unknown"


async def stop_database(database: DatabasePod, children: Children) -> None:
    """Before a lost claim is made again: a pod that waits for it would start an empty database."""
    if database.workload and database.workload.body["spec"]["replicas"]:
        await children.merge(database.workload, {"spec": {"replicas": 0}})
    elif database.is_stopped:
        return
    raise BlockedError(Reason.RESTORING, f"Waiting for pod {database.name} to go.")


@dataclass
class Restore:
    resource: Persistence
    managed: Managed
    claim: CachedObject
    children: Children
    status: DatabaseStatus
    findings: Findings

    async def holds_volume(self, database: DatabasePod) -> bool:
        """Whether the database must not run. Also records where its data came from."""
        origin = self.claim.annotation(ORIGIN_ANNOTATION)
        if not origin and (origin := STARTED_EMPTY if database.is_ready else await self._result()):
            patch = {"metadata": {"annotations": {ORIGIN_ANNOTATION: origin}}}
            await self.children.merge(self.claim, patch)
        self._describe(origin)
        if self.managed.restore_from and not origin:
            return True
        self.status.restore = None
        # Even a finished pod would keep the claim from being deleted.
        await self._delete_jobs()
        return not origin and any(
            "terminated" not in pods.container(pod, statefulset.CONTAINER).get("state", {})
            for pod in self._pods
        )

    async def user_ids(self, database: DatabasePod) -> statefulset.UserIds:
        """The Job's pod is the first to run as the database's user, so it meets any refusal."""
        stand_in = DatabasePod(database.name, database.workload, next(iter(self._pods), None))
        for job in self.children.all(kinds.JOB, backup.RESTORE):
            stand_in.refusal = await jobs.why_not_started(job, self.children, self.findings)
        return stand_in.user_ids()

    async def converge(self, programs: backup.Programs, database: DatabasePod) -> Cause:
        """Returns why the resource is not ready."""
        waiting = cause(Reason.RESTORING, "Waiting for the volume's last pod to go.")
        if not (source := self.managed.restore_from) or self.claim.deleting:
            await self._delete_jobs()
            return waiting
        spec = backup.restore_spec(self.resource, self.managed, source, programs, self.claim.uid)
        intent, state = digest(spec), self.status.restore
        if state is None or state.intent != intent:
            state = self.status.restore = RestoreStatus(intent=intent)
        desired = backup.restore(self.resource, spec, intent, state.failures)
        job = self.children.get(kinds.JOB, desired["metadata"]["name"])
        if job is None:
            if state.failure and state.retry_at and self.findings.now < state.retry_at:
                return state.failure
            await self._delete_jobs()
            if self._pods or not database.is_stopped:
                return state.failure or waiting
            job = await self.children.ensure(desired)
        ended = await jobs.outcome(job, self.children, self.findings)
        if ended and ended.failure:
            state.failure = cause(
                ended.failure.reason, f"The restore failed: {ended.failure.message}"
            )
            state.retry_at = self.findings.now + policy.retry_delay(state.failures)
            state.failures += 1
        running = cause(Reason.RESTORING, f"Restoring with Job {job.name}. {pods.SEE_EVENTS}")
        not_started = await jobs.why_not_started(job, self.children, self.findings)
        return not_started or state.failure or running

    async def _result(self) -> str | None:
        """What a Job that succeeded has found or put on this claim."""
        for job in self.children.all(kinds.JOB, backup.RESTORE):
            if job.template_annotation(backup.CLAIM_ANNOTATION) == self.claim.uid:
                ended = await jobs.outcome(job, self.children, self.findings)
                if ended and not ended.failure:
                    report = ended.report(RestoreReport)
                    return (report.name or STARTED_EMPTY) if report else UNKNOWN_BACKUP
        return None

    def _describe(self, origin: str | None) -> None:
        restored = None if origin == STARTED_EMPTY else origin
        skipped = bool(
            self.managed.restore_from and origin == STARTED_EMPTY and not self.claim.deleting
        )
        if restored and not self.status.restored_from:
            event = cause(Reason.RESTORED, f"The volume holds backup {restored}.")
            self.findings.events.append(("Normal", event))
        if skipped and not self.status.restore_skipped:
            message = (
                f"Nothing is restored, as claim {self.claim.name} already holds a database. "
                "restoreFrom acts only on a new volume."
            )
            self.findings.events.append(("Warning", cause(Reason.RESTORE_SKIPPED, message)))
        self.status.restored_from, self.status.restore_skipped = restored, skipped or None

    @property
    def _pods(self) -> list[CachedObject]:
        return self.children.all(kinds.POD, backup.RESTORE)

    async def _delete_jobs(self) -> None:
        for job in self.children.all(kinds.JOB, backup.RESTORE):
            await self.children.delete(job)
