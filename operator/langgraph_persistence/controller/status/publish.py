"""Writes a resource's status when it has changed, and posts the events that go with it."""

import logging
from datetime import datetime

import aiohttp
from pydantic import ValidationError

from langgraph_persistence.controller.kube import kinds
from langgraph_persistence.controller.kube.api import Api
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.cached_object import CachedObject
from langgraph_persistence.controller.kube.errors import ApiError, StaleError
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.spec.names import OPERATOR
from langgraph_persistence.spec.resource import API_VERSION, KIND
from langgraph_persistence.spec.status import Cause, Status

log = logging.getLogger(__name__)


def read_status(resource: CachedObject) -> Status:
    try:
        return Status.model_validate_json(resource.status_json)
    except ValidationError:
        return Status()  # Edited by hand. All but the totals can be found out again.


async def write_status(api: Api, cache: Cache, resource: CachedObject, status: Status) -> None:
    wanted = status.model_dump(mode="json", exclude_none=True)
    if wanted == resource.status:
        return
    steps: list[Object] = [
        {"op": "test", "path": "/metadata/uid", "value": resource.uid},
        {"op": "add", "path": "/status", "value": wanted},
    ]
    try:
        body = await api.edit(f"{resource.path}/status", steps)
    except ApiError as error:
        if error.code == 404:
            raise StaleError from error
        raise
    # Not `remember`: the answer may bring an edit of the spec, whose event would then be ignored.
    cache.observe(kinds.RESOURCE, body, own_status=True)


async def post_event(
    api: Api, resource: CachedObject, kind: str, reported: Cause, now: datetime
) -> None:
    about = {"resource": "/".join(resource.owner), "reason": reported.reason}
    log.log(logging.WARNING if kind == "Warning" else logging.INFO, reported.message, extra=about)
    namespace, name = resource.owner
    event = {
        "metadata": {"generateName": f"{name}-"},
        "involvedObject": {
            "apiVersion": API_VERSION,
            "kind": KIND,
            "namespace": namespace,
            "name": name,
            "uid": resource.uid,
        },
        "type": kind,
        "reason": reported.reason,
        "message": reported.message,
        "source": {"component": OPERATOR},
        "firstTimestamp": now.isoformat(),
        "lastTimestamp": now.isoformat(),
        "count": 1,
    }
    try:
        await api.create(kinds.EVENT.path(namespace), event)
    except (ApiError, aiohttp.ClientError, TimeoutError) as error:
        log.warning("The event was not posted: %s", error, extra=about)
