"""Where a managed database's backups go and come from, and what their Jobs report."""

from typing import Annotated, Self

from pydantic import AwareDatetime, ConfigDict, Field, model_validator

from langgraph_persistence.spec.base import CamelBlock
from langgraph_persistence.spec.fields import ObjectName, SecretKey
from langgraph_persistence.spec.reports import Problem, Report

URL_PATTERN = "^(s3|gs|az)://[a-zA-Z0-9][-._a-zA-Z0-9]*(/[-._=a-zA-Z0-9]+)*/?$"
MAX_KEEP = 1000
_ONE_PLACE = "set either url or claimName"
_KEYS_NEED_URL = "secretRef is for a url, not for a claim"


class CredentialsRef(CamelBlock):
    name: ObjectName
    """A Secret in the resource's namespace."""


class Destination(CamelBlock):
    model_config = ConfigDict(
        json_schema_extra={
            "x-kubernetes-validations": [
                {"rule": "has(self.url) != has(self.claimName)", "message": _ONE_PLACE},
                {"rule": "has(self.url) || !has(self.secretRef)", "message": _KEYS_NEED_URL},
            ]
        }
    )

    url: Annotated[str, Field(max_length=512, pattern=URL_PATTERN)] | None = None
    """A bucket and a prefix in an object store, starting with `s3://`, `gs://` or `az://`."""
    claim_name: ObjectName | None = None
    """In place of `url`, a PersistentVolumeClaim in the resource's namespace."""
    secret_ref: CredentialsRef | None = None
    """The object store's settings and keys, as variables such as `AWS_ACCESS_KEY_ID`."""
    service_account_name: ObjectName | None = None
    """The Job's ServiceAccount, for a cloud identity in place of keys."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.url is None) == (self.claim_name is None):
            raise ValueError(_ONE_PLACE)
        if self.secret_ref and not self.url:
            raise ValueError(_KEYS_NEED_URL)
        return self


class Backup(CamelBlock):
    destination: Destination
    """Where backups go. Give each database a prefix or a claim of its own."""
    interval_minutes: Annotated[int, Field(strict=True, gt=0, le=44_640)] = 1440
    """The longest time between two backups."""
    keep: Annotated[int, Field(strict=True, gt=0, le=MAX_KEEP)] = 7
    """How many complete backups of this volume stay after a new one."""


class RestoreFrom(Destination):
    backup: SecretKey | None = None
    """A backup's name. If omitted, the newest."""


class BackupReport(Report):
    """A backup is complete."""

    name: str
    size_bytes: int
    kept: int
    """Complete backups of this volume, with this one."""
    warnings: list[Problem] = []


class RestoreReport(Report):
    """The volume holds a whole database."""

    name: str | None
    """The backup that it came from. None if it held a database of its own, which is untouched."""


class StoredBackup(Report):
    name: str
    resource: str | None = None
    started_at: AwareDatetime | None = None
    size_bytes: int | None = None
    damage: str | None = None


class BackupList(Report):
    backups: list[StoredBackup]
    """The newest first."""
