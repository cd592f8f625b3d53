"""Starts and stops sweeps: the CronJobs, sweeps under an old spec, and those asked for now."""

from datetime import datetime

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import jobs
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.controller.status.reasons import ROUTINE
from langgraph_persistence.manifests import backup, cronjob, schedule
from langgraph_persistence.manifests.job import REVISION_ANNOTATION, Image, revision
from langgraph_persistence.spec.names import SWEEP_NOW_ANNOTATION
from langgraph_persistence.spec.reports import Reason, Target
from langgraph_persistence.spec.resource import Persistence, Spec
from langgraph_persistence.spec.status import Status, SweeperStatus, SweepMode


async def converge(
    resource: Persistence,
    image: Image,
    children: Children,
    findings: Findings,
    *,
    in_force: bool,
    tls: bool,
) -> None:
    for desired in cronjob.build_all(resource, image, tls=tls):
        live = children.get(kinds.CRON_JOB, desired["metadata"]["name"])
        if live and not in_force and _would_catch_up(live, desired["spec"]["schedule"]):
            desired["spec"]["suspend"] = True
        with findings.step():
            await children.ensure(desired)


def _would_catch_up(live: CachedObject, schedule: str) -> bool:
    """Resumed, or given a new schedule, a CronJob at once starts the last run that it missed.

    That run must wait for its policy. Someone else's edit is simply undone.
    """
    spec = live.body["spec"]
    return not live.other_managers and (spec["suspend"] or spec["schedule"] != schedule)


async def stop_outdated_jobs(resource: Persistence, children: Children, status: Status) -> None:
    """Editing a CronJob leaves its running Job alone."""
    for target in cronjob.TARGETS:
        for job in running_jobs(target, children, status):
            if jobs.revision(job) != revision(resource):
                await children.delete(job)


async def stop_outdated_cronjobs(
    resource: Persistence, children: Children, findings: Findings
) -> None:
    """One that could not be updated must not go on deleting under the spec that it has."""
    wanted = {
        cronjob.name(resource.metadata.name, target): target
        for target in filter(resource.spec.sweep_interval, cronjob.TARGETS)
    }
    for live in children.all(kinds.CRON_JOB):
        if live.component == backup.BACKUP:
            continue
        template = live.body["spec"]["jobTemplate"]["spec"]["template"]["metadata"]
        with findings.step():
            if live.name not in wanted:
                await children.delete(live)
            elif template.get("annotations", {}).get(REVISION_ANNOTATION) != revision(resource):
                await pause(live, children)
    for name, target in wanted.items():
        sweeper = children.get(kinds.CRON_JOB, name)
        if sweeper and sweeper.body["spec"]["suspend"] and not resource.spec.suspend:
            message = "Sweeps resume when the resource is ready."
            findings.sweepers[target] = "Unknown", cause(Reason.AWAITING_POLICY, message)


async def pause(live: CachedObject, children: Children) -> None:
    if not live.deleting and not live.body["spec"]["suspend"]:
        await children.merge(live, {"spec": {"suspend": True}})


async def explain_waiting_jobs(children: Children, status: Status, findings: Findings) -> None:
    for target in cronjob.TARGETS:
        for job in running_jobs(target, children, status):
            waiting = await jobs.why_not_started(job, children, findings)
            if waiting and waiting.reason not in ROUTINE:
                findings.sweepers.setdefault(target, ("False", waiting))


async def start_requested_sweeps(
    resource: Persistence, image: Image, children: Children, status: Status, *, tls: bool
) -> None:
    request = resource.metadata.annotations.get(SWEEP_NOW_ANNOTATION)
    if not request or request == status.last_handled_sweep_now or resource.spec.suspend:
        return
    for target in filter(resource.spec.sweep_interval, cronjob.TARGETS):
        started = await children.ensure(
            cronjob.sweep_now(resource, image, target, request, tls=tls)
        )
        # A CronJob's history limit covers only its own Jobs.
        for job in children.all(kinds.JOB, cronjob.component(target)):
            earlier = cronjob.is_sweep_now(job.name, target) and job.uid != started.uid
            if earlier and job.uid in status.sweeper(target).recorded_jobs:
                await children.delete(job)
    status.last_handled_sweep_now = request


def describe(
    resource: Persistence, target: Target, state: SweeperStatus, now: datetime, *, suspended: bool
) -> None:
    """Copies to the status all that its conditions need, so that an invalid spec keeps them."""
    interval = resource.spec.sweep_interval(target)
    cron = cronjob.cron(resource, target, interval) if interval else None
    mode = _mode(resource.spec, target, suspended)
    if (cron, mode) != (state.schedule, state.mode):
        state.schedule, state.mode, state.scheduled_since = cron, mode, now
    if interval:
        # One sweep may be missed, as when an edit stops it.
        state.overdue_after_seconds = 2 * 60 * schedule.period(interval) + cronjob.deadline(
            resource
        )
    else:
        state.overdue_after_seconds = state.backlog = state.oldest_overdue_seconds = None


def _mode(spec: Spec, target: Target, suspended: bool) -> SweepMode:
    if not spec.sweep_interval(target):
        return "NoSweepInterval" if target == "store" and spec.store.ttl else "NotConfigured"
    if suspended:
        return "Suspended"
    return "DryRun" if spec.retention.dry_run else "Active"


def running_jobs(target: Target, children: Children, status: Status) -> list[CachedObject]:
    return [
        job
        for job in children.all(kinds.JOB, cronjob.component(target))
        if job.uid not in status.sweeper(target).recorded_jobs and jobs.is_running(job)
    ]
