"""Starts and stops sweeps: the CronJobs, sweeps under an old spec, and those asked for now."""

from datetime import datetime

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import jobs
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.manifests import cronjob, schedule
from langgraph_persistence.manifests.job import Image, revision
from langgraph_persistence.spec.names import SWEEP_NOW_ANNOTATION
from langgraph_persistence.spec.reports import Target
from langgraph_persistence.spec.resource import Persistence, Spec
from langgraph_persistence.spec.status import Status, SweeperStatus, SweepMode


async def converge(
    resource: Persistence, image: Image, children: Children, findings: Findings
) -> None:
    desired = cronjob.build_all(resource, image)
    for sweeper in desired:
        with findings.step():
            await children.ensure(sweeper)
    with findings.step():
        await children.keep_only(kinds.CRON_JOB, desired)


async def stop_outdated(resource: Persistence, children: Children, status: Status) -> None:
    """Editing or suspending a CronJob leaves its running Job alone."""
    for job in _running(children, status):
        if resource.spec.suspend or jobs.revision(job) != revision(resource):
            await children.delete(job)


async def suspend_as_they_are(children: Children, status: Status) -> None:
    """`suspend` is the brake, so it holds even when the rest of the spec can't be read."""
    for sweeper in children.all(kinds.CRON_JOB):
        if not sweeper.body["spec"]["suspend"]:
            await children.merge(sweeper, {"spec": {"suspend": True}})
    for job in _running(children, status):
        await children.delete(job)
    for target in cronjob.TARGETS:
        if status.sweeper(target).schedule:
            status.sweeper(target).mode = "Suspended"


async def start_requested_sweeps(
    resource: Persistence, image: Image, children: Children, status: Status
) -> None:
    request = resource.metadata.annotations.get(SWEEP_NOW_ANNOTATION)
    if not request or request == status.last_handled_sweep_now or resource.spec.suspend:
        return
    for target in filter(resource.spec.sweep_interval, cronjob.TARGETS):
        started = await children.ensure(cronjob.sweep_now(resource, image, target, request))
        # A CronJob's history limit covers only its own Jobs.
        for job in children.all(kinds.JOB, cronjob.component(target)):
            earlier = cronjob.is_sweep_now(job.name, target) and job.uid != started.uid
            if earlier and job.uid in status.sweeper(target).recorded_jobs:
                await children.delete(job)
    status.last_handled_sweep_now = request


def describe(resource: Persistence, target: Target, state: SweeperStatus, now: datetime) -> None:
    """Copies to the status all that its conditions need, so that they outlast an invalid spec."""
    interval = resource.spec.sweep_interval(target)
    cron = cronjob.cron(resource, target, interval) if interval else None
    mode = _mode(resource.spec, target)
    if (cron, mode) != (state.schedule, state.mode):
        state.schedule, state.mode, state.scheduled_since = cron, mode, now
    if interval:
        # One sweep may be missed, as when an edit stops it.
        state.overdue_after_seconds = 2 * 60 * schedule.period(interval) + cronjob.deadline(
            resource
        )
    else:
        state.overdue_after_seconds = state.backlog = state.oldest_overdue_seconds = None


def _mode(spec: Spec, target: Target) -> SweepMode:
    if not spec.sweep_interval(target):
        return "NoSweepInterval" if target == "store" and spec.store.ttl else "NotConfigured"
    if spec.suspend:
        return "Suspended"
    return "DryRun" if spec.retention.dry_run else "Active"


def _running(children: Children, status: Status) -> list[CachedObject]:
    return [
        job
        for target in cronjob.TARGETS
        for job in children.all(kinds.JOB, cronjob.component(target))
        if job.uid not in status.sweeper(target).recorded_jobs and not jobs.final_condition(job)
    ]
