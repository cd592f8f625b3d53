"""Copies each finished sweep into the status, once, where it outlives its Job and its pod."""

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import jobs
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.controller.status.reasons import NO_CONNECTION, WRONG_POLICY
from langgraph_persistence.controller.steps import policy
from langgraph_persistence.manifests import cronjob
from langgraph_persistence.spec.reports import Stop, SweepReport, Target
from langgraph_persistence.spec.status import Cause, PolicyStatus, Status, SweeperStatus, SweepRun

_LIMITS = (Stop.SWEEP_LIMIT, Stop.TIME_BUDGET)
_INTERRUPTED = (Stop.POLICY_CHANGED, Stop.SUSPENDED)


async def record(
    uid: str, target: Target, children: Children, status: Status, findings: Findings
) -> None:
    state = status.sweeper(target)
    present = children.all(kinds.JOB, cronjob.component(target))
    ended = [
        (outcome, job)
        for job in present
        # Another UID is a deleted resource of the same name.
        if job.uid not in state.recorded_jobs and (jobs.revision(job) or "").startswith(uid)
        if (outcome := await jobs.outcome(job, children, findings))
    ]
    for outcome, job in sorted(ended, key=lambda each: each[0].finished):
        if outcome.failure and _is_too_early(uid, job, outcome.failure, status.policy):
            # Nothing is lost with it, and left in place it would set off alerts on failed Jobs.
            with findings.step():
                await children.delete(job)
        else:
            _record_one(job, outcome, target, status)
    if ended:
        counted = {*state.recorded_jobs, *(job.uid for _, job in ended)}
        state.recorded_jobs = sorted(counted & {job.uid for job in present})


def _is_too_early(uid: str, job: CachedObject, failure: Cause, state: PolicyStatus) -> bool:
    """A sweep that began before its policy was installed says nothing about the database.

    After an upgrade, that includes one whose image came before the new image's migrations. The
    Ready condition reports the wait, and a sweep that is missed too often becomes overdue.
    """
    installed = state.installed
    return failure.reason in WRONG_POLICY | NO_CONNECTION and (
        installed is None
        or state.pending
        or jobs.revision(job) != f"{uid}/{installed.generation}"
        or jobs.created(job) < installed.time
    )


def _record_one(job: CachedObject, outcome: jobs.Outcome, target: Target, status: Status) -> None:
    state = status.sweeper(target)
    run = SweepRun(job=job.name, finished_at=outcome.finished, failure=outcome.failure)
    if failure := outcome.failure:
        if failure.reason in WRONG_POLICY | NO_CONNECTION:
            policy.schedule_reinstall(status.policy, failure)
        if failure.reason in WRONG_POLICY:
            return  # The Ready condition reports it.
    else:
        state.last_success_time = outcome.finished
        if report := outcome.report(SweepReport):
            _add_report(report, run, state)
            if target == "threads" and report.stopped not in _INTERRUPTED:
                status.policy.copy_counts(report)
    state.last_run = run


def _add_report(report: SweepReport, run: SweepRun, state: SweeperStatus) -> None:
    run.stopped, run.seconds = report.stopped, round(report.seconds, 3)
    run.deleted, run.pruned, run.failed = report.deleted, report.pruned, report.failed
    run.trimmed = report.trimmed
    state.deleted_total += report.deleted
    state.pruned_total += report.pruned
    state.trimmed_total += report.trimmed
    if report.stopped in _INTERRUPTED:
        return
    # Without a limit in the way, a backlog is only threads that are still being written.
    grew = report.stopped in _LIMITS and report.backlog > (state.backlog or 0)
    state.backlog_growth = state.backlog_growth + 1 if grew and not report.dry_run else 0
    state.backlog, state.stored_bytes = report.backlog, report.stored_bytes
    state.oldest_overdue_seconds = round(report.oldest_overdue_seconds)
    state.warnings = [cause(warning.reason, warning.message) for warning in report.warnings]
