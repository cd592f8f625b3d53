"""Says in one condition whether a managed database is backed up, and if not, what to do."""

from langgraph_persistence.controller.status.findings import (
    ConditionValue,
    Findings,
    cause,
    overdue,
)
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.status import BackupStatus


def condition_value(state: BackupStatus, findings: Findings) -> ConditionValue:
    if findings.waiting_backup:
        return "False", findings.waiting_backup
    if state.last_run and (failure := state.last_run.failure):
        message = f"The last backup failed. {failure.reason}: {failure.message}"
        return "False", cause(Reason.BACKUP_FAILED, message)
    if late := overdue(state, Reason.BACKUP_OVERDUE, "backup", findings.now):
        return "False", late
    if state.last_success_time is None:
        message = f'The first backup runs on the schedule "{state.schedule}", in UTC.'
        return "Unknown", cause(Reason.AWAITING_FIRST_BACKUP, message)
    summary = (
        f"Backup {state.latest} is complete." if state.latest else "The last backup succeeded."
    )
    warnings = "".join(f" {each.reason}: {each.message}" for each in state.warnings)
    return "True", cause(Reason.BACKUP_COMPLETE, summary + warnings)
