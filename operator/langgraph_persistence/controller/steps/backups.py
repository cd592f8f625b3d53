"""Schedules a managed database's backups, starts those that are owed, and records each result."""

from datetime import datetime, timedelta

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import BlockedError
from langgraph_persistence.controller.status import jobs
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.controller.status.reasons import ROUTINE
from langgraph_persistence.controller.steps.connection import Connection
from langgraph_persistence.manifests import backup, claim, schedule
from langgraph_persistence.manifests.meta import Object, digest
from langgraph_persistence.spec.backup import Backup, BackupReport
from langgraph_persistence.spec.names import BACKUP_NOW_ANNOTATION
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import BackupRun, BackupStatus, Status

FIRST_RETRY = timedelta(minutes=5)
WAIT_FOR_NODE = timedelta(seconds=20)


async def record(children: Children, state: BackupStatus | None, findings: Findings) -> None:
    """Needs no valid spec, as the CronJob goes on without one."""
    if state is None:
        return
    present, ended = children.all(kinds.JOB, backup.BACKUP), []
    for job in present:
        if job.uid in state.recorded_jobs or not _is_current(job, state):
            continue
        if outcome := await jobs.outcome(job, children, findings):
            ended.append((outcome, job))
            continue
        waiting = await jobs.why_not_started(job, children, findings)
        # A pod has no node for its first seconds, but also while its claim does not exist.
        is_new = findings.now - jobs.created(job) < WAIT_FOR_NODE
        if waiting and not (is_new and waiting.reason in ROUTINE):
            findings.waiting_backup = waiting
    for outcome, job in sorted(ended, key=lambda each: each[0].finished):
        _record_one(job, outcome, state, findings)
    counted = {*state.recorded_jobs, *(job.uid for _, job in ended)}
    state.recorded_jobs = sorted(counted & {job.uid for job in present})


def _record_one(
    job: CachedObject, outcome: jobs.Outcome, state: BackupStatus, findings: Findings
) -> None:
    state.last_run = BackupRun(job=job.name, finished_at=outcome.finished, failure=outcome.failure)
    if outcome.failure:
        # The next scheduled backup may be a day away.
        state.retry_at = outcome.finished + FIRST_RETRY * 2 ** min(state.failures, 8)
        state.failures += 1
        return
    state.last_success_time, state.failures, state.retry_at = outcome.finished, 0, None
    report = outcome.report(BackupReport)
    state.latest = report.name if report else None
    if report:
        state.size_bytes, state.kept = report.size_bytes, report.kept
        known = {each.reason for each in state.warnings}
        state.warnings = [cause(each.reason, each.message) for each in report.warnings]
        findings.events += [
            ("Warning", each) for each in state.warnings if each.reason not in known
        ]


async def converge(
    resource: Persistence,
    database: Connection,
    children: Children,
    status: Status,
    findings: Findings,
) -> None:
    managed = resource.spec.database.managed
    if not managed or not (settings := managed.backup):
        status.backup = None
        for kind in kinds.CRON_JOB, kinds.JOB:
            for child in children.all(kind, backup.BACKUP):
                await children.delete(child)
        return
    if not database.programs or not (volume := database.identity):
        return
    if settings.destination.claim_name == claim.name(resource):
        raise BlockedError(
            Reason.INVALID_INPUT,
            "Backups on the database's own volume would be lost with it. Name another claim in "
            "spec.database.managed.backup.destination.claimName.",
        )
    old = status.backup
    running = old is not None and _running(children, old)
    state = status.backup = _describe(
        resource, settings, volume, old, findings.now, running=running
    )
    spec = backup.backup_spec(
        resource, managed, settings, database.programs, volume, tls=database.tls
    )
    await children.ensure(backup.cronjob(resource, settings, spec, suspend=database.restoring))
    for job in children.all(kinds.JOB, backup.BACKUP):
        if not _is_current(job, state):
            findings.waiting_backup = None
            await children.delete(job)
    if database.available and not _running(children, state):
        await _start_if_owed(resource, spec, children, state, findings.now)


def _describe(
    resource: Persistence,
    settings: Backup,
    volume: str,
    old: BackupStatus | None,
    now: datetime,
    *,
    running: bool,
) -> BackupStatus:
    """Copies to the status all that its condition needs, so that an invalid spec keeps it."""
    place = digest(volume, settings.destination.url, settings.destination.claim_name)
    state = old if old and old.place == place else BackupStatus(place=place)
    if old:
        state.last_handled_backup_now = old.last_handled_backup_now
    wanted = backup.settings_digest(resource, settings, volume)
    if old and old.settings != wanted and (old.failures or running):
        state.retry_at = now  # The edit may be the remedy, and it stops a backup that is running.
    if state.schedule != (cron := backup.cron(resource, settings)):
        state.schedule, state.scheduled_since = cron, now
    state.settings = wanted
    state.overdue_after_seconds = 60 * (schedule.long_period(settings.interval_minutes) * 2 + 60)
    return state


async def _start_if_owed(
    resource: Persistence, spec: Object, children: Children, state: BackupStatus, now: datetime
) -> None:
    request = resource.metadata.annotations.get(BACKUP_NOW_ANNOTATION) or None
    is_requested = request not in (None, state.last_handled_backup_now)
    if is_requested or (state.retry_at and state.retry_at <= now):
        last = state.last_run and state.last_run.job
        await children.ensure(backup.backup_now(resource, spec, request, state.settings, last))
        state.last_handled_backup_now, state.retry_at = request, None


def _is_current(job: CachedObject, state: BackupStatus) -> bool:
    return job.template_annotation(backup.SETTINGS_ANNOTATION) == state.settings


def _running(children: Children, state: BackupStatus) -> bool:
    present = children.all(kinds.JOB, backup.BACKUP)
    return any(job.uid not in state.recorded_jobs and not job.deleting for job in present)
