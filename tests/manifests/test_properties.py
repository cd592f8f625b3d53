"""What must hold for every interval, every name and every text."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_persistence.manifests import cronjob, render, schedule, tuning
from langgraph_persistence.manifests.job import Image
from langgraph_persistence.manifests.pod import escape
from langgraph_persistence.spec.database import Managed
from langgraph_persistence.spec.fields import RESOURCE_NAME_PATTERN
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence
from langgraph_persistence.spec.ttl import MAX_MINUTES

seeded = settings(derandomize=True, deadline=None, max_examples=300)
LIMITS = {"CronJob": 52, "StatefulSet": 52, "Job": 63, "Service": 63}
NAMES = st.from_regex(RESOURCE_NAME_PATTERN, fullmatch=True) | st.from_regex(
    "[a-z][a-]{30,61}[a-z0-9]", fullmatch=True
)


def matching(field, count):
    span, _, step = field.replace("*", f"0-{count - 1}").partition("/")
    first, _, last = span.partition("-")
    assert int(first) <= int(last or first) < count
    return range(int(first), int(last or first) + 1, int(step or 1))


@seeded
@given(interval=st.integers(1, 1500) | st.integers(1, MAX_MINUTES), seed=st.text())
def test_no_gap_between_sweeps_is_longer_than_the_interval_or_needlessly_short(interval, seed):
    minutes, hours, *days = schedule.cron(interval, seed).split()
    assert days == ["*", "*", "*"]
    times = [
        (day * 24 + hour) * 60 + minute
        for day in range(3)
        for hour in matching(hours, 24)
        for minute in matching(minutes, 60)
    ]
    [gap] = {later - earlier for earlier, later in pairwise(times)}
    assert min(interval, 1440) / 2 < gap <= interval


@seeded
@given(interval=st.integers(1, 12_000) | st.integers(1, 44_640), seed=st.text())
def test_no_gap_between_backups_is_longer_than_the_interval(interval, seed):
    minutes, hours, day_of_month, _, weekdays = schedule.long_cron(interval, seed).split()
    days = range(0, 93, 31) if day_of_month == "1" else range(15)
    times = [
        (day * 24 + hour) * 60 + minute
        for day in days
        if day % 7 in matching(weekdays, 7)
        for hour in matching(hours, 24)
        for minute in matching(minutes, 60)
    ]
    longest = max(later - earlier for earlier, later in pairwise(times))
    assert longest == schedule.long_period(interval) <= interval


def test_a_fleet_does_not_fire_at_once():
    assert len({schedule.cron(60, f"shop/agent-{n}/threads") for n in range(500)}) > 55


def child_names(name):
    spec = {"checkpointer": {"ttl": {}}, "store": {"ttl": {"sweep_interval_minutes": 1}}}
    place = {"claimName": "backups"}
    spec["database"] = {"managed": {"backup": {"destination": place}, "restoreFrom": place}}
    resource = Persistence.model_validate(
        {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": name}, "spec": spec}
    )
    asked = cronjob.sweep_now(resource, Image("image"), "threads", "now")
    assert cronjob.is_sweep_now(asked["metadata"]["name"], "threads")
    return [(c["kind"], c["metadata"]["name"]) for c in [*render(resource, "image"), asked]]


@seeded
@given(name=NAMES)
def test_every_child_has_a_valid_name_that_a_near_namesakes_child_has_not(name):
    children = child_names(name)
    for kind, child in children:
        assert re.fullmatch("[a-z][-a-z0-9]*[a-z0-9]", child)
        assert len(child) <= LIMITS.get(kind, 253)
    namesake = name[:-1] + ("y" if name.endswith("x") else "x")
    assert len({*children, *child_names(namesake)}) == 2 * len(children)


@seeded
@given(text=st.text("$()A"))
def test_kubernetes_expands_nothing_in_a_users_text(text):
    def expand(match):
        return "$" if match[0] == "$$" else "<expanded>"

    assert re.sub(r"\$\$|\$\([^)]*\)", expand, escape(text)) == text


@pytest.mark.parametrize(
    ("resources", "shared_buffers"),
    [
        (None, "256MB"),
        ({"limits": {"memory": "8Gi"}, "requests": {"memory": "1Gi"}}, "2048MB"),
        ({"requests": {"memory": "2G"}}, "476MB"),
        ({"limits": {"memory": 2**29}}, "128MB"),
        ({"limits": {"memory": "1k"}}, "16MB"),
    ],
)
def test_tuning_follows_the_memory_limit(resources, shared_buffers):
    managed = Managed.model_validate({"resources": resources})
    assert tuning.parameters(managed)["shared_buffers"] == shared_buffers
