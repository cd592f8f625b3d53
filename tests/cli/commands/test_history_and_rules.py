"""History and rules, as a person gives them and reads their results."""

import pytest

from langgraph_persistence.spec.resource import API_VERSION, KIND
from tests.cli.harness import MONTH, config

PAID = {"name": "paid", "match": {"idPrefix": "paid-"}, "ttlMinutes": 12 * MONTH}


def resource(**threads):
    spec = {"checkpointer": {"ttl": {"default_ttl": MONTH}}, "retention": {"threads": threads}}
    return {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "agent"}, "spec": spec}


def test_report_shows_what_keep_last_would_free_and_apply_then_trims(lgpersist, app):
    app.talk(*["t"] * 9, say="words " * 200)
    assert "see --keep-last" in lgpersist("report").out
    assert "freed by keeping 4 checkpoints" in lgpersist("report", "--keep-last", 4).out
    threads = lgpersist("report", "--keep-last", 4, "--json").json["threads"]
    assert 0 < threads["trimBytes"] < threads["historyBytes"] < threads["storedBytes"]
    assert not app.has_our_schema()

    options = "--keep-last", 4, "--keep-minutes", 0
    applied = lgpersist("apply", lgpersist.write(config()), *options)
    assert "History: trimmed to the last 4 checkpoints, from each thread's next" in applied.out
    assert "sweeps nothing" not in applied.err
    app.talk("t")
    assert "Deleted 0 threads and trimmed 1 in" in lgpersist("sweep", "threads").out
    assert lgpersist("thread", "show", "t", "--json").json["checkpoints"] == 4


def test_manifest_carries_the_history_options(lgpersist):
    file = lgpersist.write(config(MONTH))
    spec = lgpersist("manifest", file, "--name", "a", "--keep-last", 20, "--json").json["spec"]
    assert spec["retention"] == {"threads": {"history": {"keepLast": 20}}}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        *((["--keep-last", bad], "--keep-last is") for bad in ("0", "-1", "2.5", "ten", "", "1e3")),
        (["--keep-last", "5", "--keep-minutes", "-1"], "--keep-minutes is"),
        (["--keep-last", "5", "--keep-minutes", "1h"], "--keep-minutes is"),
        (["--keep-minutes", "0"], "give --keep-last too"),
    ],
)
@pytest.mark.parametrize("command", ["apply", "report"])
def test_bad_history_option_is_refused_by_name(lgpersist, command, options, words):
    assert words in lgpersist.refuses(command, lgpersist.write(config(MONTH)), *options)


@pytest.mark.parametrize(
    ("threads", "words"),
    [
        ({"history": {"keepLast": 0}}, "history.keepLast is 0; give a whole number"),
        ({"history": {"keepMinutes": 5}}, "keepLast"),
        ({"history": {"keep_last": 5}}, "keep_last"),
        ({"rules": [PAID | {"match": {}}]}, "an empty match"),
        ({"rules": [PAID | {"match": {"metadata": {}}}]}, "match.metadata"),
        ({"rules": [PAID | {"match": {"metadata": {"plan": []}}}]}, "metadata.plan"),
        ({"rules": [PAID | {"match": {"metadata": {"step": 1}}}]}, '"step"'),
        ({"rules": [PAID | {"match": {"interrupted": False}}]}, "leave interrupted out"),
        ({"rules": [PAID | {"match": {"prefix": "a"}}]}, "match.prefix is not a known"),
        ({"rules": [{"name": "a", "match": {"idPrefix": "a"}, "ttl": 5}]}, "ttl is not a known"),
        ({"rules": [PAID, PAID | {"match": {"idPrefix": "b"}}]}, 'two rules are named "paid"'),
        (
            {"rules": [PAID, {"name": "gold", "match": {"idPrefix": "paid-gold"}}]},
            'the rule "gold" can never apply, since "paid"',
        ),
        (
            {"rules": [{"name": f"r{n}", "match": {"idPrefix": f"{n}-"}} for n in range(101)]},
            "the limit is 100",
        ),
    ],
)
def test_bad_history_or_rule_in_a_file_is_refused_by_name(lgpersist, threads, words):
    assert words in lgpersist.refuses("apply", lgpersist.write(resource(**threads), "agent.json"))


def test_thread_show_says_when_a_thread_goes_and_why(lgpersist, app):
    def show(thread_id):
        return lgpersist("thread", "show", thread_id).out

    app.talk("earlier")
    assert "as no policy for threads is installed" in show("earlier")
    file = lgpersist.write(resource(rules=[PAID]), "agent.json")
    assert 'Rule "paid": 360 days.' in lgpersist("apply", file).out
    app.talk("paid-1", "free")
    assert "does not expire, as it began before the policy" in show("earlier")
    assert "as it follows default_ttl" in show("free")
    assert 'as it matches the rule "paid"' in show("paid-1")
    details = lgpersist("thread", "show", "paid-1", "--json").json
    assert details["rule"] == "paid"

    lgpersist("thread", "ttl", "paid-1", "never")
    assert "as its own TTL is never" in show("paid-1")
    restored = lgpersist("thread", "ttl", "paid-1", "default", "--json").json
    assert restored["dueAt"] == details["dueAt"]
    assert lgpersist("report", "--json").json["threads"]["byRule"] == {"paid": 1}
    assert "no thread 'none'" in lgpersist.refuses("thread", "show", "none", status=1)
