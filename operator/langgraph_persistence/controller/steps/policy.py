"""Gets the policy into the database, with one Job after another until one succeeds.

All state is in `status.policy`, and a Job's name follows from it. So a controller that is killed
between creating a Job and writing the status finds that Job again.
"""

from datetime import timedelta

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import jobs, pods
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.controller.status.reasons import NO_CONNECTION, WRONG_POLICY
from langgraph_persistence.controller.steps.connection import Connection
from langgraph_persistence.manifests import policy_job
from langgraph_persistence.manifests.job import Image, revision
from langgraph_persistence.manifests.meta import digest
from langgraph_persistence.spec.reports import ApplyReport, Reason
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import Cause, Installed, PolicyStatus, Status

FIRST_RETRY_SECONDS = 5
LAST_RETRY_SECONDS = 300

_THREAD_WARNINGS = {
    Reason.THREADS_KEPT,
    Reason.RULE_KEY_UNSEEN,
    Reason.ALSO_DELETE_BLOCKED,
    Reason.MISSING_INDEX,
}


def in_force(resource: Persistence, connection: Connection, state: PolicyStatus) -> bool:
    """Stays true while the same policy is installed again for a new operator image."""
    installed, wanted = state.installed, (resource.metadata.generation, connection.identity)
    return installed is not None and (installed.generation, installed.connection) == wanted


def awaits(job: CachedObject, state: PolicyStatus) -> bool:
    """Whether this Job's outcome is still to be recorded."""
    return state.pending and job.name.endswith(_attempt_id(state))


def retry_delay(earlier_failures: int) -> timedelta:
    return timedelta(seconds=min(FIRST_RETRY_SECONDS * 2**earlier_failures, LAST_RETRY_SECONDS))


def schedule_reinstall(state: PolicyStatus, failure: Cause) -> None:
    """A sweep found no database or another policy. A new installation fixes or explains it."""
    state.installed, state.failure, state.pending = None, failure, True
    state.attempt += 1


async def converge(
    resource: Persistence,
    image: Image,
    connection: Connection,
    children: Children,
    status: Status,
    findings: Findings,
) -> None:
    state = status.policy
    take_over = policy_job.take_over_request(resource)
    intent = digest(revision(resource), connection.identity, image.name, take_over)
    if connection.identity and intent != state.intent:
        state.intent, state.pending = intent, True
        state.failures, state.failure, state.retry_at = 0, None, None
        state.attempt += 1
    attempt = _attempt_id(state)
    job = children.get(kinds.JOB, policy_job.name(resource, attempt))
    due = state.pending and (state.retry_at is None or state.retry_at <= findings.now)
    with findings.step():
        if job is None and due and connection.available:
            # Once only: two resources that kept the annotation would take turns for ever.
            taking_over = take_over not in (None, state.last_handled_take_over)
            taking_over |= connection.restored and state.restore_taken_over != connection.identity
            job = await children.ensure(
                policy_job.build(
                    resource, image, attempt, take_over=taking_over, tls=connection.tls
                )
            )
    with findings.step():
        await _remove_others(resource, job, children)
    if job and state.pending and connection.identity:
        ended = None
        with findings.step():
            ended = await jobs.outcome(job, children, findings)
        if ended and ended.failure:
            _record_failure(state, ended.failure, findings)
        elif ended:
            _record_success(resource, connection.identity, ended, status)
            state.last_handled_take_over = take_over
            state.restore_taken_over = connection.identity if connection.restored else None
    if connection.available and not in_force(resource, connection, state):
        findings.blockers.append(await _why_waiting(state, job, children, findings))


def _attempt_id(state: PolicyStatus) -> str:
    return digest(state.intent, state.attempt)


async def _remove_others(
    resource: Persistence, current: CachedObject | None, children: Children
) -> None:
    """An older spec's Job must stop at once. A finished one keeps its log until it is replaced."""
    for job in children.all(kinds.JOB, policy_job.COMPONENT):
        obsolete = jobs.revision(job) != revision(resource) and not jobs.final_condition(job)
        if obsolete or (current and job.uid != current.uid):
            await children.delete(job)


def _record_failure(state: PolicyStatus, failure: Cause, findings: Findings) -> None:
    if failure.reason in WRONG_POLICY | NO_CONNECTION:
        state.installed = None
    elif state.installed and not state.failures:
        findings.events.append(("Warning", failure))
    state.failure, state.retry_at = failure, findings.now + retry_delay(state.failures)
    state.failures += 1
    state.attempt += 1


def _record_success(
    resource: Persistence, connection: str, ended: jobs.Outcome, status: Status
) -> None:
    state, generation = status.policy, resource.metadata.generation
    report = ended.report(ApplyReport)
    if report:
        state.copy_counts(report)
    # The sweeps' warnings were about the old policy, which this one may be the remedy for.
    if report and (state.installed is None or state.installed.generation != generation):
        warnings = [cause(each.reason, each.message) for each in report.warnings]
        status.threads.warnings = [each for each in warnings if each.reason in _THREAD_WARNINGS]
        status.store.warnings = [each for each in warnings if each.reason not in _THREAD_WARNINGS]
    state.installed = Installed(
        generation=generation,
        connection=connection,
        time=ended.finished,
        schema_name=report.schema_name if report else None,
    )
    state.pending, state.failures, state.failure, state.retry_at = False, 0, None, None


async def _why_waiting(
    state: PolicyStatus, job: CachedObject | None, children: Children, findings: Findings
) -> Cause:
    if (
        job
        and awaits(job, state)
        and (not_started := await jobs.why_not_started(job, children, findings))
    ):
        return not_started
    by = f" with Job {job.name}" if job else ""
    return state.failure or cause(
        Reason.PROGRESSING, f"Installing the policy{by}. {pods.SEE_EVENTS}"
    )
