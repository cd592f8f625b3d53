"""A hint names a key only if that key means what the user wrote."""

import pytest

from langgraph_persistence.spec.resource import API_VERSION, KIND

THREAD_KEYS = (
    "the keys here are strategy, default_ttl (in minutes), sweep_interval_minutes, sweep_limit"
)


def nested(path, value):
    for key in reversed(path.split(".")):
        value = {key: value}
    return value


@pytest.fixture
def hint(lgpersist):
    """What follows the first semicolon. A path that starts with `spec` is put in a resource."""

    def hint(path, value=5):
        resource = {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "agent"}}
        document = (resource if path.startswith("spec.") else {"graphs": {}}) | nested(path, value)
        problem, _, advice = lgpersist.refuses("apply", lgpersist.write(document)).partition("; ")
        assert problem.startswith(f"langgraph.json: {path}")
        return advice

    return hint


@pytest.mark.parametrize(
    ("key", "intended"),
    [
        ("defaultTTL", "default_ttl"),
        ("default-ttl", "default_ttl"),
        ("defualt_ttl", "default_ttl"),
        ("defalt_ttl", "default_ttl"),
        ("default_tttl", "default_ttl"),
        ("default_tll", "default_ttl"),
        ("ttl_minutes", "default_ttl"),
        ("default_ttl_minutes", "default_ttl"),
        ("sweep_interval", "sweep_interval_minutes"),
        ("sweepLimit", "sweep_limit"),
    ],
)
def test_a_typo_or_another_spelling_gets_the_right_key(hint, key, intended):
    assert hint(f"checkpointer.ttl.{key}") == f"write {intended}"


@pytest.mark.parametrize(
    "keys",
    [
        pytest.param("default_ttl_days default_ttl_h sweep_interval_seconds", id="another unit"),
        pytest.param("ttl expire_after max_age interval", id="no unit"),
        pytest.param("limit keep_limit keep_last_days max_threads", id="another meaning"),
        pytest.param("refresh refresh_on_read", id="about the store"),
    ],
)
def test_a_key_that_only_looks_like_one_of_ours_gets_the_list_of_keys(hint, keys):
    for key in keys.split():
        assert hint(f"checkpointer.ttl.{key}") == THREAD_KEYS
        assert hint(f"spec.checkpointer.ttl.{key}") == THREAD_KEYS


@pytest.mark.parametrize(
    "path",
    [
        "spec.retention.threads.excludeExisting",
        "spec.retention.enabled",
        "spec.store.ttl.refresh_on_write",
        "spec.store.ttl.strategy",
        "spec.store.ttl.keep_last",
        "spec.store.ttl.clock",
        "spec.database.suspend",
        "spec.sweeper.image",
        "spec.sweeper.timeBudgetMinutes",
        "spec.sweeper.resources.limits.gpu",
    ],
)
def test_no_hint_leads_to_the_opposite_setting_or_to_another_subject(hint, path):
    assert hint(path).startswith("the keys here are ")


@pytest.mark.parametrize(
    "key", ["keep_last", "keepLast", "keep_latest", "keep_n", "max_checkpoints", "history_limit"]
)
@pytest.mark.parametrize(
    "parent",
    ["", "checkpointer.", "checkpointer.ttl.", "spec.checkpointer.ttl.", "spec.retention."],
)
def test_a_key_that_asks_for_the_last_checkpoints_is_told_about_history(hint, parent, key):
    advice = hint(parent + key)
    assert "strategy: keep_latest" in advice
    assert "retention.threads.history.keepLast" in advice
    assert "sweep_limit" not in advice


@pytest.mark.parametrize("strategy", ["keep_last", "keep_last_5", "keepLatest", {"keep_last": 5}])
def test_a_strategy_that_asks_for_the_last_checkpoints_is_told_about_keep_latest(hint, strategy):
    assert "strategy: keep_latest" in hint("checkpointer.ttl.strategy", strategy)


@pytest.mark.parametrize(
    ("path", "value", "place"),
    [
        ("spec.dry_run", True, "spec.retention.dryRun"),
        ("spec.checkpointer.default_ttl", 5, "spec.checkpointer.ttl.default_ttl"),
        ("spec.store.ttl.includeExisting", True, "spec.retention.store.includeExisting"),
        ("spec.checkpointer.store", {"ttl": {}}, "spec.store"),
        ("spec.ttl", {"default_ttl": 5}, "spec.checkpointer.ttl or spec.store.ttl"),
    ],
)
def test_a_key_at_the_wrong_level_is_told_its_place(hint, path, value, place):
    assert hint(path, value) == f"move it to {place}"


def test_a_typo_inside_a_list_gets_the_right_key(hint):
    assert hint("spec.sweeper.scheduling.tolerations", [{"efect": "NoSchedule"}]) == "write effect"


def test_a_resource_setting_in_a_langgraph_json_is_sent_to_the_options(hint):
    assert hint("checkpointer.ttl.clock", "LastActivity").startswith("use the options")


@pytest.mark.parametrize("path", ["ttl_minutes", "checkpointer.max_age", "store.expire_after"])
def test_a_lifetime_outside_the_ttl_blocks_is_not_ignored(hint, path):
    assert hint(path).startswith("TTL settings go in ")


@pytest.mark.parametrize("key", ["version", "api_version", "keep_pkg_tools", "cache_ttl"])
def test_other_keys_of_a_langgraph_json_are_still_ignored(lgpersist, key):
    file = lgpersist.write({key: 1, "store": {"ttl": {"default_ttl": 5}}})
    printed = lgpersist("manifest", file, "--name", "agent", "--json").json
    assert printed["spec"] == {"store": {"ttl": {"default_ttl": 5}}}
