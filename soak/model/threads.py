"""One thread id through all its lives: replays its changes, and objects to the wrong ones."""

import math
from collections import deque

from langgraph_persistence.spec.policy import Rules
from langgraph_persistence.spec.ttl import Strategy
from soak.model import history
from soak.model.deadlines import Life, Override, Verdict, own_strategy
from soak.model.facts import APPLICATION, Change, Row, Span, later
from soak.model.terms import Terms, Traits, every_ttl, gentlest, lateness, terms
from soak.model.timeline import InForce, Timeline, deletes
from soak.policies import PLANS
from soak.tally import Violation


class Thread:
    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: set[Row] = set()
        self.life = Life()
        self.earlier = Life()
        """The last thread under this id that the application deleted."""
        self.removed: set[Row] = set()
        """The checkpoints that a sweep or an erasure took."""
        self.has_tombstone = False
        self.deleted_by_us = False
        """And no thread has begun under the id since."""
        self.lacks_placeholder = False
        self.removals: deque[tuple[Span, str]] = deque(maxlen=100)
        self.history: deque[Change] = deque(maxlen=40)

    def replay(self, change: Change, timeline: Timeline) -> str | None:
        """Return what to count the change as, if anything."""
        self.history.append(change)
        if change.kind == "write" and change.actor != APPLICATION:
            return self._leave_placeholder(change)
        if self.lacks_placeholder:
            self.lacks_placeholder = False
            raise Violation("no placeholder", f"it expired at an interrupt, before {change}")
        if change.kind == "write":
            self._write(change, timeline)
            return None
        if change.kind == "override":
            self._override(change, timeline)
            return "overrides set"
        before, self.rows = self.rows, self.rows - change.rows
        if change.actor == APPLICATION:
            self._end_by_application()
            return "threads deleted by the application"
        self.removed |= change.checkpoints.keys()
        try:
            outcome = self._judge_removal(change, before, timeline)
            self.removals.append((change.when, outcome))
            return outcome
        finally:
            self.has_tombstone = True
            if not self.rows:
                self.life, self.deleted_by_us = Life(after_removal={True}), True
                self.earlier = Life()

    def restore(
        self, rows: set[Row], first_ts: float, now: float, timeline: Timeline
    ) -> str | None:
        """The tables were replaced, and these are its rows now."""
        self.history.append(
            Change("pg_restore", f"restore of {len(rows)} rows,", self.name, Span(now, now))
        )
        self.rows, self.removed, life = rows, self.removed - rows, self.life
        if not rows:
            self._end_by_application()
            return None
        life.first_ts = min(life.first_ts, first_ts)
        life.written = life.written._replace(latest=math.inf)
        # The dump may lack checkpoints of which the metadata had only been remembered.
        life.first_plans, life.plans = {None, *PLANS}, {None, *PLANS}
        life.named_user_at, life.maybe_pruned = math.inf, True
        life.last_write = life.last_write._replace(latest=math.inf)
        if life.has_root:
            return "threads restored to an earlier state"
        self._doubt_early_overrides(Span(now, now), timeline)
        life.created = life.written = Span(now, math.inf)
        life.began_with = self._first_terms(timeline.possible_rules(Span(now, now)))
        life.has_root, self.deleted_by_us = True, False
        return "deleted threads restored"

    def verdicts(self, policy: InForce) -> list[Verdict | None]:
        return self.life.verdicts(policy, self.name, _waits(self.rows))

    def overdue(self, policy: InForce, now: float) -> Strategy | None:
        """The least that a sweep which began `now` must have done."""
        stored = any(not row.is_placeholder for row in self.rows)
        verdicts = self.verdicts(policy) if stored and deletes(policy.rules) else [None]
        actions = {each.action if each and each.due.latest < now else None for each in verdicts}
        if None in actions:
            return None
        return "keep_latest" if "keep_latest" in actions and self.life.has_root else "delete"

    def _leave_placeholder(self, change: Change) -> str:
        if self.rows or [row.is_placeholder for row in change.rows] != [True]:
            raise Violation("rows written by a command", str(change))
        self.rows, self.lacks_placeholder = set(change.rows), False
        return "placeholders left"

    def _end_by_application(self) -> None:
        old = self.life
        if old.has_root:
            self.earlier = old
            self.life = Life(held=any(own and own.seconds is None for own in old.overrides))
        else:
            # No thread had begun, so an override is still waiting for one.
            after_removal = old.after_removal | {self.has_tombstone}
            self.life = Life(overrides=old.overrides, after_removal=after_removal, held=old.held)
        self.removed.clear()

    def _write(self, change: Change, timeline: Timeline) -> None:
        life, when = self.life, change.when
        stamps = [saved.ts for saved in change.checkpoints.values()]
        unseen = timeline.may_be_unseen(when)
        if unseen:
            when = Span(min([when.earliest, *stamps]), when.latest)
        possible = timeline.possible_rules(when)
        self._note_metadata(change)
        if not life.has_root:
            self._doubt_early_overrides(when, timeline)
            life.has_root = any(row.is_root_checkpoint for row in change.rows)
            life.created, life.began_with = when, self._first_terms(possible)
            if stamps:
                life.after_removal = {False}
            if unseen and life.has_root and not any(row.is_input for row in change.rows):
                self._doubt_that_it_is_new(when)
        elif None in life.began_with:
            # keep_latest covers it from now on. No first checkpoint says under which of its TTLs.
            covering = [rules for rules in possible if gentlest(*every_ttl(rules)) == "keep_latest"]
            life.began_with.update(*map(every_ttl, covering))
            if covering == possible and not unseen:
                life.began_with.remove(None)
        life.first_ts = min([life.first_ts, *stamps])
        recorded = Span(when.earliest, when.latest + lateness(possible))
        life.last_write = Span(when.earliest, math.inf) if unseen else when
        if unseen:
            # All that dates it is a checkpoint's `ts`.
            recorded = Span(max(stamps, default=0), math.inf)
        if life.has_root:
            self.deleted_by_us = False
            if life.written.latest == math.inf and life.created is when:
                life.written = life.written._replace(latest=0)
        elif life.after_removal != {True}:
            recorded = recorded._replace(latest=math.inf)
        life.written = later(life.written, recorded)
        self.rows |= change.rows
        self.removed -= change.rows
        for row, saved in change.checkpoints.items():
            if saved.parent and row._replace(checkpoint=saved.parent) in self.removed:
                raise Violation("partial thread", f"{row} was saved after its parent was removed")

    def _doubt_that_it_is_new(self, when: Span) -> None:
        """Its rows look like the earlier thread's after a prune, and nothing ends on a guess."""
        life, earlier = self.life, self.earlier
        life.began_with |= earlier.began_with
        life.first_plans |= earlier.first_plans
        life.plans |= earlier.plans
        life.overrides |= {own._replace(set_at=when) for own in earlier.overrides if own}

    def _note_metadata(self, change: Change) -> None:
        life = self.life
        for row, saved in change.checkpoints.items():
            if row.is_root_checkpoint and not life.has_root:
                life.first_plans = {saved.plan}
            if row.is_root_checkpoint and saved.names_user:
                life.named_user_at = min(life.named_user_at, change.when.latest)
            if saved.caller:
                life.callers[row.namespace] = saved.caller
            if saved.plan:
                # A subgraph's checkpoint may be what a refused run left, and count for nothing.
                life.plans = {saved.plan} | (set() if row.is_root_checkpoint else life.plans)

    def _first_terms(self, possible: list[Rules]) -> set[Terms | None]:
        states = [Traits(self.name, plan) for plan in self.life.first_plans]
        return {terms(rules, each) for rules in possible for each in states}

    def _doubt_early_overrides(self, first_write: Span, timeline: Timeline) -> None:
        """An override that ran out or was erased while the id had no rows may be forgotten."""
        erasures = timeline.erasures[self.name]
        if self.has_tombstone and not self.rows and (erasures or self.life.overrides != {None}):
            self.life.after_removal = self.life.after_removal | {True}
        for own in list(filter(None, self.life.overrides)):
            wait = Span(own.set_at.earliest, first_write.latest)
            ran_out = own.seconds is not None and wait.earliest + own.seconds < wait.latest
            if ran_out or any(each.when.overlaps(wait) for each in erasures):
                self.life.overrides.add(None)

    def _override(self, change: Change, timeline: Timeline) -> None:
        strategies = {change.detail["strategy"]}
        if None in strategies:
            # "The thread's own" can be read as of now or as of the sweep.
            strategies |= {own.strategy for own in self.life.overrides if own}
            strategies |= {
                own_strategy(began, rules)
                for rules in timeline.possible_rules(change.when)
                for began in (self.life.began_with if self.life.has_root else {None})
            }
        seconds = change.detail["seconds"]
        self.life.overrides = {Override(change.when, seconds, each) for each in strategies}

    def _judge_removal(self, change: Change, before: set[Row], timeline: Timeline) -> str:
        if timeline.erases(change.actor, self.name):
            if self.rows:
                raise Violation("partial thread", f"an erasure left {sorted(self.rows)}")
            return "threads erased"
        now = change.when.latest
        authority = timeline.authority(change.actor, now)
        latest = max((row for row in before if row.is_root_checkpoint), default=None)
        self.lacks_placeholder = latest is None and any(row.is_placeholder for row in change.rows)
        if authority and all(row.is_placeholder for row in before):
            return "placeholders renewed"
        if authority and self.has_tombstone and self._only_leftovers(change):
            return "leftovers swept from a later thread"
        waits = _waits(before)
        verdicts = [
            each
            for policy in authority
            for each in self.life.verdicts(policy, self.name, waits)
            if each
        ]
        allowed = {each.action for each in verdicts if each.due.earliest <= now}
        if latest in self.rows and "keep_latest" not in allowed:
            return self._judge_trim(change, authority, verdicts, timeline)
        if not allowed:
            rule = "deleted early" if verdicts else "deleted outside the policy"
            raise Violation(rule, f"{change}, but {self.life} could end by {verdicts}")
        if latest is None:
            return "leftovers swept"
        if not self.rows:
            if "delete" not in allowed:
                raise Violation("deleted outside the policy", f"{change}: only due for pruning")
            self.lacks_placeholder = waits
            return "threads deleted"
        needed = {row for row in before if row.checkpoint == latest.checkpoint}
        if "keep_latest" not in allowed or needed - self.rows:
            raise Violation("partial thread", f"{change}, due for {allowed}, left {self.rows}")
        self.life.maybe_pruned = True
        return "threads pruned"

    def _judge_trim(
        self, change: Change, authority: list[InForce], verdicts: list[Verdict], timeline: Timeline
    ) -> str:
        now = change.when.latest
        limits = [
            limit
            for policy in authority
            for limit in history.limits(self.life, policy.rules, timeline, now)
            if limit
        ]
        if not any(history.allows(limit, change, self.rows) for limit in limits):
            rule = "trimmed too much" if limits else "deleted outside the policy"
            if any(each.action == "keep_latest" for each in verdicts):
                rule = "deleted early"
            detail = f"{change} left {sorted(self.rows)}, under {limits} and {verdicts}"
            raise Violation(rule, detail)
        removed = {row.checkpoint for row in change.rows if row.is_root_checkpoint}
        if calls := [row for row in self.rows if self.life.callers.get(row.namespace) in removed]:
            raise Violation("due but not trimmed", f"{change} left the subgraph calls {calls}")
        return "threads trimmed"

    def _only_leftovers(self, change: Change) -> bool:
        """Whether all that went is older than the thread, and belongs to no checkpoint of it."""
        first = min((row.checkpoint for row in self.rows if row.is_root_checkpoint), default="")
        kept = {(row.namespace, row.checkpoint) for row in self.rows if row.table == "checkpoints"}
        return bool(first) and not any(
            row.is_root_checkpoint
            or (row.namespace, row.checkpoint) in kept
            or (row.checkpoint >= first and not row.namespace)
            or (row.table == "checkpoint_blobs" and not row.namespace)
            for row in change.rows
        )


def _waits(rows: set[Row]) -> bool:
    """Whether the latest checkpoint waits at an interrupt."""
    latest = max((row.checkpoint for row in rows if row.is_root_checkpoint), default=None)
    return any(row.is_interrupt and not row.namespace and row.checkpoint == latest for row in rows)
