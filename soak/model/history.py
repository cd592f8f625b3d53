"""Which checkpoints trimming may take from a thread, and which it must."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from langgraph_persistence.spec.policy import Rules
from soak.model.deadlines import Life
from soak.model.facts import Change, Row, Saved, Span
from soak.model.timeline import Timeline


class Limit(NamedTuple):
    last: int
    seconds: float


def limits(life: Life, rules: Rules, timeline: Timeline, now: float) -> set[Limit | None]:
    """What can hold for the thread while `rules` are in force. None leaves it whole."""
    current = _limit(rules)
    left_whole = {own is not None and own.seconds is None for own in life.overrides}
    if current is None or left_whole == {True}:
        return {None}
    reached = _reached(life, timeline, now)
    if rules.retention.threads.include_existing:
        reached = {current}
    unlimited = {None} if True in left_whole else set()
    return {each and _gentler(each, current) for each in reached} | unlimited


def _reached(life: Life, timeline: Timeline, now: float) -> set[Limit | None]:
    """Settings reach a thread with a write or through `includeExisting`, or if they keep more."""
    since = timeline.possible_rules(Span(life.last_write.earliest, now))
    including = [rules for rules in since if rules.retention.threads.include_existing]
    found = {_limit(rules) for rules in timeline.possible_rules(life.last_write) + including}
    edits = filter(None, map(_limit, since))
    found |= {_gentler(own, edit) for edit in edits for own in found if own}
    return found | ({None} if life.last_write.latest == math.inf else set())


def _gentler(one: Limit, other: Limit) -> Limit:
    return Limit(max(one.last, other.last), max(one.seconds, other.seconds))


def _limit(rules: Rules) -> Limit | None:
    history = rules.retention.threads.history
    return Limit(history.keep_last, history.keep_minutes * 60) if history else None


def allows(limit: Limit, change: Change, left: set[Row]) -> bool:
    """Whether a trim to `limit` can have removed these rows."""
    checkpoints = {row for row in left if row.table == "checkpoints"}
    before = checkpoints | change.checkpoints.keys()
    latest = max((row.checkpoint for row in left if row.is_root_checkpoint), default="")
    for row, saved in change.checkpoints.items():
        call_is_over = (
            saved.caller
            and saved.caller < latest
            and Row("checkpoints", "", saved.caller, "") not in left
        )
        if not (call_is_over or _is_old(row, saved, before, limit, change.when.latest)):
            return False
    kept = {(row.namespace, row.checkpoint) for row in checkpoints}
    return not any((row.namespace, row.checkpoint) in kept for row in change.rows)


def surplus(limit: Limit, stored: dict[Row, Saved], now: float) -> set[Row]:
    """The checkpoints that a trim to `limit` must have removed by `now`."""
    old = {row for row, saved in stored.items() if _is_old(row, saved, set(stored), limit, now)}
    for row in stored.keys() - old:
        old -= set(_read_from(row, stored))
    return old


def _is_old(row: Row, saved: Saved, among: set[Row], limit: Limit, now: float) -> bool:
    newer = sum(each.namespace == row.namespace and each > row for each in among)
    return newer >= limit.last and saved.ts + limit.seconds < now


def _read_from(row: Row, stored: dict[Row, Saved]) -> Iterator[Row]:
    """The ancestors that hold the value of its DeltaChannel."""
    while row in stored and stored[row].is_delta:
        yield (row := row._replace(checkpoint=stored[row].parent or ""))
