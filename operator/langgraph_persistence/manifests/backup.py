"""The Jobs that back up and restore a managed database.

Each pod has two containers, joined by pipes: the database's image has `pg_dump` and `pg_restore`,
and ours talks to the object store. Only the first has the password, and only the second the keys.
"""

from typing import NamedTuple

from langgraph_persistence.manifests import job, pod, schedule, statefulset
from langgraph_persistence.manifests.meta import (
    LABEL_LIMIT,
    WORKLOAD_LIMIT,
    Object,
    child_name,
    digest,
    labels,
)
from langgraph_persistence.spec.backup import Backup, Destination, RestoreFrom
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.names import GROUP
from langgraph_persistence.spec.resource import Persistence

BACKUP = "backup"
RESTORE = "restore"
SETTINGS_ANNOTATION = f"{GROUP}/backup-settings"
CLAIM_ANNOTATION = f"{GROUP}/claim-uid"
BACKUP_DEADLINE_SECONDS = 12 * 3600
RESTORE_DEADLINE_SECONDS = 72 * 3600

_PIPES = {"name": "pipes", "mountPath": "/run/pipes"}
_FOLDER = "/backups"
_DUMP = pod.script("dump")
_RESTORE = pod.script("server", "restore")


class Programs(NamedTuple):
    """What the two containers run, and as whom."""

    own_image: job.Image
    postgres_image: str
    user: int | None


def cron(resource: Persistence, backup: Backup) -> str:
    owner = resource.metadata
    return schedule.long_cron(backup.interval_minutes, f"{owner.namespace}/{owner.name}/{BACKUP}")


def settings_digest(resource: Persistence, backup: Backup, volume: str) -> str:
    """A Job with another digest says nothing of these backups, and must not apply its `keep`."""
    return digest(resource.metadata.uid, volume, backup.destination.model_dump(), backup.keep)


def cronjob(resource: Persistence, backup: Backup, spec: Object, *, suspend: bool) -> Object:
    name = child_name(resource.metadata.name, BACKUP, WORKLOAD_LIMIT)
    return job.scheduled(resource, name, BACKUP, cron(resource, backup), spec, suspend=suspend)


def backup_now(resource: Persistence, spec: Object, *request: object) -> Object:
    return _job(resource, BACKUP, f"now-{digest(resource.metadata.uid, *request)}", spec)


def backup_spec(
    resource: Persistence,
    managed: Managed,
    backup: Backup,
    programs: Programs,
    volume: str,
    *,
    tls: bool = True,
) -> Object:
    variables = {"PIPES": _PIPES["mountPath"], "CONNECT_WAIT": str(job.CONNECT_WAIT_SECONDS)}
    resources = resource.spec.sweeper.resources
    dump = {
        **pod.container(statefulset.CONTAINER, programs.postgres_image, resources),
        "command": _DUMP,
        "env": pod.variables(variables),
    }
    pod_spec = {"containers": [dump]}
    job.connect_libpq(resource, dump, pod_spec, tls=tls)
    owner = f"{resource.metadata.namespace}/{resource.metadata.name}"
    args = ["upload", f"--resource={owner}", f"--keep={backup.keep}"]
    template = _template(resource, managed, BACKUP, programs, backup.destination, args, pod_spec)
    annotations = template["metadata"]["annotations"]
    annotations[SETTINGS_ANNOTATION] = settings_digest(resource, backup, volume)
    return job.run_once(template, BACKUP_DEADLINE_SECONDS)


def restore_spec(
    resource: Persistence, managed: Managed, source: RestoreFrom, programs: Programs, claim_uid: str
) -> Object:
    variables = {"PIPES": _PIPES["mountPath"]}
    server = statefulset.server_container(managed, programs.postgres_image, variables)
    pod_spec = {
        "containers": [server | {"command": _RESTORE}],
        "volumes": statefulset.volumes(resource),
    }
    args = ["download", *([f"--name={source.backup}"] if source.backup else [])]
    template = _template(resource, managed, RESTORE, programs, source, args, pod_spec)
    template["metadata"]["annotations"][CLAIM_ANNOTATION] = claim_uid
    return job.run_once(template, RESTORE_DEADLINE_SECONDS)


def restore(resource: Persistence, spec: Object, *attempt: object) -> Object:
    return _job(resource, RESTORE, digest(resource.metadata.uid, *attempt), spec)


def _job(resource: Persistence, component: str, suffix: str, spec: Object) -> Object:
    name = child_name(resource.metadata.name, f"{component}-{suffix}", LABEL_LIMIT)
    return job.single(resource, name, component, spec)


def _template(
    resource: Persistence,
    managed: Managed,
    component: str,
    programs: Programs,
    place: Destination,
    args: list[str],
    pod_spec: Object,
) -> Object:
    """Adds our container to `pod_spec`. The pod has the database's nodes and user id."""
    own = job.own_container(resource, programs.own_image)
    own["args"] = ["backup", *args, "--pipes", _PIPES["mountPath"], place.url or _FOLDER]
    own["env"] = pod.variables({"LGPERSIST_REPORT_FILE": pod.REPORT_FILE})
    pod_spec["containers"].append(own)
    for container in pod_spec["containers"]:
        container.setdefault("volumeMounts", []).append(dict(_PIPES))
    volumes = pod_spec.setdefault("volumes", [])
    volumes.append({"name": _PIPES["name"], "emptyDir": {}})
    if place.claim_name:
        volumes.append(
            {"name": "backups", "persistentVolumeClaim": {"claimName": place.claim_name}}
        )
        access = {"readOnly": True} if component == RESTORE else {}
        own["volumeMounts"].append({"name": "backups", "mountPath": _FOLDER, **access})
    if place.secret_ref:
        own["envFrom"] = [{"secretRef": {"name": place.secret_ref.name}}]
        own["args"] += [] if place.service_account_name else ["--require-keys"]
    sweeper = resource.spec.sweeper
    as_a_job = {
        "pod_labels": sweeper.pod_labels,
        "pod_annotations": sweeper.pod_annotations,
        "service_account_name": place.service_account_name or managed.service_account_name,
    }
    return pod.template(
        managed.model_copy(update=as_a_job),
        {"restartPolicy": "Never", **pod_spec},
        user=programs.user,
        labels=labels(resource, component),
        annotations={},
        pull_secrets=[*managed.image_pull_secrets, *programs.own_image.pull_secrets],
    )
