"""Stopping on SIGTERM and Ctrl-C. As process 1 of a container we would otherwise ignore SIGTERM."""

import signal
from collections.abc import Callable, Coroutine
from types import FrameType
from typing import Any, NoReturn
lazy import asyncio

GRACE_SECONDS = 3


class Stopped(SystemExit):
    """A signal ended the command. A `SystemExit`, which no retry loop or event loop swallows."""


def _set_stop_handler(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, handler)


def _raise_stopped(number: int, _frame: FrameType | None) -> NoReturn:
    raise Stopped(signal.Signals(number).name)


def raise_on_stop() -> None:
    _set_stop_handler(_raise_stopped)


def ignore_stop() -> None:
    """So that a signal can't interrupt the writing of the report."""
    _set_stop_handler(signal.SIG_IGN)


def run_cancellable[T](work: Coroutine[Any, Any, T]) -> T:
    """Run `work`. A signal cancels it, which also cancels the statement that PostgreSQL is running.

    `asyncio.run` would wait without limit for clean-up, which never ends if the network is down.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    received: list[str] = []

    def cancel(number: int, _frame: FrameType | None) -> None:
        received.append(signal.Signals(number).name)
        loop.call_soon_threadsafe(task.cancel)
        loop.call_soon_threadsafe(loop.call_later, GRACE_SECONDS, loop.stop)

    _set_stop_handler(cancel)
    try:
        return loop.run_until_complete(task)
    except BaseException:
        if received:
            raise Stopped(received[0]) from None
        raise
    finally:
        raise_on_stop()
        loop.close()
