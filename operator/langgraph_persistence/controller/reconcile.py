"""One pass over one resource. It looks only at what is, never at what has just happened."""

import logging
import random
from dataclasses import dataclass, field
from functools import partial

import aiohttp
from pydantic import ValidationError

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.api import Api
from langgraph_persistence.controller.kube.backoff import WriteBackoff
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.cached_object import CachedObject, ResourceKey
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import ApiError, BlockedError, StaleError
from langgraph_persistence.controller.kube.queue import RetryError
from langgraph_persistence.controller.status import conditions, publish
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.controller.status.metrics import Metrics
from langgraph_persistence.controller.steps import (
    backups,
    connection,
    finished_jobs,
    managed_database,
    policy,
    store_settings,
    suspend,
    sweep_results,
    sweepers,
)
from langgraph_persistence.controller.steps.connection import Connection
from langgraph_persistence.manifests import secret
from langgraph_persistence.manifests.cronjob import TARGETS
from langgraph_persistence.manifests.job import Image
from langgraph_persistence.spec.external import External
from langgraph_persistence.spec.reports import Reason, Target
from langgraph_persistence.spec.resource import Persistence
from langgraph_persistence.spec.status import DatabaseStatus, Status
from langgraph_persistence.spec.validation_messages import describe_errors

RESYNC_SECONDS = 30
"""No watch reports an overdue sweep or a change to a user's Secret."""
SHORT_RESYNC_SECONDS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reconciler:
    api: Api
    cache: Cache
    metrics: Metrics
    image: Image
    postgres_image: str
    _backoffs: dict[ResourceKey, WriteBackoff] = field(default_factory=dict)

    async def __call__(self, key: ResourceKey) -> float | None:
        cached = self.cache.get(kinds.RESOURCE, *key)
        # The garbage collector removes a deleted resource's children, so no finalizer is needed.
        if cached is None or cached.deleting or not self.cache.is_complete(key.namespace):
            self._backoffs.pop(key, None)
            return None
        try:
            with self.metrics.duration.time():
                return await self._reconcile(cached)
        except StaleError:
            raise RetryError from None
        except Exception as error:
            self.metrics.errors.inc()
            if not isinstance(error, ApiError | BlockedError | aiohttp.ClientError | TimeoutError):
                raise
            # Not its repr, which can hold the request's headers and so our token.
            what = f"{type(error).__name__}: {error}"
            log.warning("A request failed. %s", what, extra={"resource": "/".join(key)})
            raise RetryError from None

    async def _reconcile(self, cached: CachedObject) -> float:
        body, status, findings = cached.body, publish.read_status(cached), Findings()
        generation = body["metadata"]["generation"]
        children = self._children(cached, generation)
        for target in TARGETS:
            with findings.step():
                await sweep_results.record(cached.uid, target, children, status, findings)
        with findings.step():
            await backups.record(children, status.backup, findings)
        suspended: set[Target] = set()
        if (body.get("spec") or {}).get("suspend") is True:
            suspended = await suspend.stop_sweeps(cached.uid, children, status, findings)
        try:
            resource = Persistence.model_validate(body)
        except ValidationError as error:
            findings.block(Reason.INVALID_SPEC, _describe(error))
            for state in map(status.sweeper, suspended):
                state.mode = "Suspended" if state.schedule else state.mode
        else:
            await self._converge(resource, children, status, findings)
            for target in TARGETS:
                state = status.sweeper(target)
                sweepers.describe(
                    resource, target, state, findings.now, suspended=target in suspended
                )
        await sweepers.explain_waiting_jobs(children, status, findings)
        await self._publish(cached, generation, status, findings)
        await finished_jobs.remove(children, status)
        return self._seconds_until_resync(status, findings)

    async def _converge(
        self, resource: Persistence, children: Children, status: Status, findings: Findings
    ) -> None:
        with findings.step():
            await sweepers.stop_outdated_jobs(resource, children, status)
        database = Connection(blocked=True)
        with findings.step():
            database = await self._database(resource, children, status, findings)
        schedule_sweeps = partial(
            sweepers.converge, resource, self.image, children, findings, tls=database.tls
        )
        # An edit's policy can't be in force yet, so its CronJobs need not wait for its Job.
        edited = resource.metadata.generation != status.observed_generation
        if edited and not database.blocked:
            await schedule_sweeps(in_force=False)
        await policy.converge(resource, self.image, database, children, status, findings)
        in_force = policy.in_force(resource, database, status.policy)
        if (in_force or not edited) and not database.blocked:
            await schedule_sweeps(in_force=in_force)
        await sweepers.stop_outdated_cronjobs(resource, children, findings)
        with findings.step():
            await backups.converge(resource, database, children, status, findings)
        with findings.step():
            await store_settings.converge(resource, children, status, findings)
        if database.available and in_force:
            with findings.step():
                await sweepers.start_requested_sweeps(
                    resource, self.image, children, status, tls=database.tls
                )

    async def _database(
        self, resource: Persistence, children: Children, status: Status, findings: Findings
    ) -> Connection:
        secret_name = secret.connection_ref(resource).name
        status.database = status.database or DatabaseStatus(secret_name=secret_name)
        status.database.secret_name = secret_name
        chosen = resource.spec.database.chosen
        if isinstance(chosen, External):
            return await connection.external(chosen, children, findings)
        return await managed_database.converge(
            resource, chosen, self.image, self.postgres_image, children, status.database, findings
        )

    async def _publish(
        self, cached: CachedObject, generation: int, status: Status, findings: Findings
    ) -> None:
        before = status.conditions
        conditions.summarize(status, generation, findings)
        await publish.write_status(self.api, self.cache, cached, status)
        for kind, event in [*findings.events, *conditions.new_events(before, status.conditions)]:
            await publish.post_event(self.api, cached, kind, event, findings.now)

    def _children(self, cached: CachedObject, generation: int) -> Children:
        backoff, revision = self._backoffs.get(cached.owner), (cached.uid, generation)
        if backoff is None or backoff.revision != revision:
            backoff = self._backoffs[cached.owner] = WriteBackoff(revision)
        return Children(self.api, self.cache, cached.owner, backoff)

    def _seconds_until_resync(self, status: Status, findings: Findings) -> float:
        reasons = {blocker.reason for blocker in findings.blockers}
        if reasons & {Reason.API_UNAVAILABLE, Reason.CHILD_REFUSED}:
            self.metrics.errors.inc()
        if findings.resync_soon or reasons & {Reason.API_UNAVAILABLE, Reason.SECRET_MISSING}:
            return SHORT_RESYNC_SECONDS
        # Spread out, or all the resources seen at a start would come back together.
        wait = RESYNC_SECONDS * random.uniform(0.8, 1)
        for state in status.policy, status.database and status.database.restore:
            if state and state.retry_at and state.retry_at > findings.now:
                wait = min(wait, (state.retry_at - findings.now).total_seconds())
        return wait


def _describe(error: ValidationError) -> str:
    errors = describe_errors(error, Persistence, noun="field")
    return f"{errors}. Correct the resource; until then the previous spec stays in force."
