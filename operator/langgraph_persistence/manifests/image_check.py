"""The Job that asks a new database image for its version, before it replaces the running one."""

from langgraph_persistence.manifests import job, pod
from langgraph_persistence.manifests.meta import (
    LABEL_LIMIT,
    Object,
    child_name,
    digest,
    labels,
)
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.reports import Report
from langgraph_persistence.spec.resource import Persistence

COMPONENT = "image-check"
DEADLINE_SECONDS = 600
_COMMAND = pod.script("image_check")


class MajorVersions(Report):
    """The Job's termination message. A version that it could not find out is None."""

    image: int | None
    server: int | None


def build(
    resource: Persistence, managed: Managed, image: str, user: int | None, *, tls: bool
) -> Object:
    """It runs where the database would, and does not mount the volume."""
    container = {
        **pod.container(job.CONTAINER, image, resource.spec.sweeper.resources),
        "command": _COMMAND,
        "env": pod.variables({"REPORT_FILE": pod.REPORT_FILE}),
    }
    pod_spec = {"restartPolicy": "Never", "containers": [container]}
    job.connect_libpq(resource, container, pod_spec, tls=tls)
    template = pod.template(
        managed,
        pod_spec,
        user=user,
        labels=labels(resource, COMPONENT),
        annotations={},
        pull_secrets=managed.image_pull_secrets,
    )
    # A Job's template can't change, so any other template gets another name.
    suffix = f"{COMPONENT}-{digest(resource.metadata.uid, template)}"
    name = child_name(resource.metadata.name, suffix, LABEL_LIMIT)
    return job.single(resource, name, COMPONENT, job.run_once(template, DEADLINE_SECONDS))
