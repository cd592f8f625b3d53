"""What a command tells its caller: `--json` output, and a Job's termination message.

Kubernetes cuts a termination message at 4096 bytes, so every text and list here is bounded.
"""

from collections.abc import Iterator
from datetime import UTC
from enum import StrEnum
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, field_validator
from pydantic.alias_generators import to_camel

Target = Literal["threads", "store"]

MAX_MESSAGE_BYTES = 600


class Report(BaseModel):
    model_config = ConfigDict(
        defer_build=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )


class Reason(StrEnum):
    """Why something is as it is: one set of words for commands, conditions and events."""

    # Found by the controller: the Ready condition, and events.
    POLICY_IN_FORCE = "PolicyInForce"
    PROGRESSING = "Progressing"
    PROGRESSING_WITH_RETRY = "ProgressingWithRetry"
    INVALID_SPEC = "InvalidSpec"
    FOREIGN_OBJECT = "ForeignObject"
    CHILD_REFUSED = "ChildRefused"
    CHILD_CONFLICT = "ChildConflict"
    API_UNAVAILABLE = "APIUnavailable"
    SECRET_MISSING = "SecretMissing"
    INVALID_CERTIFICATE = "InvalidCertificate"
    VOLUME_CANNOT_SHRINK = "VolumeCannotShrink"
    VOLUME_RESIZE_FAILED = "VolumeResizeFailed"
    VOLUME_BEING_DELETED = "VolumeBeingDeleted"
    DATABASE_STARTING = "DatabaseStarting"
    DATABASE_UNAVAILABLE = "DatabaseUnavailable"
    MAJOR_VERSION_MISMATCH = "MajorVersionMismatch"
    IMAGE_CHECK_FAILED = "ImageCheckFailed"
    RESTART_PENDING = "RestartPending"
    INVALID_PARAMETER = "InvalidParameter"
    DISK_FULL = "DiskFull"
    POD_REFUSED = "PodRefused"
    UNSCHEDULABLE = "Unschedulable"
    IMAGE_PULL_FAILED = "ImagePullFailed"
    CONTAINER_NOT_STARTED = "ContainerNotStarted"
    JOB_FAILED = "JobFailed"
    WORKLOAD_RESTARTED = "WorkloadRestarted"

    # Found by the controller: the conditions of the sweepers.
    SWEPT = "Swept"
    AWAITING_POLICY = "AwaitingPolicy"
    AWAITING_FIRST_SWEEP = "AwaitingFirstSweep"
    NO_TABLES = "NoTables"
    SWEEP_FAILED = "SweepFailed"
    SWEEP_OVERDUE = "SweepOverdue"
    BACKLOG_GROWING = "BacklogGrowing"
    NOT_CONFIGURED = "NotConfigured"
    NO_SWEEP_INTERVAL = "NoSweepInterval"
    SUSPENDING = "Suspending"
    SUSPENDED = "Suspended"
    DRY_RUN = "DryRun"

    # Backups and restores: found by the controller, and then reported by their Jobs.
    BACKUP_COMPLETE = "BackupComplete"
    AWAITING_FIRST_BACKUP = "AwaitingFirstBackup"
    BACKUP_FAILED = "BackupFailed"
    BACKUP_OVERDUE = "BackupOverdue"
    RESTORING = "Restoring"
    RESTORED = "Restored"
    RESTORE_SKIPPED = "RestoreSkipped"
    DUMP_FAILED = "DumpFailed"
    DESTINATION_FULL = "DestinationFull"
    STORAGE_DENIED = "StorageDenied"
    STORAGE_ERROR = "StorageError"
    OLD_BACKUPS_KEPT = "OldBackupsKept"
    BACKUP_NOT_FOUND = "BackupNotFound"
    BACKUP_DAMAGED = "BackupDamaged"
    RESTORE_FAILED = "RestoreFailed"

    # Reported by commands, and so by Jobs.
    INVALID_INPUT = "InvalidInput"
    INVALID_DATABASE_URL = "InvalidDatabaseURL"
    DATABASE_UNREACHABLE = "DatabaseUnreachable"
    AUTHENTICATION_FAILED = "AuthenticationFailed"
    PERMISSION_DENIED = "PermissionDenied"
    DATABASE_BUSY = "DatabaseBusy"
    INTERRUPTED = "Interrupted"
    INTERNAL_ERROR = "InternalError"
    DATABASE_ERROR = "DatabaseError"
    UNKNOWN_LAYOUT = "UnknownLayout"
    NEWER_SCHEMA = "NewerSchema"
    OWNED_BY_ANOTHER = "OwnedByAnother"
    POLICY_SUPERSEDED = "PolicySuperseded"
    POLICY_NOT_INSTALLED = "PolicyNotInstalled"
    ALSO_DELETE_BLOCKED = "AlsoDeleteBlocked"
    MISSING_INDEX = "MissingIndex"
    STORE_TOO_OLD = "StoreTooOld"
    ITEMS_WITHOUT_EXPIRY = "ItemsWithoutExpiry"
    THREADS_KEPT = "ThreadsKept"
    ITEMS_KEPT = "ItemsKept"
    RULE_KEY_UNSEEN = "RuleKeyUnseen"
    THREAD_NOT_FOUND = "ThreadNotFound"


class Problem(Report):
    reason: Reason
    message: str
    """The cause and the remedy, on one line. Never holds a password."""

    @field_validator("message")
    @classmethod
    def _fits_a_termination_message(cls, message: str) -> str:
        return " ".join(message.split()).encode()[:MAX_MESSAGE_BYTES].decode(errors="ignore")


def unseen_rule_keys(keys: list[str]) -> list[Problem]:
    """The warning, if any, for metadata keys that rules ask for in vain."""
    message = (
        f"no new thread carries the metadata key {' or '.join(map(repr, keys))}, so the rules that "
        "ask for it match none of them; pass it in `configurable` or `metadata`, not in `context`, "
        "and for LangGraph.js see docs/recipes/metadata-in-js.md"
    )
    return [Problem(reason=Reason.RULE_KEY_UNSEEN, message=message)] if keys else []


class Failure(Report):
    """Stands in for a command's report when it exits with status 1 or 2."""

    error: Problem


Tables = Literal["Present", "Absent", "Unusable"]


class DelayedThreads(Report):
    longer_ttl_threads: int = 0
    """Threads that keep the longer TTL that they began with, unless `includeExisting` is set."""
    grace_threads: int = 0
    """Threads that an edit under `includeExisting` would end before `graceEndsAt`."""
    grace_ends_at: AwareDatetime | None = None
    """Until when those threads are kept, so that a revert saves them."""

    def describe_delays(self, include_existing: str) -> Iterator[str]:
        """`include_existing` is that setting, as the reader would write it."""
        if self.longer_ttl_threads:
            yield (
                "Threads that keep the longer TTL that they began with: "
                f"{self.longer_ttl_threads:,}. Set {include_existing} to give them the current one."
            )
        if self.grace_ends_at:
            yield (
                f"Threads that the last edit would end sooner: {self.grace_threads:,}. "
                f"It reaches them at {self.grace_ends_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC, "
                "and a revert before then saves them."
            )


class ThreadCounts(DelayedThreads):
    """What an apply and a sweep both report, as the scan of the threads last counted it."""

    existing_threads: int = 0
    """Threads from before the policy, which only `includeExisting` reaches."""
    warnings: list[Problem] = []


class ApplyReport(ThreadCounts):
    """The policy is in force."""

    schema_name: str
    thread_tables: Tables
    store_tables: Tables
    items_given_expiry: int = 0
    """Stored items that `includeExisting` gave the default TTL."""


class Stop(StrEnum):
    """Why a sweep ended."""

    DONE = "Done"
    SWEEP_LIMIT = "SweepLimit"
    TIME_BUDGET = "TimeBudget"
    POLICY_CHANGED = "PolicyChanged"
    SUSPENDED = "Suspended"
    NOT_CONFIGURED = "NotConfigured"
    NO_TABLES = "NoTables"


class SweepReport(ThreadCounts):
    """One sweep that ran to an orderly end."""

    target: Target
    started_at: AwareDatetime
    seconds: float
    stopped: Stop
    dry_run: bool = False
    deleted: int = 0
    """Threads or items removed whole. Zero in a dry run, where `backlog` is what would go."""
    pruned: int = 0
    """Threads cut down to their latest state."""
    trimmed: int = 0
    """Threads whose history was shortened."""
    failed: int = 0
    """Due threads or items that could not be removed; `warnings` says why."""
    backlog: int = 0
    """Threads or items that were due when the sweep began and are still there."""
    oldest_overdue_seconds: float = 0
    """How long the oldest of the backlog has been due."""
    stored_bytes: int = 0
    """Disk space of the swept tables, with their indexes."""

    @property
    def handled(self) -> int:
        return self.deleted + self.pruned + self.trimmed
