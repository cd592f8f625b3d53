"""The Job that installs a resource's policy in its database."""

from langgraph_persistence.manifests import job
from langgraph_persistence.manifests.meta import LABEL_LIMIT, Object, child_name
from langgraph_persistence.spec.names import TAKE_OVER_ANNOTATION
from langgraph_persistence.spec.resource import Persistence

COMPONENT = "policy"
DEADLINE_SECONDS = 3600
"""Adopting a large database can take longer; the next attempt goes on where this one stopped."""


def name(resource: Persistence, attempt: str) -> str:
    return child_name(resource.metadata.name, f"policy-{attempt}", LABEL_LIMIT)


def build(
    resource: Persistence, image: job.Image, attempt: str, *, take_over: bool, tls: bool = True
) -> Object:
    spec = job.spec(
        resource,
        image,
        component=COMPONENT,
        args=["apply"],
        options={"LGPERSIST_TAKE_OVER": "true"} if take_over else {},
        deadline=DEADLINE_SECONDS,
        tls=tls,
    )
    return job.single(resource, name(resource, attempt), COMPONENT, spec)


def take_over_request(resource: Persistence) -> str | None:
    value = resource.metadata.annotations.get(TAKE_OVER_ANNOTATION, "")
    return None if value.lower() in ("", "false", "no", "0") else value
