"""Publishes the store's settings, and restarts the labelled workloads once when they change.

A label on each workload says which settings its pods have. It outlives the resource, so a rollout
that is cut off goes on, none is done twice, and a resource that comes back knows what is running.
"""

from contextlib import suppress

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import WORKLOAD, CachedObject
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import BlockedError
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.manifests import configmap
from langgraph_persistence.spec.names import GROUP, STORE_SETTINGS_LABEL
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import Status

VERSION_ANNOTATION = f"{GROUP}/store-settings"


async def converge(
    resource: Persistence, children: Children, status: Status, findings: Findings
) -> None:
    await children.ensure(configmap.build(resource))
    settings, previous = configmap.settings_digest(resource), status.store_settings
    # The generation tells a return to earlier settings from never having left them.
    version = f"{settings}-{resource.metadata.generation}"
    if previous and _settings_of(previous) == settings:
        version = previous
    blockers = len(findings.blockers)
    for kind in (kinds.DEPLOYMENT, kinds.STATEFUL_SET):
        for workload in children.all(kind, WORKLOAD):
            with findings.step():
                await _update(workload, previous, version, children, findings)
    if len(findings.blockers) == blockers:
        status.store_settings = version


async def _update(
    workload: CachedObject,
    previous: str | None,
    version: str,
    children: Children,
    findings: Findings,
) -> None:
    settings = _settings_of(version)
    label = workload.body["metadata"]["labels"].get(STORE_SETTINGS_LABEL)
    restarted_for = workload.template_annotation(VERSION_ANNOTATION)
    running = label or _settings_of(previous or restarted_for or version)
    patch = {"metadata": {"labels": {STORE_SETTINGS_LABEL: settings}}}
    if running != settings and restarted_for != version:
        template = {"metadata": {"annotations": {VERSION_ANNOTATION: version}}}
        await children.merge(workload, {**patch, "spec": {"template": template}})
        message = f"Restarted {workload.kind.name} {workload.name} for the new store settings."
        findings.events.append(("Normal", cause(Reason.WORKLOAD_RESTARTED, message)))
    elif label != settings:
        # The workload is up to date, so a refusal here is no reason for the resource to stall.
        with suppress(BlockedError):
            await children.merge(workload, patch)


def _settings_of(version: str) -> str:
    return version.partition("-")[0]
