"""Deletes the Jobs that Kubernetes would leave in the way, once the status has their results."""

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import jobs, pods
from langgraph_persistence.controller.steps import policy
from langgraph_persistence.manifests import backup, cronjob, policy_job
from langgraph_persistence.spec.status import BackupStatus, Status, SweeperStatus


async def remove(children: Children, written: Status) -> None:
    """An injected sidecar would keep its Job open until the deadline, and hold up the next one."""
    for job in children.all(kinds.JOB, policy_job.COMPONENT):
        if not policy.awaits(job, written.policy) and jobs.is_held_by_sidecar(job, children):
            await children.delete(job)
    for target in cronjob.TARGETS:
        state = written.sweeper(target)
        for job in children.all(kinds.JOB, cronjob.component(target)):
            if job.uid in state.recorded_jobs and (
                jobs.is_held_by_sidecar(job, children) or _is_old_failure(job, state)
            ):
                await children.delete(job)
    if written.backup:
        for job in children.all(kinds.JOB, backup.BACKUP):
            if job.uid in written.backup.recorded_jobs and (
                jobs.is_held_by_sidecar(job, children) or _is_old_backup(job, written.backup)
            ):
                await children.delete(job)


def _is_old_backup(job: CachedObject, state: BackupStatus) -> bool:
    """Only the last stays, for its log. A CronJob's history limit covers only its own Jobs."""
    return state.last_run is not None and job.name != state.last_run.job


def _is_old_failure(job: CachedObject, state: SweeperStatus) -> bool:
    """Alerts on failed Jobs fire for as long as one exists."""
    if not pods.condition(job, "Failed"):
        return False
    run = state.last_run
    succeeded_since = run is not None and not run.failure and jobs.created(job) <= run.finished_at
    return succeeded_since or state.schedule is None
