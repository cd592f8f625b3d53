"""The Secret through which applications and Jobs reach a managed database.

Its keys are those of CloudNativePG's `-app` Secret, so an application can move between the two.
"""

from base64 import b64encode
from urllib.parse import quote

from langgraph_persistence.manifests import service
from langgraph_persistence.manifests.meta import Object, child_name, metadata
from langgraph_persistence.spec.external import CaRef, ConnectionRef
from langgraph_persistence.spec.resource import Persistence

ROLE = DATABASE = "app"


def name(resource: Persistence) -> str:
    return child_name(resource.metadata.name, "app")


def connection_ref(resource: Persistence) -> ConnectionRef:
    external = resource.spec.database.external
    return external.secret_ref if external else ConnectionRef(name=name(resource))


def ca_ref(resource: Persistence, *, tls: bool) -> CaRef | None:
    """What Jobs verify the server with. `tls` is false while a managed database offers none."""
    if external := resource.spec.database.external:
        return external.ca_secret_ref
    return CaRef(name=name(resource)) if tls else None


def host(resource: Persistence) -> str:
    return f"{service.name(resource)}.{resource.metadata.namespace}.svc"


def build(resource: Persistence, password: bytes | None, ca: bytes = b"") -> Object:
    """With no password or CA, the keys that would hold them are left out."""
    server = host(resource)
    values = {"host": server, "port": str(service.PORT), "dbname": DATABASE, "username": ROLE}
    data = {key: value.encode() for key, value in values.items()}
    if password is not None:
        uri = f"postgresql://{ROLE}:{quote(password, safe='')}@{server}:{service.PORT}/{DATABASE}"
        data |= {"password": password, "uri": uri.encode()}
    if ca:
        data["ca.crt"] = ca
    return with_data(resource, name(resource), data)


def with_data(resource: Persistence, secret_name: str, data: dict[str, bytes]) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": metadata(resource, secret_name, "database", owned=False),
        "data": {key: b64encode(value).decode() for key, value in data.items()},
    }
