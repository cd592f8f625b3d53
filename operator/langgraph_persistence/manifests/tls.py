"""The Secret with a managed database's certificate, and how pods get their part of it."""

from typing import NamedTuple

from langgraph_persistence.manifests import secret, service
from langgraph_persistence.manifests.meta import Object, child_name
from langgraph_persistence.spec.resource import Persistence

SERVER_KEYS = ("tls.crt", "tls.key")


class KeyPair(NamedTuple):
    """Both in PEM."""

    certificate: bytes
    key: bytes


def name(resource: Persistence) -> str:
    # Not `-tls`, which is what people call the Secrets of their Ingress and their own certificate.
    return child_name(resource.metadata.name, "postgres-certificates")


def host_names(resource: Persistence) -> list[str]:
    """`localhost` is for `kubectl port-forward`."""
    short, full = service.name(resource), secret.host(resource)
    return [full, f"{full}.cluster.local", full.removesuffix(".svc"), short, "localhost"]


def build(resource: Persistence, authority: KeyPair | None, server: KeyPair | None) -> Object:
    """It outlives the resource, so that the copies of its CA that clients hold stay good."""
    data: dict[str, bytes] = {}
    if authority and server:
        data = dict(zip(("ca.crt", "ca.key", *SERVER_KEYS), (*authority, *server), strict=True))
    return secret.with_data(resource, name(resource), data)
