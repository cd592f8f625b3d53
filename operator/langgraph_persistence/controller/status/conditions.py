"""Turns a reconcile's findings into conditions, and changes of conditions into events.

The contract is Flux's: Ready is always there, and Reconciling or Stalled only while it is true.
"""

from langgraph_persistence.controller.status import backed_up, expiry
from langgraph_persistence.controller.status.findings import ConditionValue, Findings, cause
from langgraph_persistence.controller.status.reasons import ROUTINE, STALLING
from langgraph_persistence.spec.reports import Reason, Target
from langgraph_persistence.spec.status import Cause, Condition, Status

_READY = cause(Reason.POLICY_IN_FORCE, "The database answers, and the policy is in force.")
_SWEEPER_CONDITIONS: dict[Target, str] = {"threads": "ThreadsExpiring", "store": "StoreExpiring"}
# A conflict comes and goes with each correction, so it posts its one event itself.
_NO_WARNING = {*ROUTINE, *expiry.USER_CHOICES, Reason.CHILD_CONFLICT}


def summarize(status: Status, generation: int, findings: Findings) -> None:
    values = _readiness(findings.blockers) | {
        kind: findings.sweepers.get(target) or expiry.condition_value(target, status, findings.now)
        for target, kind in _SWEEPER_CONDITIONS.items()
    }
    if status.backup:
        values["BackedUp"] = backed_up.condition_value(status.backup, findings)
    since = {(old.type, old.status): old.last_transition_time for old in status.conditions}
    status.conditions = [
        Condition(
            type=kind,
            status=holds,
            reason=reported.reason,
            message=reported.message,
            observed_generation=generation,
            last_transition_time=since.get((kind, holds), findings.now),
        )
        for kind, (holds, reported) in values.items()
    ]
    status.observed_generation = generation
    sweepers = (status.threads, status.store)
    status.last_sweep_time = max(
        filter(None, (s.last_success_time for s in sweepers)), default=None
    )
    backlogs = [sweeper.backlog for sweeper in sweepers if sweeper.backlog is not None]
    status.backlog = sum(backlogs) if backlogs else None


def new_events(before: list[Condition], after: list[Condition]) -> list[tuple[str, Cause]]:
    """The events to post, with their type: one when a reason appears, and none while it lasts."""
    known = {(old.type, old.reason) for old in before}
    events: list[tuple[str, Cause]] = []
    for condition in after:
        if (condition.type, condition.reason) in known:
            continue
        if (condition.type, condition.status) == ("Ready", "True"):
            events.append(("Normal", condition))
        elif condition.status == "False" and condition.reason not in _NO_WARNING:
            events.append(("Warning", condition))
    return events


def _readiness(blockers: list[Cause]) -> dict[str, ConditionValue]:
    if not blockers:
        return {"Ready": ("True", _READY)}
    worst = min(blockers, key=lambda each: (each.reason not in STALLING, each.reason in ROUTINE))
    if worst.reason in STALLING:
        return {"Ready": ("False", worst), "Stalled": ("True", worst)}
    progress = Reason.PROGRESSING if worst.reason in ROUTINE else Reason.PROGRESSING_WITH_RETRY
    return {"Ready": ("False", worst), "Reconciling": ("True", cause(progress, worst.message))}
