"""Requests to the API server, as plain JSON: the client's model classes cost time and memory."""

import json
import os
from typing import Any

import aiohttp
from kubernetes.aio import config
from kubernetes.aio.client.configuration import Configuration
from kubernetes.aio.client.rest import RESTClientObject

from langgraph_persistence.controller.kube.errors import ApiError
from langgraph_persistence.manifests.meta import Object
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.names import OPERATOR
from langgraph_persistence.spec.reports import Reason

FIELD_MANAGER = OPERATOR
_MANAGER = {"fieldManager": FIELD_MANAGER}


async def load_configuration() -> Configuration:
    configuration = Configuration()
    loader: Any = config  # The package has no annotations.
    try:
        if "KUBERNETES_SERVICE_HOST" in os.environ and "KUBECONFIG" not in os.environ:
            loader.load_incluster_config(configuration)
        else:
            await loader.load_kube_config(client_configuration=configuration, persist_config=False)
    except loader.ConfigException as error:
        raise ProblemError(
            Reason.INVALID_INPUT,
            f"no cluster to connect to; run in a pod or set KUBECONFIG: {error}",
        ) from None
    # Python's strict mode refuses the CA of some older clusters, which kubectl accepts. The chain
    # and the host name are still verified.
    configuration.disable_strict_ssl_verification = True
    return configuration


def open_session(
    configuration: Configuration, *middlewares: aiohttp.ClientMiddlewareType
) -> aiohttp.ClientSession:
    async def authenticate(
        request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        # Asked each time, because a service account's token is rotated.
        if token := await configuration.get_api_key_with_prefix("BearerToken"):
            request.headers["Authorization"] = token
        request.server_hostname = configuration.tls_server_name
        return await send(request)

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=RESTClientObject(configuration).ssl_context, limit=0),
        proxy=configuration.proxy,
        # Compression only costs both sides time inside a cluster.
        headers={"User-Agent": OPERATOR, "Accept-Encoding": "identity"},
        middlewares=(authenticate, *middlewares),
        timeout=aiohttp.ClientTimeout(total=60, sock_connect=10),
    )


class Api:
    def __init__(self, session: aiohttp.ClientSession, server: str) -> None:
        self._session = session
        self._server = server.rstrip("/")

    async def get(self, path: str, **query: str) -> Object | None:
        try:
            return await self._request("GET", path, query)
        except ApiError as error:
            if error.code == 404:
                return None
            raise

    async def create(self, path: str, body: Object) -> Object:
        return await self._request("POST", path, _MANAGER, body)

    async def apply(self, path: str, body: Object) -> Object:
        # An apply refuses unknown fields anyway. Validation would only parse the body once more.
        query = {**_MANAGER, "force": "true", "fieldValidation": "Ignore"}
        return await self._request("PATCH", path, query, body, "application/apply-patch+yaml")

    async def merge(self, path: str, patch: Object) -> Object:
        return await self._request("PATCH", path, _MANAGER, patch, "application/merge-patch+json")

    async def edit(self, path: str, steps: list[Object]) -> Object:
        return await self._request("PATCH", path, _MANAGER, steps, "application/json-patch+json")

    async def delete(self, path: str, preconditions: Object) -> None:
        # By default a deleted Job leaves its pods running.
        options = {"propagationPolicy": "Background", "preconditions": preconditions}
        await self._request("DELETE", path, {}, options)

    async def _request(
        self,
        method: str,
        path: str,
        query: dict[str, str],
        body: object = None,
        content_type: str = "application/json",
    ) -> Object:
        # An apply is parsed as YAML, which does not read JSON's escapes for surrogate pairs.
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        async with self._session.request(
            method,
            self._server + path,
            params=query,
            data=data,
            headers={"Content-Type": content_type},
        ) as response:
            answer = await response.read()
        if not response.ok:
            raise ApiError(response.status, answer)
        parsed: Object = json.loads(answer)
        return parsed
