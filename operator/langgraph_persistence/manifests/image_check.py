"""The Job that asks a new database image for its version, before it replaces the running one."""

from importlib.resources import files

from langgraph_persistence.manifests import job, pod, secret, service
from langgraph_persistence.manifests.meta import (
    LABEL_LIMIT,
    Object,
    child_name,
    digest,
    labels,
    metadata,
)
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.reports import Report
from langgraph_persistence.spec.resource import Persistence

COMPONENT = "image-check"
DEADLINE_SECONDS = 600
_SCRIPT = files(__package__).joinpath("image_check.sh").read_text()


class MajorVersions(Report):
    """The Job's termination message. A version that it could not find out is None."""

    image: int | None
    server: int | None


def build(resource: Persistence, managed: Managed, image: str, user: int | None) -> Object:
    """It runs where the database would, and does not mount the volume."""
    environment = {
        "PGHOST": secret.host(resource),
        "PGPORT": str(service.PORT),
        "PGUSER": secret.ROLE,
        "PGDATABASE": secret.DATABASE,
        "PGCONNECT_TIMEOUT": "3",
        "REPORT_FILE": "/dev/termination-log",
    }
    container = {
        **pod.container(job.CONTAINER, image, resource.spec.sweeper.resources),
        "command": ["sh", "-c", pod.escape(_SCRIPT)],
        "env": [
            *pod.variables(environment),
            pod.secret_variable("PGPASSWORD", secret.name(resource), "password"),
        ],
    }
    template = pod.template(
        managed,
        {"restartPolicy": "Never", "containers": [container]},
        user=user,
        labels=labels(resource, COMPONENT),
        annotations={},
        pull_secrets=managed.image_pull_secrets,
    )
    # A Job's template can't change, so any other template gets another name.
    suffix = f"{COMPONENT}-{digest(resource.metadata.uid, template)}"
    name = child_name(resource.metadata.name, suffix, LABEL_LIMIT)
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": metadata(resource, name, COMPONENT),
        "spec": job.run_once(template, DEADLINE_SECONDS),
    }
