"""The queue, the cache and the liveness probe, in races that a cluster can't be made to stage."""

import asyncio

import pytest
from aiohttp.test_utils import TestClient, TestServer

from langgraph_persistence.controller import endpoints
from langgraph_persistence.controller.kube import kinds, queue, watches
from langgraph_persistence.controller.kube.cache import Cache
from langgraph_persistence.controller.kube.cached_object import ResourceKey
from langgraph_persistence.controller.kube.queue import RetryError, WorkQueue
from langgraph_persistence.controller.status.metrics import Metrics

A, B, C = (ResourceKey("shop", name) for name in "abc")


@pytest.fixture
async def work():
    workers = []
    yield lambda line, handler: workers.append(asyncio.create_task(line.work(handler)))
    for worker in workers:
        worker.cancel()


async def test_a_resource_waits_once_and_a_users_edit_goes_first(work):
    line, handled = WorkQueue(), asyncio.Queue()
    for key in (A, B, A, C):
        line.add(key)
    line.add(C, urgent=True)
    assert len(line) == 3
    work(line, handled.put)
    assert [await handled.get() for _ in range(3)] == [C, A, B]
    line.add(B)
    assert await handled.get() == B


async def test_a_change_during_a_reconcile_brings_another_but_never_two_at_once(work):
    line, started, finish = WorkQueue(), asyncio.Queue(), asyncio.Event()

    async def handler(key):
        started.put_nowait(key)
        await finish.wait()

    for _ in range(3):
        work(line, handler)
    line.add(A)
    assert await started.get() == A
    line.add(A)
    line.add(B)
    assert await started.get() == B
    assert started.empty()
    finish.set()
    assert await started.get() == A


async def test_a_failed_reconcile_is_retried_and_a_good_one_is_repeated_when_it_asks(work):
    line, done = WorkQueue(), asyncio.Event()
    outcomes = [RetryError(), ValueError("a bug"), 0.01]

    async def handler(key):
        if not outcomes:
            return done.set()
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    line.add(A)
    work(line, handler)
    await asyncio.wait_for(done.wait(), 60)
    assert outcomes == []


async def test_liveness_fails_for_a_stuck_worker_and_for_a_dead_watch(work, monkeypatch):
    line, started = WorkQueue(), asyncio.Event()
    cache = Cache(line.add)
    app = endpoints.application(Metrics(cache, line), line, watches.Watches(cache, ["shop"]))

    async def hang(key):
        started.set()
        await asyncio.Event().wait()

    line.add(A)
    work(line, hang)
    await started.wait()
    async with TestClient(TestServer(app)) as client:
        assert (await client.get("/healthz")).status == 200
        for module, limit, fault in [
            (queue, "STUCK_SECONDS", "the worker on shop/a is stuck"),
            (watches, "SILENCE_SECONDS", "the watch on /api/v1/namespaces/shop/pods is dead"),
        ]:
            with monkeypatch.context() as patch:
                patch.setattr(module, limit, 0)
                response = await client.get("/healthz")
            assert response.status == 503
            assert fault in await response.text()


def body(version, name="a", **spec):
    metadata = {"namespace": "shop", "name": name, "uid": name, "resourceVersion": str(version)}
    return {"metadata": metadata, "spec": spec}


def test_a_late_event_or_answer_does_not_bring_back_the_past():
    cache = Cache(lambda key, urgent: None)
    cache.remember(kinds.RESOURCE, body(10, suspend=True))
    cache.observe(kinds.RESOURCE, body(9))
    assert cache.get(kinds.RESOURCE, *A).body["spec"] == {"suspend": True}
    cache.observe(kinds.RESOURCE, body(12), deleted=True)
    cache.remember(kinds.RESOURCE, body(11))
    assert cache.get(kinds.RESOURCE, *A) is None


def test_a_listing_drops_what_went_unseen_but_not_what_is_newer_than_it():
    changed = []
    cache = Cache(lambda key, urgent: changed.append(key))
    for version, name in [(5, "a"), (6, "b"), (21, "c")]:
        cache.remember(kinds.RESOURCE, body(version, name))
    cache.keep_only(kinds.RESOURCE, "another-namespace", set(), 20)
    cache.keep_only(kinds.RESOURCE, "shop", {"b"}, 20)
    assert ([seen.owner for seen in cache.resources()], changed) == ([B, C], [A])
