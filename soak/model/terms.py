"""The TTL that a policy gives one thread: by its first matching rule, or else by default."""

import math
from typing import NamedTuple

from langgraph_persistence.spec.policy import Clock, Rules
from langgraph_persistence.spec.thread_rules import Match
from langgraph_persistence.spec.ttl import Strategy

NEVER = math.inf


class Terms(NamedTuple):
    seconds: float
    """NEVER under a rule with no TTL."""
    strategy: Strategy
    clock: Clock


class Traits(NamedTuple):
    """What a rule can ask about."""

    thread_id: str
    plan: str | None
    interrupted: bool = False


def sweeps_threads(rules: Rules) -> bool:
    threads = rules.retention.threads
    return bool(rules.checkpointer.ttl or threads.rules or threads.history)


def strategy(rules: Rules) -> Strategy:
    return rules.checkpointer.ttl.strategy if rules.checkpointer.ttl else "delete"


def terms(rules: Rules, thread: Traits) -> Terms | None:
    for rule in rules.retention.threads.rules:
        if _matches(rule.match, thread):
            return _lasting(rule.ttl_minutes or NEVER, rules)
    minutes = _default_minutes(rules)
    return _lasting(minutes, rules) if minutes else None


def every_ttl(rules: Rules) -> list[Terms]:
    """All under which a thread can expire."""
    given = [_default_minutes(rules), *(rule.ttl_minutes for rule in rules.retention.threads.rules)]
    return [_lasting(minutes, rules) for minutes in given if minutes]


def longest(rules: Rules, *states: Traits) -> Terms | None:
    found = [terms(rules, each) for each in states]
    return None if None in found else max(filter(None, found))


def gentlest(*each: Terms | None) -> Strategy:
    prunes = any(one and one.strategy == "keep_latest" and one.seconds < NEVER for one in each)
    return "keep_latest" if prunes else "delete"


def lateness(possible: list[Rules]) -> float:
    """How much later than it happened a write may be recorded."""
    return max(min([5, *(each.seconds / 10 for each in every_ttl(rules))]) for rules in possible)


def _default_minutes(rules: Rules) -> float | None:
    return rules.checkpointer.ttl.default_ttl if rules.checkpointer.ttl else None


def _lasting(minutes: float, rules: Rules) -> Terms:
    return Terms(minutes * 60, strategy(rules), rules.retention.threads.clock)


def _matches(match: Match, thread: Traits) -> bool:
    return (
        thread.thread_id.startswith(match.id_prefix or "")
        and all(thread.plan in plans for plans in (match.metadata or {}).values())
        and (thread.interrupted or not match.interrupted)
    )
