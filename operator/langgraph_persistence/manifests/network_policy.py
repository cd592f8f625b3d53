"""The NetworkPolicy that keeps other namespaces away from a managed database."""

from langgraph_persistence.manifests import service
from langgraph_persistence.manifests.meta import Object, labels, metadata
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.resource import Persistence


def build_all(resource: Persistence, managed: Managed) -> list[Object]:
    return [_build(resource, managed)] if managed.network_policy.enabled else []


def _build(resource: Persistence, managed: Managed) -> Object:
    namespaces = sorted({resource.metadata.namespace, *managed.network_policy.allow_namespaces})
    allowed = {"key": "kubernetes.io/metadata.name", "operator": "In", "values": namespaces}
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": metadata(resource, service.name(resource), "database"),
        "spec": {
            "podSelector": {"matchLabels": labels(resource, "database")},
            "policyTypes": ["Ingress"],
            # No port is named: some service meshes deliver traffic on one of their own.
            "ingress": [{"from": [{"namespaceSelector": {"matchExpressions": [allowed]}}]}],
        },
    }
