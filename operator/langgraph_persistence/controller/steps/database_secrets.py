"""Keeps a managed database's two Secrets: the server's certificate, and what its clients need.

A user's certificate is checked and then copied. So a bad one never reaches the server, and the pod
needs no restart when the source changes.
"""

import secrets
from base64 import b64decode
from datetime import datetime, timedelta

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import BlockedError
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.controller.steps import certificates
from langgraph_persistence.controller.steps.connection import secret_digest
from langgraph_persistence.manifests import secret, tls
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.manifests.tls import KeyPair
from langgraph_persistence.spec.database import Tls
from langgraph_persistence.spec.names import GROUP
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.resource import Persistence

OLD_CA_UNTIL_ANNOTATION = f"{GROUP}/old-ca-until"
OLD_CA_TRUSTED_FOR = timedelta(hours=1)
"""The server shows its old certificate until the kubelet has brought it the new one."""


async def converge(
    resource: Persistence, settings: Tls, children: Children, findings: Findings
) -> str:
    """Returns a version that changes with the password."""
    live = children.get(kinds.SECRET, secret.name(resource))
    kept = _data(live.body if live else None)
    authority = await _ensure_certificate(resource, settings, children, findings)
    trusted = kept.get("ca.crt", b"")
    until = live.annotation(OLD_CA_UNTIL_ANNOTATION) if live else None
    if authority:
        trusted, until = _bundle(authority, trusted, until, findings.now)
    password = kept.get("password") or secrets.token_hex(24).encode()
    desired = secret.build(resource, password, trusted)
    if until:
        desired["metadata"]["annotations"] = {OLD_CA_UNTIL_ANNOTATION: until}
    return secret_digest((await children.ensure(desired)).uid, desired["data"]["password"])


def _bundle(
    authority: bytes, trusted: bytes, until: str | None, now: datetime
) -> tuple[bytes, str | None]:
    """What clients trust: the CA, followed for a while by those that it has replaced."""
    if trusted and not trusted.startswith(authority):
        return authority + trusted.replace(authority, b""), (now + OLD_CA_TRUSTED_FOR).isoformat()
    if trusted and until and now.isoformat() < until:
        return trusted, until
    return authority, None


async def _ensure_certificate(
    resource: Persistence, settings: Tls, children: Children, findings: Findings
) -> bytes:
    """Returns the CA of the certificate that the server gets, or nothing if that is as it was."""
    live = children.get(kinds.SECRET, tls.name(resource))
    kept, now = _data(live.body if live else None), findings.now
    owner = f"{resource.metadata.namespace}/{resource.metadata.name}"
    authority = certificates.current_authority(_pair(kept, "ca"), owner, now)
    server, trusted = _pair(kept, "tls"), b""
    if settings.secret_name:
        with findings.step():
            server, trusted = await _users_certificate(
                resource, settings.secret_name, children, now
            )
    # While the user's is unusable, the server keeps what it has, or else starts with ours.
    if not settings.secret_name or not all(server):
        server = certificates.current_server(server, authority, tls.host_names(resource), now)
        trusted = authority.certificate
    await children.ensure(tls.build(resource, authority, server))
    return trusted


async def _users_certificate(
    resource: Persistence, name: str, children: Children, now: datetime
) -> tuple[KeyPair, bytes]:
    body = await children.fetch(kinds.SECRET, name)
    if body is None:
        message = f"Secret {name} does not exist. Create it, with tls.crt, tls.key and ca.crt."
        raise BlockedError(Reason.SECRET_MISSING, message)
    data = _data(body)
    server = _pair(data, "tls")
    # Without ca.crt, the chain may still end in its own root.
    trusted = data.get("ca.crt") or server.certificate
    if problem := certificates.why_unusable(server, trusted, secret.host(resource), now):
        raise BlockedError(
            Reason.INVALID_CERTIFICATE,
            f"In Secret {name}, {problem}. Correct it; the database keeps its certificate.",
        )
    return server, certificates.only_certificates(trusted)


def _data(body: Object | None) -> dict[str, bytes]:
    return {key: b64decode(value or "") for key, value in (body or {}).get("data", {}).items()}


def _pair(data: dict[str, bytes], name: str) -> KeyPair:
    return KeyPair(data.get(f"{name}.crt", b""), data.get(f"{name}.key", b""))
