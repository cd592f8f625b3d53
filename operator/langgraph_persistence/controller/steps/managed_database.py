"""Runs a managed database: its Secret, volume, network and StatefulSet."""

import secrets
from base64 import b64decode

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.controller.steps import database_image, volume
from langgraph_persistence.controller.steps.connection import Connection, secret_digest
from langgraph_persistence.controller.steps.database_image import ImageChooser
from langgraph_persistence.controller.steps.database_pod import DatabasePod
from langgraph_persistence.manifests import claim, network_policy, secret, service, statefulset
from langgraph_persistence.manifests.meta import digest
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import DatabaseStatus


async def converge(
    resource: Persistence,
    managed: Managed,
    default_image: str,
    children: Children,
    status: DatabaseStatus,
    findings: Findings,
) -> Connection:
    """Raises if the Secret, claim or Service can't be had: a foreign one leads to other data."""
    password_version = await _ensure_secret(resource, children)
    defaults = database_image.defaults(
        children.get(kinds.CLAIM, claim.name(resource)), default_image
    )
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
    chooser = ImageChooser(resource, managed, database, children, status, findings)
    image, requested = await chooser.choose(defaults, has_volume=volume.is_bound(data))
    desired = statefulset.build(
        resource,
        managed,
        image,
        password_version,
        requested_image=requested,
        user_ids=database.user_ids(),
    )
    # If the new template is refused, the pod of the old one goes on serving.
    with findings.step():
        if await children.ensure(desired) is not database.workload:
            database = DatabasePod.from_cache(statefulset.name(resource), children)
    blocker = await database.converge(children)
    findings.blockers += filter(None, [blocker])
    database.describe(status, findings)
    # A new claim is a new, empty database.
    return Connection(digest(data.uid), available=blocker is None)


async def _ensure_secret(resource: Persistence, children: Children) -> str:
    live = children.get(kinds.SECRET, secret.name(resource))
    kept = b64decode(live.body.get("data", {}).get("password", "")) if live else b""
    desired = secret.build(resource, kept or secrets.token_hex(24).encode())
    return secret_digest((await children.ensure(desired)).uid, desired["data"]["password"])
