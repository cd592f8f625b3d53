"""Publishes the store's settings, and restarts the labelled workloads once when they change.

A version of the settings is written with them, on the ConfigMap. The status names the version that
all workloads have been given, so a rollout that is cut off goes on, and none is done twice.
"""

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import WORKLOAD
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.manifests import configmap
from langgraph_persistence.spec.names import GROUP
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import Status

VERSION_ANNOTATION = f"{GROUP}/store-settings"


async def converge(
    resource: Persistence, children: Children, status: Status, findings: Findings
) -> None:
    desired = configmap.build(resource)
    live = children.get(kinds.CONFIG_MAP, desired["metadata"]["name"])
    published = live.body["metadata"]["annotations"].get(VERSION_ANNOTATION) if live else None
    version = _version(resource, published or status.store_settings)
    desired["metadata"]["annotations"] = {VERSION_ANNOTATION: version}
    await children.ensure(desired)
    if status.store_settings in (None, version) or await _restart(version, children, findings):
        status.store_settings = version


def _version(resource: Persistence, previous: str | None) -> str:
    """The generation tells a return to earlier settings from never having left them."""
    settings = configmap.settings_digest(resource)
    if previous and previous.startswith(settings):
        return previous
    return f"{settings}-{resource.metadata.generation}"


async def _restart(version: str, children: Children, findings: Findings) -> bool:
    """Whether all workloads now have this version."""
    blockers = len(findings.blockers)
    patch = {"spec": {"template": {"metadata": {"annotations": {VERSION_ANNOTATION: version}}}}}
    for kind in (kinds.DEPLOYMENT, kinds.STATEFUL_SET):
        for workload in children.all(kind, WORKLOAD):
            if workload.template_annotation(VERSION_ANNOTATION) == version:
                continue
            with findings.step():
                await children.merge(workload, patch)
                message = f"Restarted {kind.name} {workload.name} for the new store settings."
                findings.events.append(("Normal", cause(Reason.WORKLOAD_RESTARTED, message)))
    return len(findings.blockers) == blockers
