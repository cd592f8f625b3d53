"""When a thread is due, and for what: the documented rules, for each reading of its past."""

import math
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from langgraph_persistence.spec.policy import Rules
from langgraph_persistence.spec.ttl import Strategy
from soak.model.facts import LONG_AGO, Span, later
from soak.model.terms import (
    Terms,
    Traits,
    every_ttl,
    gentlest,
    longest,
    strategy,
    sweeps_threads,
    terms,
)
from soak.model.timeline import InForce
from soak.policies import GRACE_SECONDS, QUIET_SECONDS


class Override(NamedTuple):
    set_at: Span
    seconds: float | None
    strategy: Strategy | None


class Verdict(NamedTuple):
    action: Strategy
    due: Span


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
    first_plans: set[str | None] = field(default_factory=lambda: {None})
    plans: set[str | None] = field(default_factory=lambda: {None})
    """The newest that a checkpoint carried, whether or not that checkpoint is still there."""
    named_user_at: float = math.inf
    last_write: Span = LONG_AGO
    """When the policy of the time can have learnt of it."""
    maybe_pruned: bool = False
    callers: dict[str, str] = field(default_factory=dict, repr=False)
    """By namespace, the root checkpoint that began each subgraph call."""
    after_removal: set[bool] = field(default_factory=lambda: {False})
    """Whether it follows a deletion of ours, and has had nothing but pending writes since."""
    held: bool = False
    """It follows the application's deletion of a thread set to never, which may come back."""

    def verdicts(self, policy: InForce, name: str, interrupted: bool) -> list[Verdict | None]:
        """One for each possible past. None means that the thread stays as it is."""
        if not sweeps_threads(policy.rules):
            return [None]
        verdicts = [
            self._by_override(own, began, policy.rules)
            for own in filter(None, self.overrides)
            for began in self.began_with
        ]
        if not self.has_root and any(each and each.action == "keep_latest" for each in verdicts):
            verdicts.append(None)
        for first_plan, plan in product(self.first_plans, self.plans):
            first, now = Traits(name, first_plan), Traits(name, plan, interrupted)
            if None in self.overrides and self.has_root:
                verdicts += [self._by_policy(each, policy, first, now) for each in self.began_with]
            elif None in self.overrides:
                verdicts += self._without_root(policy, terms(policy.rules, now))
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

    def _by_policy(
        self, began: Terms | None, policy: InForce, first: Traits, now: Traits
    ) -> Verdict | None:
        assert self.created
        if policy.rules.retention.threads.include_existing:
            # As if it had begun under this policy.
            if not (current := longest(policy.rules, first, now)):
                return None
            created = Span(min(self.first_ts, self.created.earliest), self.created.latest)
            grace = self._grace(current, created, policy, first, now)
            return Verdict(current.strategy, later(self._due(current, created), grace))
        current = terms(policy.rules, now)
        if current is None or began is None:
            return None
        due = later(self._due(began, self.created), self._due(current, self.created))
        return Verdict(gentlest(began, current), due)

    def _grace(self, current: Terms, created: Span, policy: InForce, *states: Traits) -> Span:
        """A replaced policy goes on protecting the threads of its time."""
        earliest = 0.0
        for rules, ended in policy.replaced:
            if created.latest < ended:
                earlier, until = longest(rules, *states), ended + GRACE_SECONDS
                if earlier and gentlest(earlier) in ("delete", current.strategy):
                    until = min(until, self._due(earlier, created).earliest)
                earliest = max(earliest, until)
        return Span(earliest, policy.last_edit + GRACE_SECONDS)

    def _without_root(self, policy: InForce, current: Terms | None) -> list[Verdict | None]:
        """What a refused run left goes once it is quiet. Other rows wait a full TTL."""
        verdicts: list[Verdict | None] = []
        if True in self.after_removal:
            verdicts.append(Verdict("delete", self.written.after(QUIET_SECONDS)))
        if False in self.after_removal:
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
    current = strategy(rules)
    if current == "keep_latest" or (rules.retention.threads.include_existing and every_ttl(rules)):
        return current
    return gentlest(began)
