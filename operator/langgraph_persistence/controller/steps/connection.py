"""How Jobs reach the database, as far as the controller can tell without connecting."""

import hmac
from dataclasses import dataclass

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import BlockedError
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.manifests.meta import digest
from langgraph_persistence.spec.database import CaRef, External, UriRef
from langgraph_persistence.spec.reports import Reason


@dataclass(frozen=True)
class Connection:
    identity: str | None = None
    """Changes whenever this may be another database. None while it is not known."""
    available: bool = False
    """Whether a Job has a chance of connecting."""


def secret_digest(uid: str, value: str) -> str:
    """Keyed with the Secret's UID, so that who can't read the Secret can't try passwords on it."""
    return hmac.new(uid.encode(), value.encode(), "sha256").hexdigest()[:10]


async def external(database: External, children: Children, findings: Findings) -> Connection:
    """A user's Secrets are fetched by name: to watch them would be to receive every Secret."""
    with findings.step():
        refs: list[UriRef | CaRef] = [database.secret_ref]
        refs += filter(None, [database.ca_secret_ref])
        return Connection(digest([await _version(ref, children) for ref in refs]), available=True)
    return Connection()


async def _version(ref: UriRef | CaRef, children: Children) -> str:
    secret = await children.api.get(kinds.SECRET.path(children.key.namespace, ref.name))
    if secret is None:
        raise BlockedError(
            Reason.SECRET_MISSING,
            f"Secret {ref.name} does not exist. Create it, with the key {ref.key}.",
        )
    if not (value := secret.get("data", {}).get(ref.key)):
        raise BlockedError(
            Reason.SECRET_MISSING,
            f"Secret {ref.name} has no value for the key {ref.key}. Add it, or name another key "
            "under spec.database.external.",
        )
    return secret_digest(secret["metadata"]["uid"], value)
