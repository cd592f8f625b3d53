"""How Jobs connect to a PostgreSQL that something else runs."""

from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, StrictBool, model_validator

from langgraph_persistence.spec.base import CamelBlock
from langgraph_persistence.spec.fields import Identifier, ObjectName, SecretKey


class ConnectionKeys(CamelBlock):
    host: SecretKey | None = None
    """The key that holds the server's name or address."""
    port: SecretKey | None = None
    """The key that holds its port."""
    user: SecretKey | None = None
    """The key that holds the role's name."""
    password: SecretKey | None = None
    """The key that holds the role's password, not encoded."""
    database: SecretKey | None = None
    """The key that holds the database's name."""


class ConnectionRef(CamelBlock):
    name: ObjectName
    """A Secret in the resource's namespace."""
    key: SecretKey | None = None
    """The key that holds a `postgresql://` URI or a `key=value` connection string. If omitted,
    `uri`."""
    keys: ConnectionKeys | None = None
    """In place of `key`, for a Secret that has one key for each part of the connection."""

    @property
    def uri_key(self) -> str:
        return self.key or "uri"

    @property
    def used_keys(self) -> list[str]:
        return [key for _, key in self.keys if key] if self.keys else [self.uri_key]


class CaRef(CamelBlock):
    name: ObjectName
    """A Secret in the resource's namespace."""
    key: SecretKey = "ca.crt"
    """The key that holds the PEM certificates."""


class _Refusal(NamedTuple):
    """Settings that don't fit together, as the API server and as the model recognise them."""

    message: str
    cel: str
    applies: Callable[[External], object]


def _in_both_places(part: str) -> _Refusal:
    return _Refusal(
        f"set {part} in one place only: here, or in secretRef.keys",
        f"has(self.{part}) && {_HAS_KEYS} && has(self.secretRef.keys.{part})",
        lambda it: getattr(it, part) and getattr(it.secret_ref.keys, part, None),
    )


_HAS_KEYS = "has(self.secretRef.keys)"
_HAS_SYSTEM_CA = "(has(self.systemCa) && self.systemCa)"
_PLAIN_PARTS = ("host", "port", "user", "database")
_REFUSALS = [
    _Refusal(
        "in secretRef, set key or keys, not both",
        f"{_HAS_KEYS} && has(self.secretRef.key)",
        lambda it: it.secret_ref.keys and it.secret_ref.key,
    ),
    _Refusal(
        "host, port, user, database and sslMode need secretRef.keys; a URI has its own",
        f"!{_HAS_KEYS} && ({' || '.join(f'has(self.{p})' for p in (*_PLAIN_PARTS, 'sslMode'))})",
        lambda it: not it.secret_ref.keys and (it.plain_parts or it.ssl_mode),
    ),
    _Refusal(
        "with secretRef.keys, set host or secretRef.keys.host",
        f"{_HAS_KEYS} && !has(self.secretRef.keys.host) && !has(self.host)",
        lambda it: it.secret_ref.keys and not it.secret_ref.keys.host and not it.host,
    ),
    *map(_in_both_places, _PLAIN_PARTS),
    _Refusal(
        "set caSecretRef or systemCa, not both",
        f"has(self.caSecretRef) && {_HAS_SYSTEM_CA}",
        lambda it: it.ca_secret_ref and it.system_ca,
    ),
    _Refusal(
        "this sslMode needs caSecretRef or systemCa",
        "has(self.sslMode) && self.sslMode.startsWith('verify')"
        f" && !has(self.caSecretRef) && !{_HAS_SYSTEM_CA}",
        lambda it: "verify" in (it.ssl_mode or "") and not it.ca_secret_ref and not it.system_ca,
    ),
]


class External(CamelBlock):
    model_config = ConfigDict(
        json_schema_extra={
            "x-kubernetes-validations": [
                {"rule": f"!({each.cel})", "message": each.message} for each in _REFUSALS
            ]
        }
    )

    secret_ref: ConnectionRef
    """Where the connection settings are."""
    host: Annotated[str, Field(max_length=1024, pattern="^[-._:,a-zA-Z0-9]+$")] | None = None
    """The server's name or address, if `secretRef.keys` lacks it."""
    port: Annotated[int, Field(strict=True, ge=1, le=65535)] | None = None
    """Its port, if `secretRef.keys` lacks it. If both omit it, 5432."""
    user: Identifier | None = None
    """The role, if `secretRef.keys` lacks it."""
    database: Identifier | None = None
    """The database, if `secretRef.keys` lacks it. If both omit it, the role's name."""
    ssl_mode: Literal["disable", "prefer", "require", "verify-ca", "verify-full"] | None = None
    """PostgreSQL's `sslmode`, with `secretRef.keys`. If omitted, `prefer`."""
    schema_name: Identifier | None = Field(None, alias="schema")
    """The schema of LangGraph's tables. If omitted, the connection's own, which is `public`
    unless the URI or the role sets a `search_path`. Immutable."""
    ca_secret_ref: CaRef | None = None
    """A CA to verify the server against: `verify-full`, unless the mode is `verify-ca`."""
    system_ca: StrictBool = False
    """Whether to verify the server in that way against the CA store of the operator's image."""

    @model_validator(mode="after")
    def _settings_fit_together(self) -> Self:
        for refusal in _REFUSALS:
            if refusal.applies(self):
                raise ValueError(refusal.message)
        return self

    @property
    def plain_parts(self) -> dict[str, str]:
        """The parts of the connection that are in the spec, and not in the Secret."""
        return {part: str(value) for part in _PLAIN_PARTS if (value := getattr(self, part))}
