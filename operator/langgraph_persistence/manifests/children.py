"""All the children of a resource, as far as they can be known without a cluster."""

from langgraph_persistence.manifests import (
    claim,
    configmap,
    cronjob,
    job,
    network_policy,
    policy_job,
    secret,
    service,
    statefulset,
    tls,
)
from langgraph_persistence.manifests.meta import Object, digest
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.resource import Persistence


def render(resource: Persistence, image: str) -> list[Object]:
    """The Secrets have no password or key, and digests that depend on the cluster will differ there."""
    database = resource.spec.database.chosen
    take_over = policy_job.take_over_request(resource) is not None
    attempt = digest(job.revision(resource))
    return [
        *(_database(resource, database) if isinstance(database, Managed) else []),
        configmap.build(resource),
        policy_job.build(resource, job.Image(image), attempt, take_over=take_over),
        *cronjob.build_all(resource, job.Image(image)),
    ]


def _database(resource: Persistence, managed: Managed) -> list[Object]:
    default_image = statefulset.DEFAULT_IMAGE
    return [
        secret.build(resource, password=None),
        tls.build(resource, authority=None, server=None),
        claim.build(resource, managed.storage, claim.DefaultImages(default_image, default_image)),
        service.build(resource),
        *network_policy.build_all(resource, managed),
        statefulset.build(resource, managed, managed.image or default_image, password_version=""),
    ]
