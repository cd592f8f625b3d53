"""The one PostgreSQL pod of a managed database."""

from importlib.resources import files

from langgraph_persistence.manifests import claim, pod, secret, service, tuning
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

DEFAULT_IMAGE = "pgvector/pgvector:0.8.1-pg18"
CONTAINER = "postgres"
POSTGRES_UID = 999

SETTINGS_ANNOTATION = f"{GROUP}/database-settings"
"""A digest of what the user chose for the pod. The pod is replaced when this changes, and not when
a new release of the operator changes the rest of the template."""

START_SCRIPT = files(__package__).joinpath("start.sh").read_text()
_COMMAND = ["sh", "-c", pod.escape(START_SCRIPT), "start"]
_NEEDS_NO_RESTART = {"storage", "network_policy", "image"}


def build(resource: Persistence, managed: Managed, image: str, password_version: str) -> Object:
    """`password_version` changes with the password, which PostgreSQL takes at its start."""
    name = child_name(resource.metadata.name, "postgres", WORKLOAD_LIMIT)
    chosen = managed.model_dump(exclude_defaults=True, exclude=_NEEDS_NO_RESTART)
    selector = labels(resource, "database")
    volumes = [
        {"name": "data", "persistentVolumeClaim": {"claimName": claim.name(resource)}},
        {"name": "tmp", "emptyDir": {}},
        # Parallel queries and index builds need more than a container's 64 MiB.
        {"name": "shm", "emptyDir": {"medium": "Memory"}},
    ]
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": metadata(resource, name, "database"),
        "spec": {
            "replicas": 1,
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
                    "volumes": volumes,
                },
                user=POSTGRES_UID,
                labels=selector,
                annotations={SETTINGS_ANNOTATION: digest(chosen, image, password_version)},
                pull_secrets=managed.image_pull_secrets,
            ),
        },
    }


def _container(resource: Persistence, managed: Managed, image: str) -> Object:
    # Each setting is one argument, so no value can end early and begin another.
    settings = sorted(tuning.parameters(managed).items())
    environment = {
        # Below the volume's root, which may hold lost+found, and the same for every version.
        "PGDATA": "/data/pgdata",
        "PGHOST": "/tmp/postgresql",
        "PGPORT": str(service.PORT),
        "PGUSER": "postgres",
        "LISTEN_ADDRESSES": "*",
        "REPORT_FILE": "/dev/termination-log",
    }
    return {
        **pod.container(CONTAINER, image, managed.resources),
        "command": _COMMAND,
        "args": [pod.escape(f"--{name}={value}") for name, value in settings],
        "env": [
            *pod.variables(environment),
            pod.secret_variable("APP_PASSWORD", secret.name(resource), "password"),
        ],
        "ports": [{"name": "postgresql", "containerPort": service.PORT}],
        # There is no liveness probe: it could only interrupt a crash recovery.
        "readinessProbe": {
            "exec": {"command": ["pg_isready", "--quiet", "--host=127.0.0.1"]},
            "periodSeconds": 5,
            "timeoutSeconds": 5,
        },
        # SIGTERM would make PostgreSQL wait for its clients, and a pool never leaves.
        "lifecycle": {"preStop": {"exec": {"command": ["pg_ctl", "stop", "--mode=fast"]}}},
        "volumeMounts": [
            {"name": "data", "mountPath": "/data"},
            {"name": "tmp", "mountPath": "/tmp"},
            {"name": "shm", "mountPath": "/dev/shm"},
        ],
    }
