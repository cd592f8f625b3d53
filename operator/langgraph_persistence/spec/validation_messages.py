"""Validation errors, reworded to name the key, show its value and say what to write instead.

The command line prints these, and the controller puts them in a resource's status.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from langgraph_persistence.spec import key_hints
from langgraph_persistence.spec.ttl import MAX_MINUTES

GIVE_MINUTES = "give minutes as a number (30 days = 43200)"
GIVE_KEEP_LAST = "give a whole number of checkpoints, from 1 to 2147483647"

_MAX_ERRORS_SHOWN = 3
_MAX_VALUE_LENGTH = 40
_ADVICE = {
    "bool_type": "give true or false, without quotes",
    "int_type": "give a whole number",
    "string_type": "give text, in quotes",
    "list_type": "give a list",
    "dict_type": "give a block of keys and values",
    "model_type": "give a block of keys and values",
}


def describe_errors(error: ValidationError, model: type[BaseModel], noun: str = "key") -> str:
    """`noun` is the reader's word for a key. Kubernetes says "field"."""
    # A misspelt key comes first: it is also the cause of the "missing" one.
    errors = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    messages = [_describe_error(each, model, noun) for each in errors[:_MAX_ERRORS_SHOWN]]
    if len(errors) > _MAX_ERRORS_SHOWN:
        messages.append(f"And {len(errors) - _MAX_ERRORS_SHOWN} more")
    return ". ".join(messages)


def advice_on_minutes(error: ErrorDetails) -> str:
    if error["type"] == "greater_than":
        return "give minutes above zero"
    if error["type"] == "greater_than_equal":
        return "give zero minutes or more"
    if error["type"] == "less_than_equal":
        return f"the limit is {MAX_MINUTES} minutes, a thousand years"
    if error["type"] == "int_type" and isinstance(error["input"], float):
        return "give a whole number of minutes"
    if isinstance(error["input"], str) and re.fullmatch(r"[1-9]\d*(\.\d+)?", error["input"]):
        return "give minutes as a number, without quotes"
    return GIVE_MINUTES


def format_value(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a block" if isinstance(value, dict) else "a list"
    if isinstance(value, str) and may_hold_password(value):
        return "text that may hold a password"
    return _shorten(json.dumps(value, ensure_ascii=False, default=str))


def format_path(path: Sequence[Any]) -> str:
    keys = (str(key) for key in path)
    return ".".join("(hidden)" if may_hold_password(key) else _shorten(key) for key in keys)


def may_hold_password(text: str) -> bool:
    """As in `user:secret@host` or `password=secret`."""
    return "@" in text.partition(":")[2] or bool(re.search(r"(?i)password\s*=", text))


def _shorten(value: str) -> str:
    return value if len(value) <= _MAX_VALUE_LENGTH else value[:_MAX_VALUE_LENGTH] + "..."


def _describe_error(error: ErrorDetails, model: type[BaseModel], noun: str) -> str:
    path, kind = error["loc"], error["type"]
    message = error["msg"].removeprefix("Value error, ")
    if not path:
        return message
    if kind == "missing":
        return f"{format_path(path)} is missing"
    if kind in ("extra_forbidden", "invalid_key"):
        hint = key_hints.suggest(model, path, error["input"])
        if not hint and (known := key_hints.known_keys(model, path[:-1])):
            names = (f"{key} (in minutes)" if key == "default_ttl" else key for key in known)
            hint = f"the {noun}s here are {', '.join(names)}"
        return f"{format_path(path)} is not a known {noun}" + (f"; {hint}" if hint else "")
    if kind == "value_error":
        return f"{format_path(path)}: {message}"
    if path[-1] in ("default_ttl", "sweep_interval_minutes", "ttlMinutes", "keepMinutes"):
        advice = advice_on_minutes(error)
    elif path[-1] == "keepLast":
        advice = GIVE_KEEP_LAST
    elif kind == "too_long":
        advice = f"the limit is {error['ctx']['max_length']} entries"
    elif path == ("metadata", "name"):
        advice = "give up to 63 lower-case letters, digits and dashes, with a letter first"
    else:
        advice = _ADVICE.get(kind, "it " + message.partition(" ")[2])
    if path[-1] == "strategy" and _asks_to_keep_last(error["input"]):
        advice += f"; {key_hints.HISTORY_HINT}"
    return f"{format_path(path)} is {format_value(error['input'])}; {advice}"


def _asks_to_keep_last(strategy: Any) -> bool:
    """As `keep_last_5` and `{keep_last: 5}` do."""
    texts = strategy if isinstance(strategy, dict) else [strategy]
    return any(key_hints.asks_to_keep_last(str(text)) for text in texts)
