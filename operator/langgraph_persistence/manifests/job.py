"""What our Jobs share: the image, the way to the database, and how they are run and scheduled."""

from dataclasses import dataclass

from langgraph_persistence.manifests import pod, secret, service
from langgraph_persistence.manifests.meta import Object, labels, metadata
from langgraph_persistence.spec.external import CaRef
from langgraph_persistence.spec.names import GROUP
from langgraph_persistence.spec.resource import Persistence

CONTAINER = "lgpersist"
CONNECT_WAIT_SECONDS = 30
"""A service mesh's sidecar, or a failover, can keep the database away for the first seconds."""

REVISION_ANNOTATION = f"{GROUP}/revision"
_CA_MOUNT = {"name": "ca", "mountPath": "/etc/lgpersist", "readOnly": True}
_CA_FILE = f"{_CA_MOUNT['mountPath']}/ca.crt"
_SYSTEM_CA_FILE = "/etc/ssl/certs/ca-certificates.crt"


@dataclass(frozen=True)
class Image:
    """The operator's own image, which its Jobs run too."""

    name: str
    pull_policy: str | None = None
    pull_secrets: tuple[str, ...] = ()


def revision(resource: Persistence) -> str:
    return f"{resource.metadata.uid}/{resource.metadata.generation}"


def spec(
    resource: Persistence,
    image: Image,
    *,
    component: str,
    args: list[str],
    options: dict[str, str],
    deadline: int,
    tls: bool,
) -> Object:
    external = resource.spec.database.external
    environment = {
        "LGPERSIST_POLICY": resource.policy.model_dump_json(exclude_none=True),
        "LGPERSIST_CONNECT_WAIT": str(CONNECT_WAIT_SECONDS),
        "LGPERSIST_REPORT_FILE": pod.REPORT_FILE,
        **options,
    }
    container = own_container(resource, image)
    pod_spec: Object = {"restartPolicy": "Never", "containers": [container]}
    if external and external.schema_name:
        environment["LGPERSIST_SCHEMA"] = external.schema_name
    if external and external.system_ca:
        environment["LGPERSIST_CA_FILE"] = _SYSTEM_CA_FILE
    if ca := secret.ca_ref(resource, tls=tls):
        environment["LGPERSIST_CA_FILE"] = _mount_ca(ca, container, pod_spec)
    container["args"] = args
    container["env"] = [*_connection_variables(resource), *pod.variables(environment)]
    template = pod.template(
        resource.spec.sweeper,
        pod_spec,
        # The image's own user is not root, and some clusters refuse a pod that names one.
        user=None,
        labels=labels(resource, component),
        annotations={REVISION_ANNOTATION: revision(resource)},
        pull_secrets=image.pull_secrets,
    )
    return run_once(template, deadline)


def own_container(resource: Persistence, image: Image) -> Object:
    container = pod.container(CONTAINER, image.name, resource.spec.sweeper.resources)
    return container | ({"imagePullPolicy": image.pull_policy} if image.pull_policy else {})


def connect_libpq(resource: Persistence, container: Object, pod_spec: Object, *, tls: bool) -> None:
    """Adds what PostgreSQL's own programs need to reach the managed database."""
    environment = {
        "PGHOST": secret.host(resource),
        "PGPORT": str(service.PORT),
        "PGUSER": secret.ROLE,
        "PGDATABASE": secret.DATABASE,
        "PGCONNECT_TIMEOUT": "3",
    }
    if ca := secret.ca_ref(resource, tls=tls):
        environment["PGSSLMODE"] = "verify-full"
        environment["PGSSLROOTCERT"] = _mount_ca(ca, container, pod_spec)
    password = pod.secret_variable("PGPASSWORD", secret.name(resource), "password")
    container["env"] += [*pod.variables(environment), password]


def _mount_ca(ca: CaRef, container: Object, pod_spec: Object) -> str:
    """Returns the file's path."""
    pod_spec.setdefault("volumes", []).append(pod.secret_volume("ca", ca.name, {ca.key: "ca.crt"}))
    container.setdefault("volumeMounts", []).append(dict(_CA_MOUNT))
    return _CA_FILE


def run_once(template: Object, deadline: int) -> Object:
    evicted = {"type": "DisruptionTarget", "status": "True"}
    return {
        # Without a deadline, one hung Job would hold back all later ones.
        "activeDeadlineSeconds": deadline,
        # A failure is reported at once, and the controller or the schedule tries again.
        "backoffLimit": 0,
        "podFailurePolicy": {"rules": [{"action": "Ignore", "onPodConditions": [evicted]}]},
        "template": template,
    }


def single(resource: Persistence, name: str, component: str, job_spec: Object) -> Object:
    meta = metadata(resource, name, component)
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": meta, "spec": job_spec}


def scheduled(
    resource: Persistence, name: str, component: str, cron: str, job_spec: Object, *, suspend: bool
) -> Object:
    return {
        "apiVersion": "batch/v1",
        "kind": "CronJob",
        "metadata": metadata(resource, name, component),
        "spec": {
            "schedule": cron,
            "timeZone": "Etc/UTC",
            "suspend": suspend,
            "concurrencyPolicy": "Forbid",
            "successfulJobsHistoryLimit": 3,
            "failedJobsHistoryLimit": 2,
            "jobTemplate": {"metadata": {"labels": labels(resource, component)}, "spec": job_spec},
        },
    }


def _connection_variables(resource: Persistence) -> list[Object]:
    ref, external = secret.connection_ref(resource), resource.spec.database.external
    if not (external and ref.keys):
        return [pod.secret_variable("POSTGRES_URI", ref.name, ref.uri_key)]
    # An empty URI leaves each part to libpq's variable for it, where no character needs encoding.
    query = f"?sslmode={external.ssl_mode}" if external.ssl_mode else ""
    plain = {f"PG{part.upper()}": value for part, value in external.plain_parts.items()}
    return [
        *pod.variables({"POSTGRES_URI": f"postgresql://{query}", **plain}),
        *(pod.secret_variable(f"PG{part.upper()}", ref.name, key) for part, key in ref.keys if key),
    ]
