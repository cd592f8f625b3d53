"""Says in one condition per sweeper whether its data is expiring, and if not, what to do."""

from datetime import datetime

from langgraph_persistence.controller.status.findings import ConditionValue, cause, overdue
from langgraph_persistence.spec.reports import Reason, Stop, Target
from langgraph_persistence.spec.status import Cause, Status, SweeperStatus

GROWING_AFTER_SWEEPS = 3

USER_CHOICES = {
    Reason.NOT_CONFIGURED: "Nothing is swept, because the spec has no {block} block.",
    Reason.NO_SWEEP_INTERVAL: "The store is not swept. Set store.ttl.sweep_interval_minutes.",
    Reason.SUSPENDED: "Sweeps are stopped until spec.suspend is false.",
    Reason.DRY_RUN: "Sweeps delete nothing until spec.retention.dryRun is false. "
    "The backlog is what would go.",
}
"""Reasons that are the user's own choice, and so no cause for a warning."""


def condition_value(target: Target, status: Status, now: datetime) -> ConditionValue:
    state = status.sweeper(target)
    sweeping = state.mode in ("Active", "DryRun")
    if sweeping and (problem := _problem(state, now)):
        return "False", problem
    if state.mode != "Active":
        block = "checkpointer.ttl" if target == "threads" else "store.ttl"
        return "False", cause(state.mode, USER_CHOICES[Reason(state.mode)].format(block=block))
    if status.policy.installed is None:
        return "Unknown", cause(
            Reason.AWAITING_POLICY, "Nothing is swept until the resource is ready."
        )
    if warnings := _warnings(target, state):
        return "False", cause(warnings[0].reason, " ".join(each.message for each in warnings))
    if state.last_run is None:
        message = f'The first sweep runs on the schedule "{state.schedule}", in UTC.'
        return "Unknown", cause(Reason.AWAITING_FIRST_SWEEP, message + _delays(target, status))
    if state.last_run.stopped == Stop.NO_TABLES:
        return "Unknown", cause(
            Reason.NO_TABLES,
            "The last sweep found no tables. If the application has run its setup(), check that it "
            "uses this database and schema.",
        )
    return "True", cause(Reason.SWEPT, _summary(target, status) + _delays(target, status))


def _problem(state: SweeperStatus, now: datetime) -> Cause | None:
    if state.last_run and (failure := state.last_run.failure):
        return cause(
            Reason.SWEEP_FAILED, f"The last sweep failed. {failure.reason}: {failure.message}"
        )
    return overdue(state, Reason.SWEEP_OVERDUE, "sweep", now)


def _warnings(target: Target, state: SweeperStatus) -> list[Cause]:
    if state.backlog_growth < GROWING_AFTER_SWEEPS:
        return state.warnings
    limit = ", raise sweep_limit" if target == "threads" else ""
    message = (
        f"More expires than the sweeps remove, and {state.backlog} are waiting. Shorten "
        f"sweep_interval_minutes{limit} or raise spec.sweeper.timeBudgetSeconds."
    )
    return [cause(Reason.BACKLOG_GROWING, message), *state.warnings]


def _summary(target: Target, status: Status) -> str:
    run = status.sweeper(target).last_run
    if run is None or run.deleted is None:
        return "The last sweep succeeded. Its pod was gone before its counts were read."
    if target == "store":
        return f"Items deleted by the last sweep: {run.deleted}."
    summary = f"Threads deleted by the last sweep: {run.deleted}, pruned: {run.pruned}"
    summary += f", trimmed: {run.trimmed}." if run.trimmed else "."
    if existing := status.policy.existing_threads:
        summary += f" From before the policy, and kept unless includeExisting is set: {existing}."
    return summary


def _delays(target: Target, status: Status) -> str:
    sentences = status.policy.describe_delays("retention.threads.includeExisting")
    return "".join(f" {each}" for each in sentences) if target == "threads" else ""
