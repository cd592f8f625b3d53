"""How Jobs reach the database, as far as the controller can tell without connecting."""

import hmac
from dataclasses import dataclass

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import BlockedError
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.manifests.backup import Programs
from langgraph_persistence.manifests.meta import digest
from langgraph_persistence.spec.external import External
from langgraph_persistence.spec.reports import Reason


@dataclass(frozen=True)
class Connection:
    identity: str | None = None
    """Changes whenever this may be another database. None while it is not known."""
    available: bool = False
    """Whether a Job has a chance of connecting."""
    blocked: bool = False
    """Whether a managed database's Secret, claim or Service may lead to someone else's data."""
    tls: bool = True
    """False while a managed database runs in a pod from before it had TLS."""
    programs: Programs | None = None
    """What a managed database's backups run."""
    restoring: bool = False
    restored: bool = False
    """Whether it came from a backup, and so with the policy of the resource that made that."""


def secret_digest(uid: str, value: str) -> str:
    """Keyed with the Secret's UID, so that who can't read the Secret can't try passwords on it."""
    return hmac.new(uid.encode(), value.encode(), "sha256").hexdigest()[:10]


async def external(database: External, children: Children, findings: Findings) -> Connection:
    """A user's Secrets are fetched by name: to watch them would be to receive every Secret."""
    with findings.step():
        ref, ca = database.secret_ref, database.ca_secret_ref
        versions = await _versions(ref.name, ref.used_keys, children)
        if ca:
            versions += await _versions(ca.name, [ca.key], children)
        return Connection(digest(versions), available=True)
    return Connection()


async def _versions(name: str, keys: list[str], children: Children) -> list[str]:
    secret = await children.fetch(kinds.SECRET, name)
    if secret is None:
        wanted = f"key{'s' if len(keys) > 1 else ''} {', '.join(keys)}"
        message = f"Secret {name} does not exist. Create it, with the {wanted}."
        raise BlockedError(Reason.SECRET_MISSING, message)
    data = secret.get("data", {})
    for key in keys:
        if not data.get(key):
            raise BlockedError(
                Reason.SECRET_MISSING,
                f"Secret {name} has no value for the key {key}. Add it, or name another key "
                "under spec.database.external.",
            )
    return [secret_digest(secret["metadata"]["uid"], data[key]) for key in keys]
