"""Says in one condition whether a managed database is backed up, and if not, what to do."""

from datetime import timedelta

from langgraph_persistence.controller.status.findings import ConditionValue, Findings, cause
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.status import BackupStatus


def condition_value(state: BackupStatus, findings: Findings) -> ConditionValue:
    if findings.waiting_backup:
        return "False", findings.waiting_backup
    if state.last_run and (failure := state.last_run.failure):
        message = f"The last backup failed. {failure.reason}: {failure.message}"
        return "False", cause(Reason.BACKUP_FAILED, message)
    since = max(
        filter(None, (state.last_success_time, state.scheduled_since)), default=findings.now
    )
    if findings.now - since > timedelta(seconds=state.overdue_after_seconds):
        return "False", cause(
            Reason.BACKUP_OVERDUE,
            f"No backup has succeeded since {since:%Y-%m-%d %H:%M} UTC. Check the Ready condition, "
            "and `kubectl get events` for why the CronJob's pods don't run.",
        )
    if state.last_success_time is None:
        message = f'The first backup runs on the schedule "{state.schedule}", in UTC.'
        return "Unknown", cause(Reason.AWAITING_FIRST_BACKUP, message)
    summary = (
        f"Backup {state.latest} is complete." if state.latest else "The last backup succeeded."
    )
    warnings = "".join(f" {each.reason}: {each.message}" for each in state.warnings)
    return "True", cause(Reason.BACKUP_COMPLETE, summary + warnings)
