"""The kinds of object that the controller watches, and where the API server keeps them."""

from dataclasses import dataclass

from langgraph_persistence.spec import names
from langgraph_persistence.spec.resource import KIND

_OURS = f"{names.MANAGED_BY_LABEL}={names.OPERATOR}"


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    group: str
    plural: str
    selector: str | None = _OURS
    version: str = "v1"

    def path(self, namespace: str | None, name: str = "") -> str:
        root = f"/apis/{self.group}" if self.group else "/api"
        scope = f"/namespaces/{namespace}" if namespace else ""
        return f"{root}/{self.version}{scope}/{self.plural}/{name}".rstrip("/")


RESOURCE = Kind(KIND, names.GROUP, names.PLURAL, selector=None, version=names.VERSION)
SECRET = Kind("Secret", "", "secrets")
CLAIM = Kind("PersistentVolumeClaim", "", "persistentvolumeclaims")
SERVICE = Kind("Service", "", "services")
CONFIG_MAP = Kind("ConfigMap", "", "configmaps")
POD = Kind("Pod", "", "pods")
NETWORK_POLICY = Kind("NetworkPolicy", "networking.k8s.io", "networkpolicies")
CRON_JOB = Kind("CronJob", "batch", "cronjobs")
JOB = Kind("Job", "batch", "jobs")
DEPLOYMENT = Kind("Deployment", "apps", "deployments", selector=names.USES_LABEL)
# Databases and applications both, and a label selector can't say "or".
STATEFUL_SET = Kind("StatefulSet", "apps", "statefulsets", selector=None)
EVENT = Kind("Event", "", "events", selector=None)
"""Not watched: events are read only when a pod is missing."""

WATCHED = {
    kind.name: kind
    for kind in (
        *(RESOURCE, SECRET, CLAIM, SERVICE, CONFIG_MAP, POD),
        *(NETWORK_POLICY, CRON_JOB, JOB, DEPLOYMENT, STATEFUL_SET),
    )
}
