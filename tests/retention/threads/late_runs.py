"""Runs that outlive their thread."""

import threading

import psycopg
import pytest

modes = pytest.mark.parametrize("durability", ["sync", "async", "exit"])


def refused(thread_id="t"):
    return pytest.raises(psycopg.IntegrityError, match=f'thread "{thread_id}" expired')


def meanwhile(app, action):
    """A slow node: `action` happens once the run's saves so far have landed."""

    def node(state):
        before = None
        while (now := app.rows()) != before:
            before = now
            threading.Event().wait(0.1)
        action()
        return {"log": ["slow"]}

    return node


def expire(retention):
    def action():
        retention.wait(61)
        assert retention.sweep().deleted == 1

    return action
