"""When a thread is due, and for what: the documented rules, for each reading of its past."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from langgraph_persistence.spec.policy import Clock, Rules
from langgraph_persistence.spec.ttl import Strategy
from soak.model.facts import LONG_AGO, Span, later
from soak.model.timeline import InForce
from soak.policies import GRACE_SECONDS, QUIET_SECONDS


class Terms(NamedTuple):
    seconds: float
    strategy: Strategy
    clock: Clock


class Override(NamedTuple):
    set_at: Span
    seconds: float | None
    strategy: Strategy | None


class Verdict(NamedTuple):
    action: Strategy
    due: Span


def terms(rules: Rules) -> Terms | None:
    ttl = rules.checkpointer.ttl
    if ttl is None or ttl.default_ttl is None:
        return None
    return Terms(ttl.default_ttl * 60, ttl.strategy, rules.retention.threads.clock)


def gentlest(*each: Terms | None) -> Strategy:
    return "keep_latest" if any(one and one.strategy == "keep_latest" for one in each) else "delete"


def lateness(possible: set[Terms | None]) -> float:
    """How much later than it happened a write may be recorded."""
    return max(min(5, each.seconds / 10) if each else 5 for each in possible)


@dataclass
class Life:
    """One thread, from its first row or override to its deletion. Sets hold what is uncertain.

    A time whose `latest` is infinite is that at which a scan will find what no trigger saw.
    """

    created: Span | None = None
    written: Span = LONG_AGO
    first_ts: float = math.inf
    began_with: set[Terms | None] = field(default_factory=set)
    overrides: set[Override | None] = field(default_factory=lambda: {None})
    has_root: bool = False
    after_removal: set[bool] = field(default_factory=lambda: {False})
    """Whether it follows a deletion of ours, and has had nothing but pending writes since."""
    held: bool = False
    """It follows the application's deletion of a thread set to never, which may come back."""

    def verdicts(self, policy: InForce) -> list[Verdict | None]:
        """One for each possible past. None means that the thread stays as it is."""
        if policy.rules.checkpointer.ttl is None:
            return [None]
        verdicts = [
            self._by_override(own, began, policy.rules)
            for own in filter(None, self.overrides)
            for began in self.began_with
        ]
        if not self.has_root and any(each and each.action == "keep_latest" for each in verdicts):
            verdicts.append(None)
        if None in self.overrides and self.has_root:
            verdicts += [self._by_policy(began, policy) for began in self.began_with]
        elif None in self.overrides:
            verdicts += self._without_root(policy)
        return verdicts

    def found_by(self, scanned: float) -> None:
        if self.written.latest == math.inf:
            self.written = self.written._replace(latest=scanned + 5)
        if self.created and self.created.latest == math.inf:
            self.created = self.created._replace(latest=scanned)

    def _by_override(self, own: Override, began: Terms | None, rules: Rules) -> Verdict | None:
        if own.seconds is None:
            return None
        action = own.strategy or own_strategy(began, rules)
        start = later(own.set_at, self.written) if action == "keep_latest" else own.set_at
        return Verdict(action, self._once_quiet(start.after(own.seconds), own.seconds))

    def _by_policy(self, began: Terms | None, policy: InForce) -> Verdict | None:
        assert self.created
        current = terms(policy.rules)
        if current and policy.rules.retention.threads.include_existing:
            created = Span(min(self.first_ts, self.created.earliest), self.created.latest)
            due = later(self._due(current, created), self._grace(current, created, policy))
            return Verdict(current.strategy, due)
        if current is None or began is None:
            return None
        due = later(self._due(began, self.created), self._due(current, self.created))
        return Verdict(gentlest(began, current), due)

    def _grace(self, current: Terms, created: Span, policy: InForce) -> Span:
        """A replaced policy goes on protecting the threads of its time."""
        earliest = 0.0
        for rules, ended in policy.replaced:
            if created.latest < ended:
                earlier, until = terms(rules), ended + GRACE_SECONDS
                if earlier and gentlest(earlier) in ("delete", current.strategy):
                    until = min(until, self._due(earlier, created).earliest)
                earliest = max(earliest, until)
        return Span(earliest, policy.last_edit + GRACE_SECONDS)

    def _without_root(self, policy: InForce) -> list[Verdict | None]:
        """What a refused run left goes once it is quiet. Other rows wait a full TTL."""
        verdicts: list[Verdict | None] = []
        if True in self.after_removal:
            verdicts.append(Verdict("delete", self.written.after(QUIET_SECONDS)))
        if False in self.after_removal:
            current = terms(policy.rules)
            if current:
                grace = Span(0, policy.last_edit + GRACE_SECONDS)
                verdicts.append(
                    Verdict("delete", later(self.written.after(current.seconds), grace))
                )
            included = policy.rules.retention.threads.include_existing
            if self.held or not (current and included and current.strategy == "delete"):
                verdicts.append(None)
        return verdicts

    def _due(self, under: Terms, created: Span) -> Span:
        from_creation = under.strategy == "delete" and under.clock == "Created"
        start = created if from_creation else self.written
        return self._once_quiet(start.after(under.seconds), under.seconds)

    def _once_quiet(self, deadline: Span, ttl: float) -> Span:
        return later(deadline, self.written.after(min(ttl, QUIET_SECONDS)))


def own_strategy(began: Terms | None, rules: Rules) -> Strategy:
    """What an override does if it names no strategy."""
    ttl = rules.checkpointer.ttl
    current = ttl.strategy if ttl else "delete"
    if current == "keep_latest" or (rules.retention.threads.include_existing and terms(rules)):
        return current
    return gentlest(began)
