"""What JSON and YAML documents have in common: limits, numbers, and keys that are repeated."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

MAX_BYTES = 8 * 2**20
MAX_DEPTH = 100
MAX_YAML_VALUES = 500_000

TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

KeyPath = tuple[Any, ...]


class UnreadableFileError(Exception):
    """Its message continues a sentence that starts with the file's name."""


class ParsedMapping(dict[Any, Any]):
    """A mapping that knows which keys were written twice. Parsers silently keep the last."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        pairs = list(pairs)
        super().__init__(pairs)
        self.repeated = duplicates(key for key, _ in pairs) if len(self) < len(pairs) else []


def duplicates(keys: Iterable[Any]) -> list[Any]:
    return [key for key, times in Counter(keys).items() if times > 1]


def repeated_keys(value: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    if isinstance(value, ParsedMapping):
        yield from ((*path, key) for key in value.repeated)
        for key, inner in value.items():
            yield from repeated_keys(inner, (*path, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from repeated_keys(inner, (*path, index))


def parse_number(text: str) -> int | float:
    """60.0 is a whole number, as it is for Kubernetes."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def check_depth(document: Any) -> None:
    level = [document]
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    if any(isinstance(value, dict | list) for value in level):
        raise UnreadableFileError(TOO_DEEP)
