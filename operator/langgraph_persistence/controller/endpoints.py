"""`/metrics` and `/healthz`, served by the controller's own event loop, so a blocked loop fails."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from langgraph_persistence.controller.kube.queue import WorkQueue
from langgraph_persistence.controller.kube.watches import Watches
from langgraph_persistence.controller.status.metrics import Metrics
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason


def application(metrics: Metrics, queue: WorkQueue, watches: Watches) -> web.Application:
    async def scrape(_: web.Request) -> web.Response:
        text = generate_latest(metrics.registry)
        return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def health(_: web.Request) -> web.Response:
        problems = [
            *(f"the worker on {'/'.join(key)} is stuck" for key in queue.stuck()),
            *watches.dead(),
        ]
        return web.Response(status=503 if problems else 200, text="\n".join(problems or ["ok"]))

    app = web.Application()
    app.add_routes([web.get("/metrics", scrape), web.get("/healthz", health)])
    return app


@asynccontextmanager
async def serving(app: web.Application, port: int | None) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        if port is not None:
            await _listen(runner, port)
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, port: int) -> None:
    try:
        await web.TCPSite(runner, port=port).start()
    except OSError as error:
        raise ProblemError(Reason.INVALID_INPUT, f"--port {port}: {error.strerror}") from None
