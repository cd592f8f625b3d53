"""Which policies can have been in force at a given time.

An install takes effect at some moment while its process runs, and perhaps never if it is killed. So
a policy is possible from the start of its install until that of a newer one has succeeded.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from langgraph_persistence.spec.policy import Rules
from soak.model.facts import Erasure, Span
from soak.model.terms import sweeps_threads


@dataclass
class Window:
    generation: int
    opened: float
    closed: float = math.inf
    confirmed: float = math.inf
    """When its install first reported success."""


class InForce(NamedTuple):
    """A policy, and what it follows while `includeExisting` has stayed on."""

    rules: Rules
    replaced: list[tuple[Rules, float]]
    """Each policy that was certainly in force before it, and the earliest time of its end."""
    last_edit: float
    """The latest time of the last such edit that there can have been, or zero."""


class Timeline:
    def __init__(self) -> None:
        self.rules = [Rules()]
        """By generation. Generation 0 stands for no policy."""
        self.windows = [Window(0, 0)]
        self.watched_since = math.inf
        """From when writes to threads are certain to be seen."""
        self.blind: list[Span] = []
        """When the triggers were off, had lost their rights, or had no disk to write to."""
        self.sweeps: dict[str, int | None] = {}
        """The generation that each sweep was given, if any."""
        self.erasures: defaultdict[str, list[Erasure]] = defaultdict(list)
        """By thread, and by namespace of the store."""
        self.erased_texts: set[str] = set()
        """What erased threads held. Only a restore may bring it back."""
        self.refusals: list[tuple[str, Span]] = []
        """The runs that were alone on a thread's latest state, and were refused."""

    @property
    def newest(self) -> int:
        return len(self.rules) - 1

    def propose(self, rules: Rules, now: float) -> int:
        self.rules.append(rules)
        self.windows.append(Window(self.newest, now))
        return self.newest

    def confirm(self, generation: int, now: float) -> None:
        if sweeps_threads(self.rules[generation]):
            self.watched_since = min(self.watched_since, now)
        for window in self.during(Span(now, now)):
            if window.generation < generation:
                window.closed = now
            elif window.generation == generation:
                window.confirmed = min(window.confirmed, now)

    def restore(self, dumped: Span, now: float) -> None:
        """The database is back to the dump's policy, and the newest awaits another install."""
        self.windows = self.during(Span(0, dumped.latest))
        for window in self.during(dumped):
            window.closed = math.inf
        if self.newest not in self.possible(dumped):
            self.windows.append(Window(self.newest, now))

    def during(self, when: Span) -> list[Window]:
        return [each for each in self.windows if when.overlaps(Span(each.opened, each.closed))]

    def possible(self, when: Span) -> set[int]:
        return {window.generation for window in self.during(when)}

    def possible_rules(self, when: Span) -> list[Rules]:
        return [self.rules[generation] for generation in self.possible(when)]

    def erases(self, actor: str, name: str) -> bool:
        return any(each.actor == actor for each in self.erasures[name])

    def may_be_unseen(self, when: Span) -> bool:
        return (
            when.earliest < self.watched_since
            or any(span.overlaps(when) for span in self.blind)
            or not all(map(sweeps_threads, self.possible_rules(when)))
        )

    def authority(self, sweep: str, committed: float) -> list[InForce]:
        """The policies under which this sweep can have had the right to commit a deletion."""
        if sweep not in self.sweeps:
            return []
        return [
            self.in_force(generation)
            for generation in self.possible(Span(committed, committed))
            if self.sweeps[sweep] in (None, generation) and deletes(self.rules[generation])
        ]

    def in_force(self, generation: int) -> InForce:
        def includes(window: Window) -> bool:
            return self.rules[window.generation].retention.threads.include_existing

        *before, current = [each for each in self.windows if each.generation <= generation]
        replaced, successor = [], current
        for window in takewhile(includes, reversed(before)):
            if window.confirmed < math.inf:
                replaced.append((self.rules[window.generation], successor.opened))
            successor = window
        # An install that was killed may not have switched it off.
        for window in reversed(before):
            if includes(window):
                return InForce(self.rules[generation], replaced, current.confirmed)
            if window.confirmed < math.inf:
                break
        return InForce(self.rules[generation], replaced, 0)

    def describe(self, since: float) -> list[str]:
        return [
            f"policy {each.generation}, possible {Span(each.opened, each.closed)}: "
            + self.rules[each.generation].model_dump_json(exclude_defaults=True)
            for each in self.during(Span(since, math.inf))
        ]


def deletes(rules: Rules) -> bool:
    return not (rules.suspend or rules.retention.dry_run)
