"""Runs a managed database: its Secrets, volume, network and StatefulSet."""

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.controller.steps import database_image, database_secrets, restore, volume
from langgraph_persistence.controller.steps.connection import Connection
from langgraph_persistence.controller.steps.database_image import ImageChooser
from langgraph_persistence.controller.steps.database_pod import DatabasePod
from langgraph_persistence.manifests import claim, network_policy, service, statefulset
from langgraph_persistence.manifests.backup import Programs
from langgraph_persistence.manifests.job import Image
from langgraph_persistence.manifests.meta import digest
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import DatabaseStatus


async def converge(
    resource: Persistence,
    managed: Managed,
    own_image: Image,
    default_image: str,
    children: Children,
    status: DatabaseStatus,
    findings: Findings,
) -> Connection:
    """Raises if the Secret, claim or Service can't be had: a foreign one leads to other data."""
    password_version = await database_secrets.converge(resource, managed.tls, children, findings)
    live_claim = children.get(kinds.CLAIM, claim.name(resource))
    if managed.restore_from and not live_claim:
        database = DatabasePod.from_cache(statefulset.name(resource), children)
        await restore.stop_database(database, children)
    defaults = database_image.defaults(live_claim, default_image)
    data = await volume.converge(resource, managed.storage, defaults, children, findings)
    status.capacity = volume.capacity(data)
    await children.ensure(service.build(resource))
    with findings.step():
        policies = network_policy.build_all(resource, managed)
        for policy in policies:
            await children.ensure(policy)
        await children.keep_only(kinds.NETWORK_POLICY, policies)

    database = DatabasePod.from_cache(statefulset.name(resource), children)
    await database.find_refusal(children, findings)
    restorer = restore.Restore(resource, managed, data, children, status, findings)
    restoring = await restorer.holds_volume(database)
    user_ids = await restorer.user_ids(database) if restoring else database.user_ids()
    chooser = ImageChooser(resource, managed, database, children, status, findings)
    image, requested = await chooser.choose(
        defaults, has_volume=volume.is_bound(data) and not restoring
    )
    desired = statefulset.build(
        resource,
        managed,
        image,
        password_version,
        requested_image=requested,
        user_ids=user_ids,
        stopped=restoring,
    )
    # If the new template is refused, the pod of the old one goes on serving.
    with findings.step():
        if await children.ensure(desired) is not database.workload:
            database = DatabasePod.from_cache(statefulset.name(resource), children)
    programs = Programs(own_image, image, user_ids.user)
    blocker = await (
        restorer.converge(programs, database) if restoring else database.converge(children)
    )
    findings.blockers += filter(None, [blocker])
    database.describe(status, findings)
    # A new claim is a new, empty database.
    return Connection(
        digest(data.uid),
        available=blocker is None,
        tls=database.offers_tls,
        # The image that is running is known to be there, and to have the server's version.
        programs=programs._replace(postgres_image=status.image or image),
        restoring=restoring,
        restored=status.restored_from is not None,
    )
