"""One pass over one resource. It looks only at what is, never at what has just happened."""

import logging
import random
from dataclasses import dataclass

import aiohttp
from pydantic import ValidationError

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.api import Api
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.cached_object import CachedObject, ResourceKey
from langgraph_persistence.controller.kube.children import Children
from langgraph_persistence.controller.kube.errors import ApiError, StaleError
from langgraph_persistence.controller.kube.queue import RetryError
from langgraph_persistence.controller.status import conditions, publish
from langgraph_persistence.controller.status.findings import Findings
from langgraph_persistence.controller.status.metrics import Metrics
from langgraph_persistence.controller.steps import (
    connection,
    managed_database,
    policy,
    store_settings,
    sweep_results,
    sweepers,
)
from langgraph_persistence.controller.steps.connection import Connection
from langgraph_persistence.manifests import secret
from langgraph_persistence.manifests.cronjob import TARGETS
from langgraph_persistence.manifests.job import Image
from langgraph_persistence.spec.database import External
from langgraph_persistence.spec.reports import Reason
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

    async def __call__(self, key: ResourceKey) -> float | None:
        cached = self.cache.get(kinds.RESOURCE, *key)
        if cached is None or cached.deleting:
            return None  # The garbage collector removes the children, so no finalizer is needed.
        try:
            with self.metrics.duration.time():
                return await self._reconcile(cached)
        except StaleError:
            raise RetryError from None
        except Exception as error:
            self.metrics.errors.inc()
            if not isinstance(error, ApiError | aiohttp.ClientError | TimeoutError):
                raise
            # Not its repr, which can hold the request's headers and so our token.
            what = f"{type(error).__name__}: {error}"
            log.warning("A request failed. %s", what, extra={"resource": "/".join(key)})
            raise RetryError from None

    async def _reconcile(self, cached: CachedObject) -> float:
        body, status = cached.body, publish.read_status(cached)
        children, findings = Children(self.api, self.cache, cached.owner), Findings()
        for target in TARGETS:
            await sweep_results.record(cached.uid, target, children, status)
        try:
            resource = Persistence.model_validate(body)
        except ValidationError as error:
            findings.block(Reason.INVALID_SPEC, _describe(error))
            if (body.get("spec") or {}).get("suspend") is True:
                with findings.step():
                    await sweepers.suspend_as_they_are(children, status)
        else:
            await self._converge(resource, children, status, findings)
        before = status.conditions
        conditions.summarize(status, body["metadata"]["generation"], findings)
        await publish.write_status(self.api, self.cache, cached, status)
        for kind, reported in [*findings.events, *conditions.new_events(before, status.conditions)]:
            await publish.post_event(self.api, cached, kind, reported, findings.now)
        return self._seconds_until_resync(status, findings)

    async def _converge(
        self, resource: Persistence, children: Children, status: Status, findings: Findings
    ) -> None:
        with findings.step():
            await sweepers.stop_outdated(resource, children, status)
        database = Connection()
        with findings.step():
            database = await self._database(resource, children, status, findings)
            await sweepers.converge(resource, self.image, children, findings)
        await policy.converge(resource, self.image, database, children, status, findings)
        with findings.step():
            await store_settings.converge(resource, children, status, findings)
        if database.available and policy.in_force(resource, database, status.policy):
            with findings.step():
                await sweepers.start_requested_sweeps(resource, self.image, children, status)
        for target in TARGETS:
            sweepers.describe(resource, target, status.sweeper(target), findings.now)

    async def _database(
        self, resource: Persistence, children: Children, status: Status, findings: Findings
    ) -> Connection:
        status.database = DatabaseStatus(secret_name=secret.uri_ref(resource).name)
        chosen = resource.spec.database.chosen
        if isinstance(chosen, External):
            return await connection.external(chosen, children, findings)
        return await managed_database.converge(
            resource, chosen, self.postgres_image, children, status.database, findings
        )

    def _seconds_until_resync(self, status: Status, findings: Findings) -> float:
        reasons = {blocker.reason for blocker in findings.blockers}
        if reasons & {Reason.API_UNAVAILABLE, Reason.CHILD_REFUSED}:
            self.metrics.errors.inc()
        if reasons & {Reason.API_UNAVAILABLE, Reason.SECRET_MISSING}:
            return SHORT_RESYNC_SECONDS
        # Spread out, or all the resources seen at a start would come back together.
        wait = RESYNC_SECONDS * random.uniform(0.8, 1)
        if (retry_at := status.policy.retry_at) and retry_at > findings.now:
            return min(wait, (retry_at - findings.now).total_seconds())
        return wait


def _describe(error: ValidationError) -> str:
    errors = describe_errors(error, Persistence, noun="field")
    return f"{errors}. Correct the resource; until then the previous spec stays in force."
