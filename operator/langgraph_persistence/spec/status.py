"""What the controller says about a resource. It is also all that the controller remembers."""

from typing import Literal

from pydantic import AwareDatetime

from langgraph_persistence.spec.reports import DelayedThreads, Report, Target, ThreadCounts

SweepMode = Literal["Active", "DryRun", "Suspended", "NotConfigured", "NoSweepInterval"]


class Cause(Report):
    reason: str
    """One word for tools."""
    message: str
    """The cause and the remedy."""


class Condition(Cause):
    type: str
    """`Ready`, `Reconciling`, `Stalled`, `ThreadsExpiring`, `StoreExpiring` or `BackedUp`."""
    status: Literal["True", "False", "Unknown"]
    """Whether the condition holds."""
    observed_generation: int
    """The generation that it describes."""
    last_transition_time: AwareDatetime
    """When `status` last changed."""


class SweepRun(Report):
    job: str
    """The Job that ran it."""
    finished_at: AwareDatetime
    """When it ended."""
    failure: Cause | None = None
    """Why it failed, if it did."""
    stopped: str | None = None
    """Why it ended. Absent after a failure, or if the pod was gone before its report was read."""
    seconds: float | None = None
    """How long it worked."""
    deleted: int | None = None
    """Threads or items removed whole."""
    pruned: int | None = None
    """Threads cut down to their latest state."""
    trimmed: int | None = None
    """Threads whose history was shortened."""
    failed: int | None = None
    """Due threads that could not be handled, and were kept."""


class SweeperStatus(Report):
    mode: SweepMode = "NotConfigured"
    """What the spec asks of this sweeper. It is `Suspended` only once sweeps have stopped."""
    schedule: str | None = None
    """The cron schedule, in UTC."""
    scheduled_since: AwareDatetime | None = None
    """When the schedule or the mode last changed."""
    overdue_after_seconds: int | None = None
    """How long without a successful sweep counts as overdue."""
    last_run: SweepRun | None = None
    """The latest sweep."""
    last_success_time: AwareDatetime | None = None
    """When a sweep last succeeded."""
    deleted_total: int = 0
    """Threads or items removed by all recorded sweeps."""
    pruned_total: int = 0
    """Threads pruned by all recorded sweeps."""
    trimmed_total: int = 0
    """Times that a recorded sweep shortened a thread's history."""
    backlog: int | None = None
    """What was due and is still there. In a dry run, what would go."""
    backlog_growth: int = 0
    """Sweeps in a row that ran into a limit and left more than the one before."""
    oldest_overdue_seconds: float | None = None
    """How long the oldest of the backlog had been due."""
    stored_bytes: int | None = None
    """Disk space of the swept tables and their indexes."""
    warnings: list[Cause] = []
    """What needs attention, from the latest sweep or installation."""
    recorded_jobs: list[str] = []
    """UIDs of the Jobs that the totals include, so that none is counted twice."""


class Installed(Report):
    generation: int
    """The generation whose policy is in force."""
    connection: str
    """A keyed digest of the connection settings that it was installed through."""
    time: AwareDatetime
    """When it was last installed."""
    schema_name: str | None = None
    """The schema that it covers."""


class PolicyStatus(DelayedThreads):
    installed: Installed | None = None
    """The policy that the database is known to hold."""
    existing_threads: int | None = None
    """Threads from before the policy, which only `includeExisting` reaches."""
    intent: str = ""
    """A digest of the inputs. When it changes, the policy is installed again."""
    pending: bool = False
    """Whether an installation has yet to succeed."""
    attempt: int = 0
    """Numbers the policy Jobs."""
    failures: int = 0
    """Failed attempts in a row."""
    failure: Cause | None = None
    """Why the last attempt failed."""
    retry_at: AwareDatetime | None = None
    """When the next attempt starts."""
    last_handled_take_over: str | None = None
    """The value of the take-over annotation that has been used."""
    restore_taken_over: str | None = None
    """The connection whose restored policy this resource has replaced."""

    def copy_counts(self, report: ThreadCounts) -> None:
        for name in ("existing_threads", *DelayedThreads.model_fields):
            setattr(self, name, getattr(report, name))


class RefusedImage(Cause):
    image: str
    """The image that the spec asks for."""
    time: AwareDatetime
    """When it was checked."""


class RestoreStatus(Report):
    intent: str
    """A digest of the inputs. When it changes, the restore starts again."""
    failures: int = 0
    """Failed attempts in a row."""
    failure: Cause | None = None
    """Why the last attempt failed."""
    retry_at: AwareDatetime | None = None
    """When the next attempt starts."""


class BackupRun(Report):
    job: str
    """The Job that made it."""
    finished_at: AwareDatetime
    """When that ended."""
    failure: Cause | None = None
    """Why it failed, if it did."""


class BackupStatus(Report):
    latest: str | None = None
    """The name of the newest complete backup of this volume."""
    last_success_time: AwareDatetime | None = None
    """When it was complete."""
    size_bytes: int | None = None
    """Its size."""
    kept: int | None = None
    """How many complete backups of this volume there were after it."""
    warnings: list[Cause] = []
    """What needs attention, although it is complete."""
    last_run: BackupRun | None = None
    """The latest attempt."""
    failures: int = 0
    """Failed attempts since the last success."""
    retry_at: AwareDatetime | None = None
    """When a backup is tried again, unless the schedule comes first."""
    schedule: str = ""
    """The cron schedule, in UTC."""
    scheduled_since: AwareDatetime | None = None
    """When the schedule last changed."""
    overdue_after_seconds: int = 0
    """How long without a complete backup counts as overdue."""
    place: str
    """A digest of the volume and the destination. When it changes, this status starts anew."""
    settings: str = ""
    """A digest of the settings. Jobs with others are stopped."""
    recorded_jobs: list[str] = []
    """UIDs of the Jobs whose results are here."""
    last_handled_backup_now: str | None = None
    """The value of the backup-now annotation that has been acted on."""


class DatabaseStatus(Report):
    secret_name: str
    """The Secret with the connection settings."""
    image: str | None = None
    """The image of a managed database's pod."""
    restart_pending: bool | None = None
    """True when the operator has changes for that pod, which wait for its next restart."""
    next_image: str | None = None
    """The image that the pod gets at that restart, if it is another."""
    refused_image: RefusedImage | None = None
    """An image that failed its check, and so has not replaced the running one."""
    capacity: str | None = None
    """The actual size of a managed database's volume."""
    restore: RestoreStatus | None = None
    """A restore that has yet to succeed."""
    restored_from: str | None = None
    """The backup that the volume was filled from."""
    restore_skipped: bool | None = None
    """True when `restoreFrom` did nothing, because the volume already held a database."""


class Status(Report):
    """What the operator last saw."""

    observed_generation: int = -1
    """The generation that this status describes."""
    conditions: list[Condition] = []
    """The state of the resource, following the conventions of kstatus and Flux."""
    database: DatabaseStatus | None = None
    """How to reach the database."""
    backup: BackupStatus | None = None
    """A managed database's backups."""
    policy: PolicyStatus = PolicyStatus()
    """The policy in the database."""
    threads: SweeperStatus = SweeperStatus()
    """The thread sweeper."""
    store: SweeperStatus = SweeperStatus()
    """The store sweeper."""
    last_sweep_time: AwareDatetime | None = None
    """When either sweeper last succeeded."""
    backlog: int | None = None
    """The backlog of both sweepers."""
    store_settings: str | None = None
    """The version of the store settings that the labelled workloads were last given."""
    last_handled_sweep_now: str | None = None
    """The value of the sweep-now annotation that has been acted on."""

    def sweeper(self, target: Target) -> SweeperStatus:
        return self.threads if target == "threads" else self.store
