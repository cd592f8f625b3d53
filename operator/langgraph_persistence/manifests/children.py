"""All the children of a resource, as far as they can be known without a cluster."""

from langgraph_persistence.manifests import (
    backup,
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
    """The Secrets have no password or key, and digests of what is in the cluster will differ."""
    database = resource.spec.database.chosen
    take_over = policy_job.take_over_request(resource) is not None
    attempt = digest(job.revision(resource))
    return [
        *(_database(resource, database, job.Image(image)) if isinstance(database, Managed) else []),
        configmap.build(resource),
        policy_job.build(resource, job.Image(image), attempt, take_over=take_over),
        *cronjob.build_all(resource, job.Image(image)),
    ]


def _database(resource: Persistence, managed: Managed, image: job.Image) -> list[Object]:
    default_image = statefulset.DEFAULT_IMAGE
    programs = backup.Programs(
        image, managed.image or default_image, statefulset.UserIds.DEFAULT.user
    )
    children = [
        secret.build(resource, password=None),
        tls.build(resource, authority=None, server=None),
        claim.build(resource, managed.storage, claim.DefaultImages(default_image, default_image)),
        service.build(resource),
        *network_policy.build_all(resource, managed),
        statefulset.build(
            resource,
            managed,
            programs.postgres_image,
            password_version="",
            stopped=bool(managed.restore_from),
        ),
    ]
    if source := managed.restore_from:
        spec = backup.restore_spec(resource, managed, source, programs, claim_uid="")
        children.append(backup.restore(resource, spec))
    if settings := managed.backup:
        spec = backup.backup_spec(resource, managed, settings, programs, volume="")
        children.append(backup.cronjob(resource, settings, spec, suspend=False))
    return children
