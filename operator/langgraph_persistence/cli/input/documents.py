"""A file's bytes as JSON or YAML documents, within limits, and with repeated keys remembered."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from langgraph_persistence.cli.output.result import bad_input

MAX_BYTES = 8 * 2**20
MAX_DEPTH = 100
MAX_YAML_VALUES = 500_000

TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

KeyPath = tuple[Any, ...]


class UnreadableError(Exception):
    """Its text goes after the file's name."""


class Block(dict[Any, Any]):
    """A mapping that knows which keys were written twice. Parsers silently keep the last."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        pairs = list(pairs)
        super().__init__(pairs)
        self.repeated = repeated(key for key, _ in pairs) if len(self) < len(pairs) else []


def repeated(keys: Iterable[Any]) -> list[Any]:
    return [key for key, times in Counter(keys).items() if times > 1]


def source_name(file: str) -> str:
    return "standard input" if file == "-" else file


def read(file: str) -> list[Any]:
    try:
        text = _text(file)
        suffix = Path(file).suffix.lower()
        if suffix == ".json" or (suffix not in (".yaml", ".yml") and text.lstrip()[:1] == "{"):
            documents = [_json(text)]
        else:
            from langgraph_persistence.cli.input import yaml_documents

            documents = yaml_documents.parse(text)
        for document in documents:
            _check_depth(document)
    except RecursionError:
        raise bad_input(f"{source_name(file)} {TOO_DEEP}") from None
    except UnreadableError as error:
        raise bad_input(f"{source_name(file)} {error}") from None
    return documents


def repeated_keys(value: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    if isinstance(value, Block):
        yield from ((*path, key) for key in value.repeated)
        for key, inner in value.items():
            yield from repeated_keys(inner, (*path, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from repeated_keys(inner, (*path, index))


def number(text: str) -> int | float:
    """60.0 is a whole number, as it is for Kubernetes."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _text(file: str) -> str:
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UnreadableError(f"can't be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise UnreadableError(f"is larger than the limit of {MAX_BYTES // 2**20} MiB")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise UnreadableError("is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    if not text.strip():
        raise UnreadableError("is empty")
    return text


def _json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=Block, parse_float=number, parse_int=number)
    except json.JSONDecodeError as error:
        found = text[error.pos : error.pos + 1]
        if found == "/":
            cause = "JSON has no comments"
        elif found in ("}", "]") and text[: error.pos].rstrip().endswith(","):
            cause = "remove the comma before it"
        else:
            cause = error.msg.removesuffix(" at") + (f", found {found!a}" if found else "")
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableError(f"is not valid JSON at {place}: {cause}") from None


def _check_depth(document: Any) -> None:
    level = [document]
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
    if any(isinstance(value, dict | list) for value in level):
        raise UnreadableError(TOO_DEEP)
