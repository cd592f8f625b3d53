"""The inspection after a round, when the clients and the faults have stopped."""

import asyncio
from contextlib import closing
from typing import Any

import psycopg

from langgraph_persistence.retention import Database, find_to_erase
from langgraph_persistence.retention.connection.queries import Queries
from langgraph_persistence.spec.erasure import Selectors
from soak import graphs, witness
from soak.commands import Commands
from soak.model import history
from soak.model.facts import APPLICATION, Change, Span
from soak.model.items import swept
from soak.model.terms import NEVER
from soak.model.timeline import deletes
from soak.model.world import World
from soak.policies import PLANS
from soak.session import USER, Session, config

# PostgreSQL's microseconds do not survive a trip through a float exactly.
ROUNDING = 0.001
# Erring late is safe, so a thread that fell due only this many seconds before a sweep may wait.
MARGIN = 0.1
DEADLINES = """
SELECT thread_id,
    date_part('epoch', coalesce(langgraph_ttl.thread_expires_at(thread_id), 'infinity')),
    date_part('epoch', now())
FROM checkpoints GROUP BY 1
"""


class Inspection:
    def __init__(self, commands: Commands, world: World) -> None:
        self.server, self.timeline, self.tally = commands.server, commands.timeline, commands.tally
        self.world = world
        self.rules = self.timeline.rules[self.timeline.newest]

    def run(self, changes: list[Change], began: float, swept_at: float) -> None:
        """`changes` are those since the round `began`, up to the end of its last sweeps."""
        with self.server.admin() as admin, closing(Session(self.server)) as session:
            self._threads_match_the_model(admin)
            self._items_match_the_model(admin, swept_at)
            self._chats_match_the_model(admin)
            self._nothing_erased_is_readable(admin)
            self._nothing_due_is_left(session, swept_at)
            self._deadlines_match_the_model(admin)
            self._no_old_history_is_left(admin, swept_at - MARGIN)
            self._states_are_whole(session, {change.subject for change in changes})
        self._no_run_failed_for_a_trim()
        self._metadata_finds_its_threads()
        self._erasures_took_effect(began)
        for victim, account in self.server.deadlocks():
            if victim == APPLICATION:
                self.tally.object("the application lost a deadlock", account)

    def _threads_match_the_model(self, admin: psycopg.Connection[Any]) -> None:
        stored = witness.thread_rows(admin)
        for name in stored.keys() | self.world.threads.keys():
            expected = self.world.threads[name].rows if name in self.world.threads else set()
            self.tally.count("checked", "rows of threads", len(expected))
            if stored[name] != expected:
                self._object("rows changed unseen", str(sorted(stored[name] ^ expected)), name)

    def _items_match_the_model(self, admin: psycopg.Connection[Any], swept_at: float) -> None:
        stored = witness.item_expiries(admin)
        expected = {name for name, item in self.world.items.items() if item.exists}
        for name in stored.keys() ^ expected:
            self._object("rows changed unseen", f"stored: {name in stored}", name)
        for name in stored.keys() & expected:
            self.tally.count("checked", "expiries of items")
            expiry = self.world.items[name].expiry(self.timeline)
            if not expiry.earliest - ROUNDING <= stored[name] <= expiry.latest + ROUNDING:
                self._object("wrong expiry", f"{stored[name]:.3f} is not in {expiry}", name)
            if swept(self.rules) and expiry.latest < swept_at:
                self._object("due but not gone", f"expired {expiry}, swept {swept_at:.3f}", name)

    def _chats_match_the_model(self, admin: psycopg.Connection[Any]) -> None:
        stored, chats = {name for (name,) in admin.execute("TABLE chats")}, self.world.chats
        self.tally.count("checked", "rows of the application's table", len(stored))
        for name in stored ^ chats.listed.keys():
            self._object("rows changed unseen", f"in chats: {name in stored}", name)
        for name, change in chats.owed.items():
            self._object("chat outlived its thread", str(change), name)

    def _nothing_erased_is_readable(self, admin: psycopg.Connection[Any]) -> None:
        ours = witness.all_text(admin, "langgraph_ttl")
        everything = ours + witness.all_text(admin, "public")
        for text in self.timeline.erased_texts:
            self.tally.count("checked", "erased texts, in every table")
            if text in everything or text.encode().hex() in everything:
                self.tally.object("erased but readable", f"the text {text}")
        if USER in ours:
            self.tally.object("erased but readable", "our tables hold a value of the metadata")
        ledger = Queries("public").name("ledger")
        for (name,) in admin.execute(
            f"SELECT thread_id FROM {ledger}"
            " WHERE remembered IS NOT NULL OR cardinality(first_metadata || metadata) > 0"
        ):
            thread = self.world.threads[name]
            if not thread.rows and thread.history[-1].actor.startswith("erase"):
                self._object("erased but readable", "the ledger remembers its metadata", name)

    def _nothing_due_is_left(self, session: Session, swept_at: float) -> None:
        policy = self.timeline.in_force(self.timeline.newest)
        for name, thread in self.world.threads.items():
            if thread.lacks_placeholder:
                self._object("no placeholder", "it expired at an interrupt", name)
            action = thread.overdue(policy, swept_at - MARGIN)
            if action == "keep_latest":
                self.tally.count("checked", "pruned threads, against LangGraph's prune")
            if action == "delete" or (action and _can_be_pruned(session, name)):
                self._object("due but not gone", f"{action}, swept at {swept_at:.3f}", name)

    def _deadlines_match_the_model(self, admin: psycopg.Connection[Any]) -> None:
        policy = self.timeline.in_force(self.timeline.newest)
        for name, deadline, now in admin.execute(DEADLINES):
            thread = self.world.threads[name]
            verdicts = thread.verdicts(policy)
            # One that has been pruned has no deadline until its next write.
            if thread.life.has_root and all(
                not each or each.action == "delete" for each in verdicts
            ):
                self.tally.count("checked", "deadlines from thread_expires_at")
                bounds = [each.due if each else Span(NEVER, NEVER) for each in verdicts]
                told = Span(deadline - MARGIN, max(now, deadline) + MARGIN)
                if not any(map(told.overlaps, bounds)):
                    self._object("wrong deadline", f"{deadline:.3f} is not in {bounds}", name)

    def _metadata_finds_its_threads(self) -> None:
        """Also where the checkpoints that carried it are gone."""
        database = Database(self.server.uri("preview"), None)
        for plan in PLANS:
            found = asyncio.run(find_to_erase(database, Selectors([("plan", plan)]))).ids
            for name, thread in self.world.threads.items():
                if thread.life.has_root and thread.life.plans == {plan}:
                    self.tally.count("checked", "threads found by their metadata")
                    if name not in found:
                        self._object("metadata forgotten", f"its plan is {plan}", name)

    def _no_old_history_is_left(self, admin: psycopg.Connection[Any], swept_at: float) -> None:
        for name, stored in witness.checkpoints(admin).items():
            life = self.world.threads[name].life
            limits = history.limits(life, self.rules, self.timeline, swept_at)
            if deletes(self.rules) and life.has_root and not life.maybe_pruned and all(limits):
                self.tally.count("checked", "trimmed threads, for old checkpoints")
                left = [history.surplus(limit, stored, swept_at) for limit in limits if limit]
                if all(left):
                    self._object("due but not trimmed", f"to {limits}: {sorted(left[0])}", name)

    def _no_run_failed_for_a_trim(self) -> None:
        while self.timeline.refusals:
            name, run = self.timeline.refusals.pop()
            removals = self.world.threads[name].removals
            if {what for when, what in removals if when.overlaps(run)} == {"threads trimmed"}:
                self._object("run refused for a trim", f"it ran {run}", name)

    def _states_are_whole(self, session: Session, changed: set[str]) -> None:
        for name in changed & self.world.threads.keys():
            thread, graph = self.world.threads[name], session.graph(name)
            states = [graph.get_state(config(name))] if thread.rows else []
            # After a prune, the ancestors of a DeltaChannel are there only for their writes.
            if thread.life.has_root and thread.removed and not thread.life.maybe_pruned:
                states += graph.get_state_history(config(name))
            self.tally.count("checked", "states read back through LangGraph", len(states))
            for state in states:
                if not graphs.is_whole(state.values):
                    self._object("partial thread", f"{state.config} is {state.values}", name)

    def _erasures_took_effect(self, since: float) -> None:
        for name, thread in self.world.threads.items():
            for erasure in self.timeline.erasures[name]:
                stored = any(not row.is_placeholder for row in thread.rows)
                asked = erasure.when.earliest
                findable = stored and (thread.life.named_user_at < asked or not erasure.by_metadata)
                created = thread.life.created if findable else None
                if erasure.confirmed and created and max(since, created.latest) < asked:
                    self._object("due but not gone", f"{erasure} reported success", name)

    def _object(self, rule: str, detail: str, name: str) -> None:
        self.tally.object(rule, detail, name, self.world.story(name, self.timeline))


def _can_be_pruned(session: Session, name: str) -> bool:
    """Whether LangGraph's own `prune`, which is then rolled back, finds a checkpoint to remove."""
    count = "SELECT FROM checkpoints WHERE thread_id = %s"
    connection = session.connection
    with connection.transaction(force_rollback=True):
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        before = connection.execute(count, (name,)).rowcount
        session.saver.prune([name])
        return connection.execute(count, (name,)).rowcount < before
