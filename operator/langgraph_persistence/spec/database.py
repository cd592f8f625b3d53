"""Where the data lives: a PostgreSQL that we run, or one that a Secret points at."""

import re
from typing import Annotated, Self

from pydantic import ConfigDict, Field, StrictBool, field_validator, model_validator

from langgraph_persistence.spec.backup import Backup, RestoreFrom
from langgraph_persistence.spec.base import CamelBlock
from langgraph_persistence.spec.external import External
from langgraph_persistence.spec.fields import (
    NULL_MEANS_OMITTED,
    Image,
    NamespaceName,
    ObjectName,
    VolumeSize,
)
from langgraph_persistence.spec.pods import Amounts, PodSettings, Resources

# PostgreSQL folds case and reads "-" as "_", so only one spelling may reach the reserved list.
_PARAMETER = "^[a-z][a-z0-9_]{0,62}([.][a-z][a-z0-9_]{0,62})?$"
_RESERVED = (
    "_(command|file|filename|directory|library|libraries|provider)$"
    "|^(ssl|unix_socket_|include)"
    "|^(port|listen_addresses|password_encryption|(dynamic_library|extension_control)_path)$"
)
_PARAMETER_RULE = (
    "must be a lower-case PostgreSQL setting that does not name a command, file or library, "
    "or change how clients connect"
)
_ALLOWED = f"(k.matches('{_PARAMETER}') && !k.matches('{_RESERVED}'))"
_PARAMETER_CEL = {
    "rule": f"self.all(k, {_ALLOWED})",
    "message": f"each key {_PARAMETER_RULE}",
    "messageExpression": f"self.filter(k, !{_ALLOWED})[0] + ' {_PARAMETER_RULE}'",
}
_ONE_KIND = "set managed or external, not both"

ParameterValue = (
    Annotated[int, Field(strict=True, ge=-(10**15), le=10**15)]
    | Annotated[str, Field(max_length=1024, pattern=r"^[^\x00-\x1f]*$")]
)


class Storage(CamelBlock):
    size: VolumeSize = "10Gi"
    """Size of the volume. It can grow if its StorageClass allows, and never shrinks."""
    class_name: ObjectName | None = None
    """The StorageClass. If omitted, the cluster's default. Fixed once the volume is bound."""


class NetworkPolicy(CamelBlock):
    enabled: StrictBool = True
    """Whether a NetworkPolicy limits who can connect."""
    allow_namespaces: list[NamespaceName] = []
    """Namespaces that may connect, besides the resource's own."""


class Tls(CamelBlock):
    required: StrictBool = False
    """Whether connections in plain text are refused. A change restarts the database."""
    secret_name: ObjectName | None = None
    """A `kubernetes.io/tls` Secret with the server's certificate and its `ca.crt`, as from
    cert-manager. If omitted, the operator issues one from a CA of the resource's own."""


class Managed(PodSettings):
    storage: Storage = Storage()
    """The data volume, which outlives the resource."""
    image: Image | None = None
    """An image with PostgreSQL 15 or later and pgvector. Its major version can't change. If
    omitted, the operator's default, followed within the major version at each restart."""
    image_pull_secrets: list[ObjectName] = []
    """Names of Secrets for pulling the image."""
    resources: Resources = Resources(
        requests=Amounts(cpu="100m", memory="512Mi"), limits=Amounts(memory="1Gi")
    )
    """The container's resources. PostgreSQL is tuned to the memory limit, or else the request."""
    parameters: Annotated[
        dict[str, ParameterValue],
        Field(max_length=100, json_schema_extra={"x-kubernetes-validations": [_PARAMETER_CEL]}),
        NULL_MEANS_OMITTED,
    ] = {}
    """PostgreSQL settings, which win over the tuning. A change restarts the database. Settings
    that name a command, file or library, or change how clients connect, are refused."""
    network_policy: NetworkPolicy = NetworkPolicy()
    """Who can connect."""
    tls: Tls = Tls()
    """Encryption of connections, which is always offered."""
    backup: Backup | None = None
    """Scheduled dumps of the whole database. If omitted, there are none."""
    restore_from: RestoreFrom | None = None
    """Backups from which a new volume is filled. It does nothing to a volume that has data."""

    @field_validator("parameters", mode="before")
    @classmethod
    def _only_harmless_parameters(cls, parameters: object) -> object:
        for name in map(str, parameters) if isinstance(parameters, dict) else ():
            if not re.fullmatch(_PARAMETER, name) or re.search(_RESERVED, name):
                raise ValueError(f"{name} {_PARAMETER_RULE}")
        return parameters


class Database(CamelBlock):
    model_config = ConfigDict(
        json_schema_extra={
            "x-kubernetes-validations": [
                {"rule": "!(has(self.managed) && has(self.external))", "message": _ONE_KIND}
            ]
        }
    )

    managed: Managed | None = None
    """One PostgreSQL pod with pgvector on one volume, run by the operator. This is the default."""
    external: External | None = None
    """A PostgreSQL that something else runs."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.managed and self.external:
            raise ValueError(_ONE_KIND)
        return self

    @property
    def chosen(self) -> Managed | External:
        return self.external or self.managed or _DEFAULT


_DEFAULT = Managed()
