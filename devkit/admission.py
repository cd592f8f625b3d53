"""Admission policies that make one namespace behave like a stricter cluster, or a service mesh."""

import json
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from devkit.cluster import Cluster, Object
from devkit.processes import CommandError, wait_until

FIRST_USER_ID = 1_000_680_000
_GROUP = "admissionregistration.k8s.io"
_IS_PROBE = 'request.resource.resource == "configmaps"'


@contextmanager
def refusing(
    cluster: Cluster,
    namespace: str,
    resource: str,
    message: str,
    *,
    unless: str = "false",
    operations: Sequence[str] = ("CREATE", "UPDATE"),
) -> Iterator[None]:
    """`unless` is a CEL expression."""
    rule = {"expression": f"!({_IS_PROBE}) && ({unless})", "message": message}
    with _policy(cluster, namespace, "Validating", resource, operations, {"validations": [rule]}):
        yield


@contextmanager
def patching_pods(cluster: Cluster, namespace: str, where: str, patch: str) -> Iterator[None]:
    """`where` and the list of JSON patches are CEL. It needs `mutating_policies` on the cluster."""
    mark = '[JSONPatch{op: "add", path: "/data", value: {"patched": ""}}]'
    expression = f"{_IS_PROBE} ? {mark} : ({where}) ? {patch} : []"
    mutation = {"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}
    spec = {"mutations": [mutation], "reinvocationPolicy": "Never"}
    with _policy(cluster, namespace, "Mutating", "pods", ["CREATE"], spec):
        yield


@contextmanager
def injecting_sidecar(cluster: Cluster, namespace: str) -> Iterator[None]:
    """Into the pods of Jobs, as an ordinary container that never ends."""
    sidecar = """Object.spec.containers{
        name: "proxy", image: object.spec.containers[0].image, command: ["sleep", "inf"],
        securityContext: Object.spec.containers.securityContext{
            allowPrivilegeEscalation: false,
            capabilities: Object.spec.containers.securityContext.capabilities{drop: ["ALL"]}}}"""
    patch = f'[JSONPatch{{op: "add", path: "/spec/containers/-", value: {sidecar}}}]'
    with patching_pods(cluster, namespace, '"job-name" in object.metadata.labels', patch):
        yield


@contextmanager
def assigning_user_ids(cluster: Cluster, namespace: str) -> Iterator[None]:
    """As OpenShift does: a pod with no ids gets the namespace's, and other ids are refused."""
    context = "object.spec.securityContext"
    steps = (
        f'JSONPatch{{op: "add", path: "/spec/securityContext/{field}", value: {FIRST_USER_ID}}}'
        for field in ("runAsUser", "fsGroup")
    )
    in_range = f"{context}.runAsUser >= {FIRST_USER_ID} && {context}.fsGroup >= {FIRST_USER_ID}"
    message = f"runAsUser: Invalid value: must be in the ranges: [{FIRST_USER_ID}, ...]"
    with (
        patching_pods(cluster, namespace, f"!has({context}.runAsUser)", f"[{', '.join(steps)}]"),
        refusing(cluster, namespace, "pods", message, unless=in_range, operations=["CREATE"]),
    ):
        yield


@contextmanager
def _policy(
    cluster: Cluster,
    namespace: str,
    kind: str,
    resource: str,
    operations: Sequence[str],
    spec: Object,
) -> Iterator[None]:
    """A policy takes effect a moment after it is stored, so each also matches one probe object."""
    name = f"test-{secrets.token_hex(4)}"
    anywhere = {"apiGroups": ["*"], "apiVersions": ["*"]}
    rules = [
        anywhere | {"resources": [resource], "operations": list(operations)},
        anywhere | {"resources": ["configmaps"], "operations": ["CREATE"], "resourceNames": [name]},
    ]
    selector = {"matchLabels": {"kubernetes.io/metadata.name": namespace}}
    constraints = {"resourceRules": rules, "namespaceSelector": selector}
    head = {
        "apiVersion": f"{_GROUP}/{'v1' if kind == 'Validating' else 'v1beta1'}",
        "metadata": {"name": name},
    }
    actions = {"validationActions": ["Deny"]} if kind == "Validating" else {}
    policy = spec | {"matchConstraints": constraints, "failurePolicy": "Fail"}
    objects = [
        head | {"kind": f"{kind}AdmissionPolicy", "spec": policy},
        head | {"kind": f"{kind}AdmissionPolicyBinding", "spec": {"policyName": name} | actions},
    ]

    def in_effect() -> bool:
        create = ["create", "configmap", name, "-n", namespace, "--dry-run=server", "-ojson"]
        try:
            return "data" in json.loads(cluster.kubectl(*create))
        except CommandError:
            return kind == "Validating"

    cluster.apply(*objects)
    try:
        wait_until(in_effect, "the admission policy to take effect")
        yield
    finally:
        cluster.kubectl("delete", *(f"{each['kind']}/{name}" for each in objects))
    wait_until(lambda: not in_effect(), "the admission policy to end")
