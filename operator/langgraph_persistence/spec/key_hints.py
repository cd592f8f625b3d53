"""What to suggest for an unknown key.

People do what a hint says, and these settings delete data. So a key is suggested only if it means
the same as the one that was written. Looking alike is not enough: `default_ttl_days` has another
unit than `default_ttl`, and `excludeExisting` is the opposite of `includeExisting`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel

KeyPath = tuple[str, ...]

HISTORY_HINT = (
    "to keep a thread's last N checkpoints, set retention.threads.history.keepLast in a resource,"
    " or give --keep-last N; strategy: keep_latest keeps only an idle thread's latest state"
)

# Normalized names for the same setting, in the same unit.
_SYNONYMS = {
    "checkpoint": "checkpointer",
    "checkpoints": "checkpointer",
    "ttlminutes": "default_ttl",
    "prefix": "idPrefix",
    "defaultttlminutes": "default_ttl",
    "sweepinterval": "sweep_interval_minutes",
    "intervalminutes": "sweep_interval_minutes",
    "timebudget": "timeBudgetSeconds",
    "storageclass": "className",
    "storageclassname": "className",
    "suspended": "suspend",
}
_HISTORY = "(checkpoints?|versions?|snapshots?|history)"
_KEEP_LAST = re.compile(
    rf"(keep|retain)(only)?(last|latest|recent|mostrecent|newest|count)?(n|\d+)?{_HISTORY}?(only)?"
    rf"|(last|latest)(n|\d+)?{_HISTORY}?(only)?|(max|num){_HISTORY}(perthread)?|history"
    rf"|(max|num)?{_HISTORY}(limit|count|depth|length|tokeep)"
)
# These take their meaning from the block around them, so elsewhere they are another setting.
_GENERIC_KEYS = {"enabled", "image", "key", "kind", "name", "operator", "status", "value", "values"}
# A key is never sent from one side to the other: `store.ttl.strategy` is not about threads.
_SEPARATE_SUBJECTS = [
    ({"checkpointer", "threads"}, {"store"}),
    ({"managed"}, {"external"}),
    ({"database"}, {"checkpointer", "store", "retention", "sweeper", "suspend"}),
]


def suggest(model: type[BaseModel], path: Sequence[str | int], value: Any) -> str | None:
    """What to do about the unknown key at the end of `path`, if the intent is clear."""
    parent, key = _without_indexes(path[:-1]), str(path[-1])
    if name := intended_key(key, known_keys(model, parent)):
        return f"write {name}"
    if {"store", "database"}.isdisjoint(parent) and asks_to_keep_last(key):
        return "write keepLast" if parent[-1:] == ("history",) else HISTORY_HINT
    places = [".".join(place) for place in _other_places(model, parent, key, value)]
    return f"move it to {' or '.join(places)}" if 1 <= len(places) <= 2 else None


def known_keys(model: type[BaseModel], parent: Sequence[str | int]) -> list[str]:
    wanted = _without_indexes(parent)
    return [path[-1] for path in _all_paths(model) if path[:-1] == wanted]


def intended_key(key: str, names: Iterable[str]) -> str | None:
    """The name that `key` is another spelling of, a synonym of, or one typo away from."""
    by_normal_form = {normalize(name): name for name in names}
    for spelling in key, _SYNONYMS.get(normalize(key), key):
        if name := by_normal_form.get(normalize(spelling)):
            return name
    return next((name for name in by_normal_form.values() if _is_typo(key, name)), None)


def asks_to_keep_last(text: str) -> bool:
    """As `keep_last` and `maxCheckpoints` do."""
    return bool(_KEEP_LAST.fullmatch(normalize(text)))


def normalize(key: str) -> str:
    """The same for the camelCase, snake_case and dashed spellings."""
    return re.sub(r"[-_\s]", "", key).lower()


def _is_typo(key: str, name: str) -> bool:
    """One letter is added, missing or wrong, or two are swapped."""
    typed, right = normalize(key), normalize(name)
    # Another first letter (`gpu`) or one more word (`default_ttl_h`) is meant, not mistyped.
    if typed[:1] != right[:1] or _count_words(key) > _count_words(name):
        return False
    while typed and right and typed[0] == right[0]:
        typed, right = typed[1:], right[1:]
    swapped = typed[:2][::-1] + typed[2:]
    return right in (typed[1:], swapped) or right[1:] in (typed, typed[1:])


def _count_words(key: str) -> int:
    return len(re.split(r"[-_\s]+|(?<=[a-z])(?=[A-Z])", key))


def _other_places(
    model: type[BaseModel], parent: KeyPath, key: str, value: Any
) -> Iterator[KeyPath]:
    for path in _all_paths(model):
        if normalize(path[-1]) != normalize(key) or path[-1] in _GENERIC_KEYS:
            continue
        inner_keys = known_keys(model, path)
        if isinstance(value, dict):
            value_fits = not (inner_keys and value) or not value.keys().isdisjoint(inner_keys)
        else:
            value_fits = not inner_keys
        # A whole block that is indented too far still says what it is about.
        is_outer_block = bool(inner_keys) and path[:-1] == parent[: len(path) - 1]
        if value_fits and (is_outer_block or not _changes_subject(parent, path)):
            yield path


def _changes_subject(old: KeyPath, new: KeyPath) -> bool:
    return any(
        not one.isdisjoint(old) and not other.isdisjoint(new)
        for pair in _SEPARATE_SUBJECTS
        for one, other in (pair, pair[::-1])
    )


def _all_paths(annotation: Any, parent: KeyPath = ()) -> Iterator[KeyPath]:
    """Of every key in a model, also inside optional blocks and lists."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            path = (*parent, field.alias or name)
            yield path
            yield from _all_paths(field.annotation, path)
    for argument in get_args(annotation):
        yield from _all_paths(argument, parent)


def _without_indexes(path: Sequence[str | int]) -> KeyPath:
    return tuple(key for key in path if isinstance(key, str))
