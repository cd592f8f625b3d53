"""Puts the controller together: watches feed a cache, the cache a queue, the queue the workers."""

import asyncio
import gc
import logging
import os
from collections.abc import Sequence
from typing import Literal

import aiohttp

from langgraph_persistence.controller import endpoints, logs
from langgraph_persistence.controller.kube.api import Api, load_configuration, open_session
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.errors import ApiError
from langgraph_persistence.controller.kube.queue import WorkQueue
from langgraph_persistence.controller.kube.watches import DeadWatchError, Watches
from langgraph_persistence.controller.reconcile import Reconciler
from langgraph_persistence.controller.status.metrics import Metrics
from langgraph_persistence.manifests.job import Image
from langgraph_persistence.manifests.statefulset import DEFAULT_IMAGE
from langgraph_persistence.spec.names import PLURAL
from langgraph_persistence.spec.resource import API_VERSION

WORKERS = 16

log = logging.getLogger(__name__)


def run(
    *,
    image: str,
    namespaces: Sequence[str],
    image_pull_policy: str | None,
    image_pull_secrets: Sequence[str],
    port: int | None,
    log_format: Literal["json", "text"],
    postgres_image: str | None,
) -> None:
    """Ends the process on SIGTERM or SIGINT. With no namespaces, it serves all."""
    logs.configure(log_format)
    job_image = Image(image, image_pull_policy, tuple(image_pull_secrets))
    # Most live objects are the libraries' own, and each full collection would walk them again.
    gc.freeze()
    asyncio.run(_operate(job_image, postgres_image or DEFAULT_IMAGE, namespaces, port))


async def _operate(
    image: Image, postgres_image: str, namespaces: Sequence[str], port: int | None
) -> None:
    configuration = await load_configuration()
    queue = WorkQueue()
    cache = Cache(on_change=queue.add)
    watches, metrics = Watches(cache, namespaces), Metrics(cache, queue)
    async with (
        endpoints.serving(endpoints.application(metrics, queue, watches), port),
        open_session(configuration) as requests,
        open_session(configuration, watches.observe_requests) as watching,
    ):
        api = Api(requests, configuration.host)
        await _wait_for_crd(api)
        reconciler = Reconciler(api, cache, metrics, image, postgres_image)
        # In one group, so that if any part dies the process does, and Kubernetes starts another.
        async with asyncio.TaskGroup() as group:
            workers = group.create_task(_work(queue, reconciler, watches))
            try:
                await watches.run(watching, configuration.host)
            except DeadWatchError as error:
                log.error("Exiting, because %s", error)
                # kopf's own shutdown can hang after this, and we have nothing to save.
                os._exit(1)
            workers.cancel()
    # kopf can leave a watch's generators open, and asyncio would log a traceback as it closed them.
    os._exit(0)


async def _wait_for_crd(api: Api) -> None:
    """kopf looks for its resources only once, and a chart installs the CRD and us together."""
    while True:
        try:
            # Discovery needs no right in any namespace.
            served = await api.get(f"/apis/{API_VERSION}") or {"resources": []}
            if any(each["name"] == PLURAL for each in served["resources"]):
                return
            log.warning("Waiting for the LangGraphPersistence CRD to be installed")
        except (ApiError, aiohttp.ClientError, TimeoutError) as error:
            log.warning("Waiting for the API server: %s", error)
        await asyncio.sleep(2)


async def _work(queue: WorkQueue, reconciler: Reconciler, watches: Watches) -> None:
    await watches.started.wait()
    log.info("Watching %d resources", len(reconciler.cache.resources()))
    async with asyncio.TaskGroup() as group:
        for _ in range(WORKERS):
            group.create_task(queue.work(reconciler))
