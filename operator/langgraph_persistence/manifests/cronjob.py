"""The sweepers: a CronJob for each target, and the Job for a sweep that is asked for now."""

from langgraph_persistence.manifests import job, schedule
from langgraph_persistence.manifests.meta import (
    LABEL_LIMIT,
    WORKLOAD_LIMIT,
    Object,
    child_name,
    digest,
)
from langgraph_persistence.spec.reports import Target
from langgraph_persistence.spec.resource import Persistence

TARGETS: tuple[Target, ...] = ("threads", "store")
START_ALLOWANCE_SECONDS = 300
"""For scheduling the pod, pulling its image and connecting, on top of the time budget."""


def component(target: Target) -> str:
    return f"sweep-{target}"


def name(resource_name: str, target: Target) -> str:
    return child_name(resource_name, component(target), WORKLOAD_LIMIT)


def deadline(resource: Persistence) -> int:
    return resource.spec.sweeper.time_budget_seconds + START_ALLOWANCE_SECONDS


def cron(resource: Persistence, target: Target, interval: int) -> str:
    owner = resource.metadata
    return schedule.cron(interval, f"{owner.namespace}/{owner.name}/{target}")


def build_all(resource: Persistence, image: job.Image, *, tls: bool = True) -> list[Object]:
    return [
        _build(resource, image, target, interval, tls)
        for target in TARGETS
        if (interval := resource.spec.sweep_interval(target))
    ]


def sweep_now(
    resource: Persistence, image: job.Image, target: Target, request: str, *, tls: bool = True
) -> Object:
    suffix = f"{component(target)}-now-{digest(resource.metadata.uid, request)}"
    job_name = child_name(resource.metadata.name, suffix, LABEL_LIMIT)
    return job.single(
        resource, job_name, component(target), _job_spec(resource, image, target, tls)
    )


def is_sweep_now(job_name: str, target: Target) -> bool:
    return job_name.rpartition("-")[0].endswith(f"{component(target)}-now")


def _build(
    resource: Persistence, image: job.Image, target: Target, interval: int, tls: bool
) -> Object:
    return job.scheduled(
        resource,
        name(resource.metadata.name, target),
        component(target),
        cron(resource, target, interval),
        _job_spec(resource, image, target, tls),
        suspend=resource.spec.suspend,
    )


def _job_spec(resource: Persistence, image: job.Image, target: Target, tls: bool) -> Object:
    return job.spec(
        resource,
        image,
        component=component(target),
        args=["sweep", target],
        options={"LGPERSIST_TIME_BUDGET": str(resource.spec.sweeper.time_budget_seconds)},
        deadline=deadline(resource),
        tls=tls,
    )
