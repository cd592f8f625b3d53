"""One thread id through all its lives: replays its changes, and objects to the wrong ones."""

import math
from collections import deque
from datetime import datetime

from langgraph_persistence.spec.ttl import Strategy
from soak.model.deadlines import Life, Override, gentlest, lateness, own_strategy, terms
from soak.model.facts import APPLICATION, Change, Row, Span, later
from soak.model.timeline import InForce, Timeline, deletes
from soak.tally import Violation


class Thread:
    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: set[Row] = set()
        self.life = Life()
        self.removed: set[Row] = set()
        """The checkpoints that a sweep or an erasure took."""
        self.has_tombstone = False
        self.deleted_by_us = False
        """And no thread has begun under the id since."""
        self.lacks_placeholder = False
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
        before, self.rows = self.rows, self.rows - change.rows.keys()
        if change.actor == APPLICATION:
            self._end_by_application()
            return "threads deleted by the application"
        self.removed |= {row for row in change.rows if row.table == "checkpoints"}
        try:
            return self._judge_removal(change, before, timeline)
        finally:
            self.has_tombstone = True
            if not self.rows:
                self.life, self.deleted_by_us = Life(after_removal={True}), True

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
        if life.has_root:
            return "threads restored to an earlier state"
        self._doubt_early_overrides(Span(now, now), timeline)
        life.created = life.written = Span(now, math.inf)
        life.began_with = {terms(rules) for rules in timeline.possible_rules(Span(now, now))}
        life.has_root, self.deleted_by_us = True, False
        return "deleted threads restored"

    def overdue(self, policy: InForce, now: float) -> Strategy | None:
        """The least that a sweep which began `now` must have done."""
        stored = any(not row.is_placeholder for row in self.rows)
        verdicts = self.life.verdicts(policy) if stored and deletes(policy.rules) else [None]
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
            self.life = Life(held=any(own and own.seconds is None for own in old.overrides))
        else:
            # No thread had begun, so an override is still waiting for one.
            after_removal = old.after_removal | {self.has_tombstone}
            self.life = Life(overrides=old.overrides, after_removal=after_removal, held=old.held)
        self.removed.clear()

    def _write(self, change: Change, timeline: Timeline) -> None:
        life, when = self.life, change.when
        stamps = [_seconds(detail["ts"]) for detail in change.rows.values() if detail]
        unseen = timeline.may_be_unseen(when)
        if unseen:
            when = Span(min([when.earliest, *stamps]), when.latest)
        possible = {terms(rules) for rules in timeline.possible_rules(when)}
        if not life.has_root:
            self._doubt_early_overrides(when, timeline)
            life.has_root = any(row.is_root_checkpoint for row in change.rows)
            life.created, life.began_with = when, possible
            if stamps:
                life.after_removal = {False}
        elif None in life.began_with:
            covering = {each for each in possible if gentlest(each) == "keep_latest"}
            life.began_with |= covering
            if covering == possible and not unseen:
                life.began_with.remove(None)
        life.first_ts = min([life.first_ts, *stamps])
        recorded = Span(when.earliest, when.latest + lateness(possible))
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
        self.rows |= change.rows.keys()
        self.removed -= change.rows.keys()
        for row, detail in change.rows.items():
            if detail and row._replace(checkpoint=detail["parent"]) in self.removed:
                raise Violation("partial thread", f"{row} was saved after its parent was removed")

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
        verdicts = [each for policy in authority for each in self.life.verdicts(policy) if each]
        allowed = {each.action for each in verdicts if each.due.earliest <= now}
        if not allowed:
            rule = "deleted early" if verdicts else "deleted outside the policy"
            raise Violation(rule, f"{change}, but {self.life} could end by {verdicts}")
        if latest is None:
            return "leftovers swept"
        if not self.rows:
            if "delete" not in allowed:
                raise Violation("deleted outside the policy", f"{change}: only due for pruning")
            self.lacks_placeholder = any(
                row.is_interrupt and not row.namespace and row.checkpoint == latest.checkpoint
                for row in before
            )
            return "threads deleted"
        needed = {row for row in before if row.checkpoint == latest.checkpoint}
        if "keep_latest" not in allowed or needed - self.rows:
            raise Violation("partial thread", f"{change}, due for {allowed}, left {self.rows}")
        return "threads pruned"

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


def _seconds(ts: str) -> float:
    return datetime.fromisoformat(ts).timestamp()
