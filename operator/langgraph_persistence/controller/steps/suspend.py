"""`suspend`, the emergency brake. It needs no other step, and no other part of the spec."""

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.cached_object import CachedObject, to_cached
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.status import pods
from langgraph_persistence.controller.status.findings import Findings, cause
from langgraph_persistence.controller.steps import sweepers
from langgraph_persistence.manifests import cronjob
from langgraph_persistence.manifests.job import CONTAINER
from langgraph_persistence.spec import names
from langgraph_persistence.spec.reports import Reason, Target
from langgraph_persistence.spec.status import Status


async def stop_sweeps(
    uid: str, children: Children, status: Status, findings: Findings
) -> set[Target]:
    """Returns the targets whose sweeps are known to have stopped."""
    stopped: set[Target] = set()
    for target in cronjob.TARGETS:
        remaining = []
        if not await _stop_cronjob(uid, target, children, status, findings):
            remaining.append(f"CronJob {cronjob.name(children.key.name, target)}")
        for job in sweepers.running_jobs(target, children, status):
            with findings.step():
                await children.delete(job)
            if not job.deleting:
                remaining.append(f"Job {job.name}")
        for pod in children.all(kinds.POD, cronjob.component(target)):
            if "running" in pods.container(pod, CONTAINER).get("state", {}):
                remaining.append(f"pod {pod.name}")
        if remaining:
            message = f"Not stopped yet: {', '.join(remaining)}. If this lasts, see Ready."
            findings.sweepers[target] = "Unknown", cause(Reason.SUSPENDING, message)
        else:
            stopped.add(target)
    return stopped


async def _stop_cronjob(
    uid: str, target: Target, children: Children, status: Status, findings: Findings
) -> bool:
    name = cronjob.name(children.key.name, target)
    with findings.step():
        live = children.get(kinds.CRON_JOB, name)
        if live is None and status.sweeper(target).schedule:
            live = await _fetch_unlabelled(uid, name, children)
        if live is None:
            return True
        with findings.step():
            await sweepers.pause(live, children)
            return True
        # It can't be changed, or someone keeps resuming it. A later step makes it again.
        await children.delete(live)
        return True
    return False


async def _fetch_unlabelled(uid: str, name: str, children: Children) -> CachedObject | None:
    """Our CronJob goes on sweeping after it has lost the labels that put it in the cache."""
    body = await children.fetch(kinds.CRON_JOB, name)
    owners = body["metadata"].get("ownerReferences", []) if body else []
    if not body or all(owner["uid"] != uid for owner in owners):
        return None
    labels = {names.MANAGED_BY_LABEL: names.OPERATOR, names.INSTANCE_LABEL: children.key.name}
    return to_cached(kinds.CRON_JOB, {**body, "metadata": {**body["metadata"], "labels": labels}})
