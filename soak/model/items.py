"""One store item: when it can expire, from what was asked for and the policies since."""

import math
from collections import deque

from langgraph_persistence.spec.policy import Rules
from soak.model.facts import APPLICATION, LONG_AGO, Change, Span, later
from soak.model.terms import NEVER
from soak.model.timeline import Timeline, deletes
from soak.tally import Violation

LATENESS = 6
"""A tenth of the shortest TTL that the database gives."""


def default_seconds(rules: Rules, switched_on: bool) -> float:
    ttl = rules.store.ttl
    if not switched_on or rules.retention.dry_run or ttl is None or ttl.default_ttl is None:
        return NEVER
    return math.ceil(ttl.default_ttl) * 60


def swept(rules: Rules) -> bool:
    return deletes(rules) and bool(rules.store.ttl and rules.store.ttl.sweep_interval_minutes)


class Item:
    def __init__(self) -> None:
        self.exists = False
        self.own_seconds: float | None = None
        self.put_at = self.touched_at = LONG_AGO
        self.history: deque[Change] = deque(maxlen=10)

    def replay(self, change: Change, timeline: Timeline) -> str | None:
        """Return what to count the change as, if anything."""
        self.history.append(change)
        self.exists = change.kind != "drop"
        if change.actor == APPLICATION:
            self.touched_at = change.when
            if change.kind == "put":
                self.put_at, self.own_seconds = change.when, change.detail["seconds"]
            return None
        if change.kind == "refresh":
            return "items given an expiry"
        if change.kind == "drop" and timeline.erases(change.actor, change.subject.split("/")[0]):
            return "items erased"
        now = change.when.latest
        authority = timeline.authority(change.actor, now)
        if change.kind == "put" or not any(swept(policy.rules) for policy in authority):
            raise Violation("deleted outside the policy", str(change))
        if now < (expiry := self.expiry(timeline)).earliest:
            raise Violation("deleted early", f"{change}, but it expired at {expiry}")
        return "items deleted"

    def expiry(self, timeline: Timeline) -> Span:
        refreshed = self.touched_at != self.put_at
        if self.own_seconds is not None:
            # The store keeps the TTL for refreshes in an integer column of minutes.
            whole = round(self.own_seconds / 60) * 60
            return self.touched_at.after(whole if refreshed else self.own_seconds)
        grants = self._grants(timeline)
        if refreshed:
            lifetimes = [seconds for _, seconds in grants if seconds < NEVER] or [NEVER]
            start = self.touched_at
            return Span(start.earliest + min(lifetimes), start.latest + max(lifetimes))
        ends = [start.after(seconds) for start, seconds in grants]
        return Span(min(end.earliest for end in ends), max(end.latest for end in ends))

    def _grants(self, timeline: Timeline) -> list[tuple[Span, float]]:
        """Each start and lifetime that the database can have given to an item put with neither."""
        # What is put while an install adds the trigger gets its expiry a little later.
        installed = max(window.confirmed for window in timeline.during(self.put_at))
        put = later(self.put_at, Span(0, min(installed, self.put_at.latest + LATENESS)))
        grants = [
            (put, default_seconds(rules, rules.retention.store.enforce_default))
            for rules in timeline.possible_rules(self.put_at)
        ]
        if all(seconds < NEVER for _, seconds in grants):
            return grants
        switching_on = True
        for window in timeline.during(Span(self.put_at.earliest, NEVER)):
            rules = timeline.rules[window.generation]
            if not rules.retention.store.include_existing:
                continue
            seconds = default_seconds(rules, True)
            grants.append((Span(window.opened, window.closed), seconds))
            certain = max(seconds, window.confirmed) < NEVER
            if switching_on and certain and self.put_at.latest < window.opened:
                grants[-1] = (Span(window.opened, window.confirmed), seconds)
                return [grant for grant in grants if grant[1] < NEVER]
            switching_on = False
        return grants
