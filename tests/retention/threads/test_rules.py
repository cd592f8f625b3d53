"""Rules give a thread its TTL by its id, its metadata or a waiting interrupt."""

import asyncio

import psycopg
import pytest
from langgraph.types import Command

from langgraph_persistence.retention import describe_thread
from langgraph_persistence.spec.reports import Reason
from tests.retention.graphs import ask, call, chain, thread
from tests.retention.harness import DAY, policy

HOUR = {"default_ttl": 60}


def rule(name, minutes=None, **match):
    return {"name": name, "match": match, "ttlMinutes": minutes}


PAID = rule("paid", 600, metadata={"plan": ["pro", "team"]})


@pytest.fixture
def say(app):
    def say(thread_id, **metadata):
        app.compile().invoke({"log": ["hi"]}, thread(thread_id, **metadata))

    return say


@pytest.fixture
def after(app, retention):
    def after(minutes):
        """The threads that are left. The report and thread_expires_at() must have foreseen it."""
        retention.wait(minutes)
        due = retention.report().threads.due
        query = "SELECT langgraph_ttl.thread_expires_at(%s) <= now()"
        assert sum(bool(app.value(query, each)) for each in app.threads()) == due
        swept = retention.sweep()
        assert (swept.deleted + swept.pruned, swept.failed, swept.backlog) == (due, 0, 0)
        return {row[0] for row in app.sql("SELECT thread_id FROM checkpoint_blobs")}

    return after


def show(retention, thread_id):
    return asyncio.run(describe_thread(retention.database, thread_id))


def test_first_rule_that_matches_gives_the_ttl(retention, say, after):
    rules = [rule("bots", idPrefix="bot-"), PAID, rule("trials", 10, idPrefix="trial-")]
    retention.apply(HOUR, for_threads={"rules": rules})
    say("bot-1", plan="pro")
    say("trial-1")
    say("trial-2", plan="team")
    say("free", plan="free")
    assert retention.report().threads.by_rule == {"bots": 1, "paid": 1, "trials": 1}
    assert after(9) == {"bot-1", "trial-1", "trial-2", "free"}
    assert after(2) == {"bot-1", "trial-2", "free"}
    assert after(50) == after(538) == {"bot-1", "trial-2"}
    assert after(2) == after(999 * DAY) == {"bot-1"}


def test_rules_alone_expire_only_the_threads_that_match(retention, say, after):
    retention.apply(for_threads={"rules": [PAID]})
    say("paid", plan="pro")
    say("other")
    assert after(601) == {"other"}


def test_all_parts_must_hold_and_values_are_compared_as_text(retention, say, after):
    match = {"idPrefix": "a%_\\", "metadata": {"seats": [42, 1.5], "beta": True, "o'k": "É"}}
    retention.apply(HOUR, for_threads={"rules": [rule("all", **match)]})
    right = {"seats": 42, "beta": True, "o'k": "É"}
    say("a%_\\1", **right)
    say("a%_\\2", **right | {"seats": "42", "beta": "true"})
    say("a%_\\3", **right | {"seats": 1.5})
    for number, wrong in enumerate([{"seats": 4}, {"beta": False}, {"o'k": "é"}]):
        say(f"a%_\\wrong{number}", **right | wrong)
    say("abc\\", **right)
    say("A%_\\", **right)
    assert after(61) == {"a%_\\1", "a%_\\2", "a%_\\3"}


@pytest.mark.parametrize("included", [False, True])
def test_upgrade_rescues_a_thread_and_a_downgrade_does_not_hasten_its_end(
    app, retention, say, after, included
):
    retention.apply(HOUR, for_threads={"rules": [PAID], "includeExisting": included})
    for name, plans in {"up": "free pro", "down": "pro free", "back": "free pro free"}.items():
        for plan in plans.split():
            say(name, plan=plan)
            retention.sweep()
    # A run without the key changes nothing.
    say("up")
    app.compile().update_state(thread("up"), {"flag": True})
    assert after(61) == after(538) == {"up", "down"}
    assert [(t.why, t.rule) for t in (show(retention, "up"), show(retention, "down"))] == [
        ("Rule", "paid"),
        ("FirstTtl", None),
    ]
    assert after(2) == set()


def test_new_rule_rescues_earlier_threads_and_hastens_none(retention, say, after):
    retention.apply(HOUR)
    say("paid", plan="pro")
    say("trial-old")
    retention.apply(HOUR, for_threads={"rules": [PAID, rule("trials", 10, idPrefix="trial-")]})
    say("trial-new")
    assert after(11) == {"paid", "trial-old"}
    assert after(50) == {"paid"}
    retention.apply(HOUR)
    assert after(0) == set()


def test_mistyped_rule_under_include_existing_can_be_taken_back_for_a_day(retention, say, after):
    say("earlier", plan="pro")
    year = rule("paid", 365 * DAY, metadata={"plan": "pro"})
    retention.apply(HOUR, for_threads={"rules": [year], "includeExisting": True})
    assert after(2 * DAY) == {"earlier"}
    typo = rule("paid", 365 * DAY, metadata={"plan": "Pro"})
    edited = retention.apply(HOUR, for_threads={"rules": [typo], "includeExisting": True})
    assert (edited.grace_threads, show(retention, "earlier").why) == (1, "GracePeriod")
    assert after(DAY - 1) == {"earlier"}
    assert after(2) == set()


@pytest.mark.parametrize("builder", [chain(ask), chain(call(chain(ask).compile()))], ids=range(2))
def test_waiting_approval_outlives_a_finished_chat(app, retention, after, builder):
    retention.apply(HOUR, for_threads={"rules": [rule("approvals", 600, interrupted=True)]})
    graph = app.compile(builder)
    for name in "waits", "answered", "answered late":
        graph.invoke({"log": []}, thread(name))
    graph.invoke(Command(resume="yes"), thread("answered"))
    assert after(61) == {"waits", "answered late"}
    graph.invoke(Command(resume="yes"), thread("answered late"))
    assert after(4) == {"waits", "answered late"}
    assert after(2) == {"waits"}
    assert after(540) == set()


def test_own_ttl_beats_every_rule_until_it_is_removed(retention, say, after):
    retention.apply(HOUR, for_threads={"rules": [PAID, rule("bots", idPrefix="bot")]})
    say("bot")
    say("kept", plan="pro")
    retention.set_ttl("bot", 10)
    retention.set_ttl("kept", None)
    assert after(11) == after(600) == {"kept"}
    assert retention.set_ttl("kept", "default") == show(retention, "kept").due_at
    assert after(0) == set()


def test_strategy_and_clock_are_the_policys(app, retention, say, after):
    retention.apply(HOUR | {"strategy": "keep_latest"}, for_threads={"rules": [PAID]})
    say("paid", plan="pro")
    retention.wait(500)
    say("paid")
    after(599)
    assert app.checkpoints("paid") == 6
    after(2)
    assert app.checkpoints("paid") == 1


@pytest.mark.parametrize(
    ("threads", "settings"),
    [
        (HOUR, {"history": {"keepLast": 1, "keepMinutes": 0}}),
        ({"default_ttl": 10, "strategy": "keep_latest"}, {}),
    ],
    ids=["trimmed", "pruned"],
)
def test_later_rule_sees_metadata_of_removed_checkpoints_but_our_tables_hold_no_value(
    app, retention, say, after, threads, settings
):
    retention.apply(threads, for_threads=settings)
    say("paid", plan="free", api_key="sk-very-secret")
    say("paid", plan="pro")
    say("paid")
    say("free", plan="free")
    after(11)
    assert not app.holds("pro") and not app.holds("sk-very-secret")
    assert "sk-very-secret" not in str(app.sql(f"TABLE {retention.name('ledger')}"))
    retention.apply(HOUR, for_threads={"rules": [PAID], "includeExisting": True})
    assert after(50) == {"paid"}


def test_upgrade_that_no_trigger_saw_rescues_the_thread(app, admin, retention, say, after):
    retention.apply(HOUR, for_threads={"rules": [PAID]})
    say("t", plan="free")
    retention.sweep()
    admin.execute("SET session_replication_role = replica")
    type(app.saver)(admin).put(
        app.saver.get_tuple(thread("t")).config,
        app.saver.get_tuple(thread("t")).checkpoint | {"id": "2-unseen"},
        {"plan": "pro"},
        {},
    )
    assert after(61) == after(10) == {"t"}


def test_metadata_that_the_application_edits_in_place_is_read_before_the_thread_goes(
    app, retention, say, after
):
    retention.apply(HOUR, for_threads={"rules": [PAID]})
    say("t", plan="free")
    after(30)
    app.sql("""UPDATE checkpoints SET metadata = metadata || '{"plan": "pro"}'""")
    assert after(31) == {"t"}


def test_report_previews_rules_before_anything_is_installed(app, retention, say):
    say("paid", plan="pro")
    say("free")
    retention_settings = {"rules": [PAID], "includeExisting": True}
    app.sql(
        "UPDATE checkpoints SET checkpoint = checkpoint || "
        "jsonb_build_object('ts', now() - interval '2 hours')"
    )
    threads = retention.report(policy(HOUR, for_threads=retention_settings)).threads
    assert (threads.by_rule, threads.due, threads.covered) == ({"paid": 1}, 1, 2)
    assert app.value("SELECT to_regnamespace('langgraph_ttl')") is None


def test_key_that_no_new_thread_carries_raises_a_warning(app, retention, say):
    def warnings():
        found = retention.sweep().warnings
        assert found == retention.report().warnings
        return [(each.reason, "'plan'" in each.message) for each in found]

    assert retention.apply(HOUR, for_threads={"rules": [PAID]}).warnings == []
    app.compile().invoke({"log": []}, thread("t"), context={"plan": "pro"})
    assert warnings() == [(Reason.RULE_KEY_UNSEEN, True)]
    say("next", plan="free")
    assert warnings() == []


def test_expires_at_is_null_for_a_thread_that_stays_or_that_the_caller_cannot_read(
    app, admin, new_role, retention, say
):
    def expires_at(connection, thread_id):
        query = "SELECT langgraph_ttl.thread_expires_at(%s)"
        return connection.execute(query, [thread_id]).fetchone()[0]

    retention.apply(HOUR, for_threads={"rules": [rule("bots", idPrefix="bot"), PAID]})
    for name in "mine", "theirs", "bot":
        say(name, plan="pro")
    role, uri = new_role()
    admin.execute(f"GRANT SELECT ON checkpoints, checkpoint_blobs, checkpoint_writes TO {role}")
    admin.execute("ALTER TABLE checkpoints ENABLE ROW LEVEL SECURITY")
    admin.execute("CREATE POLICY own ON checkpoints USING (thread_id <> 'theirs')")
    with psycopg.connect(uri) as reader:
        assert expires_at(reader, "mine") == show(retention, "mine").due_at is not None
        assert [expires_at(reader, each) for each in ("theirs", "bot", "none")] == [None] * 3


@pytest.mark.parametrize("id_was_used", [False, True])
def test_keep_latest_with_no_default_covers_a_thread_whose_only_run_was_quick(
    app, retention, id_was_used
):
    approvals = rule("approvals", 10, interrupted=True)
    retention.apply({"strategy": "keep_latest"}, for_threads={"rules": [approvals]})
    if id_was_used:
        app.turn("t")
        app.saver.delete_thread("t")
    app.compile(chain(ask)).invoke({"log": ["hi"]}, thread("t"))
    retention.wait(11)
    assert retention.sweep().pruned == 1


@pytest.mark.parametrize("id_was_used", [False, True])
def test_keep_latest_does_not_take_a_first_checkpoint_for_the_next_write(
    app, retention, id_was_used
):
    retention.apply({"strategy": "keep_latest"}, for_threads={"rules": [PAID]})
    if id_was_used:
        app.turn("t")
        retention.erase("t")
    app.compile().update_state(thread("t"), {"log": ["hi"]})
    retention.apply(HOUR | {"strategy": "keep_latest"})
    assert app.value("SELECT langgraph_ttl.thread_expires_at('t')") is None
