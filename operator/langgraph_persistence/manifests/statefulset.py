"""The one PostgreSQL pod of a managed database."""

from enum import StrEnum

from langgraph_persistence.manifests import claim, pod, secret, service, tls, tuning
from langgraph_persistence.manifests.meta import (
    WORKLOAD_LIMIT,
    Object,
    child_name,
    digest,
    labels,
    metadata,
)
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.names import GROUP
from langgraph_persistence.spec.resource import Persistence

DEFAULT_IMAGE = "pgvector/pgvector:0.8.7-pg18"
CONTAINER = "postgres"

SETTINGS_ANNOTATION = f"{GROUP}/database-settings"
"""A digest of what the user chose for the pod. The pod is replaced when this changes, and not when
a new release of the operator changes the rest of the template."""
REQUESTED_IMAGE_ANNOTATION = f"{GROUP}/requested-image"
"""The spec's image, or else the volume's first default. Following a later default leaves it as it
is, and so restarts nothing."""
USER_IDS_ANNOTATION = f"{GROUP}/user-ids"
TLS_ANNOTATION = f"{GROUP}/tls"
"""On a pod that offers TLS. One that an earlier release started does not."""

_COMMAND = pod.script("server", "start")
_NEEDS_NO_RESTART = {"storage", "network_policy", "image", "tls", "backup", "restore_from"}
_TLS_DIRECTORY = "/etc/postgresql-tls"


class UserIds(StrEnum):
    """Who chooses the pod's user. PostgreSQL's images start as root, so someone has to."""

    DEFAULT = "default"
    ASSIGNED = "assigned"
    """The cluster refused ours, so the pod names none and the cluster assigns one."""
    NOT_ASSIGNED = "not-assigned"
    """That was tried, and the cluster assigned none."""

    @property
    def user(self) -> int | None:
        return None if self is UserIds.ASSIGNED else 999


def name(resource: Persistence) -> str:
    return child_name(resource.metadata.name, "postgres", WORKLOAD_LIMIT)


def build(
    resource: Persistence,
    managed: Managed,
    image: str,
    password_version: str,
    *,
    requested_image: str | None = None,
    user_ids: UserIds = UserIds.DEFAULT,
    stopped: bool = False,
) -> Object:
    """`password_version` changes with the password, which PostgreSQL takes at its start."""
    requested_image = requested_image or image
    chosen = managed.model_dump(exclude_defaults=True, exclude=_NEEDS_NO_RESTART)
    if managed.tls.required:
        chosen["tls"] = "required"
    selector = labels(resource, "database")
    certificate = pod.secret_volume(
        "tls", tls.name(resource), {key: key for key in tls.SERVER_KEYS}
    )
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": {
            **metadata(resource, name(resource), "database"),
            "annotations": {
                REQUESTED_IMAGE_ANNOTATION: requested_image,
                USER_IDS_ANNOTATION: user_ids.value,
            },
        },
        "spec": {
            "replicas": 0 if stopped else 1,
            "serviceName": service.name(resource),
            "selector": {"matchLabels": selector},
            # The controller replaces the pod. A rolling update would restart every database on an
            # operator upgrade, and would never replace a pod that is broken.
            "updateStrategy": {"type": "OnDelete"},
            "template": pod.template(
                managed,
                {
                    "terminationGracePeriodSeconds": 120,
                    "containers": [_container(resource, managed, image)],
                    "volumes": [*volumes(resource), certificate],
                },
                user=user_ids.user,
                labels=selector,
                annotations={
                    SETTINGS_ANNOTATION: digest(chosen, requested_image, password_version),
                    TLS_ANNOTATION: "true",
                },
                pull_secrets=managed.image_pull_secrets,
            ),
        },
    }


def volumes(resource: Persistence) -> list[Object]:
    """Those of `server_container`."""
    return [
        {"name": "data", "persistentVolumeClaim": {"claimName": claim.name(resource)}},
        {"name": "tmp", "emptyDir": {}},
        # Parallel queries and index builds need more than a container's 64 MiB.
        {"name": "shm", "emptyDir": {"medium": "Memory"}},
    ]


def server_container(managed: Managed, image: str, variables: dict[str, str]) -> Object:
    """What a script that runs PostgreSQL on the volume needs."""
    # Each setting is one argument, so no value can end early and begin another.
    settings = sorted(tuning.parameters(managed).items())
    environment = {
        # Below the volume's root, which may hold lost+found, and the same for every version.
        "PGDATA": "/data/pgdata",
        "PGHOST": "/tmp/postgresql",
        "PGPORT": str(service.PORT),
        "PGUSER": "postgres",
    }
    return {
        **pod.container(CONTAINER, image, managed.resources),
        "args": [pod.escape(f"--{key}={value}") for key, value in settings],
        "env": pod.variables(environment | variables),
        "volumeMounts": [
            {"name": "data", "mountPath": "/data"},
            {"name": "tmp", "mountPath": "/tmp"},
            {"name": "shm", "mountPath": "/dev/shm"},
        ],
    }


def _container(resource: Persistence, managed: Managed, image: str) -> Object:
    variables = {
        "LISTEN_ADDRESSES": "*",
        "REPORT_FILE": pod.REPORT_FILE,
        "TLS_DIRECTORY": _TLS_DIRECTORY,
        "TLS_REQUIRED": str(managed.tls.required).lower(),
    }
    container = server_container(managed, image, variables)
    container["env"].append(pod.secret_variable("APP_PASSWORD", secret.name(resource), "password"))
    container["volumeMounts"].append({"name": "tls", "mountPath": _TLS_DIRECTORY, "readOnly": True})
    return {
        **container,
        "command": _COMMAND,
        "ports": [{"name": "postgresql", "containerPort": service.PORT}],
        # There is no liveness probe: it could only interrupt a crash recovery.
        "readinessProbe": {
            "exec": {"command": ["pg_isready", "--quiet", "--host=127.0.0.1"]},
            "periodSeconds": 5,
            "timeoutSeconds": 5,
        },
        # SIGTERM would make PostgreSQL wait for its clients, and a pool never leaves.
        "lifecycle": {"preStop": {"exec": {"command": ["pg_ctl", "stop", "--mode=fast"]}}},
    }
