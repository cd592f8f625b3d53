"""Rules: a TTL for the threads that match, in place of `default_ttl`."""

import json
import math
from itertools import combinations
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from langgraph_persistence.spec.base import CamelBlock
from langgraph_persistence.spec.ttl import Lifetime

MAX_RULES, MAX_KEYS, MAX_VALUES, MAX_LENGTH = 100, 10, 100, 256
MAX_BYTES = 64_000
"""Of all rules as JSON. A Job gets its policy in one variable, which Linux limits to 128 KiB."""

LANGGRAPH_KEYS = (
    "source",
    "step",
    "parents",
    "writes",
    "counters_since_delta_snapshot",
    "delta_writes_versioned",
)
"""Metadata that LangGraph writes about each checkpoint, over any value of the application's."""

_EMPTY_MATCH = "give idPrefix, metadata or interrupted; an empty match would take every thread"
_ONLY_TRUE = "give true, or leave interrupted out"


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("PostgreSQL can't store a NUL character; remove it")
    return text


def _as_texts(given: Any) -> list[str]:
    values = given if isinstance(given, list) else [given]
    if not 0 < len(values) <= MAX_VALUES:
        raise ValueError(f"give a value, or a list of 1 to {MAX_VALUES}")
    for value in values:
        if not (math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int)):
            raise ValueError("give text, a number, true or false, or a list of those")
    return [value if isinstance(value, str) else json.dumps(value) for value in values]


_Text = Annotated[str, Field(max_length=MAX_LENGTH), AfterValidator(_without_nul)]
_Values = Annotated[
    list[_Text],
    BeforeValidator(_as_texts),
    WithJsonSchema({"x-kubernetes-preserve-unknown-fields": True}),
]


class Match(CamelBlock):
    model_config = ConfigDict(
        json_schema_extra={
            "x-kubernetes-validations": [
                {"rule": "!has(self.interrupted) || self.interrupted", "message": _ONLY_TRUE}
            ],
            "minProperties": 1,
        }
    )

    id_prefix: Annotated[str, Field(min_length=1, max_length=MAX_LENGTH)] | None = None
    """The thread id starts with this text."""
    metadata: Annotated[dict[_Text, _Values], Field(min_length=1, max_length=MAX_KEYS)] | None = (
        None
    )
    """For each key, the thread's newest value is the given one or in the given list, as text."""
    interrupted: StrictBool | None = None
    """The thread's latest checkpoint waits at `interrupt()`. Only `true` can be given."""

    @field_validator("metadata")
    @classmethod
    def _keys_are_the_applications(cls, metadata: dict[str, list[str]]) -> dict[str, list[str]]:
        for key in metadata.keys() & LANGGRAPH_KEYS:
            raise ValueError(f'LangGraph keeps the key "{key}" for itself; use another')
        return metadata

    @model_validator(mode="after")
    def _selects_something(self) -> Match:
        if self.interrupted is False:
            raise ValueError(_ONLY_TRUE)
        if not (self.id_prefix or self.metadata or self.interrupted):
            raise ValueError(_EMPTY_MATCH)
        _without_nul(self.id_prefix or "")
        return self

    def includes(self, other: Match) -> bool:
        """Whether every thread that matches `other` matches this too."""
        theirs = other.metadata or {}
        return (
            (other.id_prefix or "").startswith(self.id_prefix or "")
            and bool(other.interrupted or not self.interrupted)
            and all(
                key in theirs and set(theirs[key]) <= set(values)
                for key, values in (self.metadata or {}).items()
            )
        )


class ThreadRule(CamelBlock):
    name: Annotated[str, Field(min_length=1, max_length=63), AfterValidator(_without_nul)]
    """What reports call the rule."""
    match: Match
    """The threads that it is for. All parts must hold."""
    ttl_minutes: Lifetime | None = None
    """Their lifetime in minutes. If omitted, they never expire."""


def _each_can_match(rules: list[ThreadRule]) -> list[ThreadRule]:
    if sum(len(rule.model_dump_json(exclude_defaults=True).encode()) for rule in rules) > MAX_BYTES:
        raise ValueError(f"the limit is {MAX_BYTES:,} bytes for all rules together")
    for earlier, later in combinations(rules, 2):
        if earlier.name == later.name:
            raise ValueError(f'two rules are named "{later.name}"; give each a name of its own')
        if earlier.match.includes(later.match):
            raise ValueError(
                f'the rule "{later.name}" can never apply, since "{earlier.name}" comes first and '
                "matches all of its threads; move it up or remove it"
            )
    return rules


ThreadRules = Annotated[
    list[ThreadRule],
    Field(
        max_length=MAX_RULES,
        json_schema_extra={
            "x-kubernetes-validations": [
                {
                    "rule": "self.all(a, self.exists_one(b, a.name == b.name))",
                    "message": "two rules have the same name; give each a name of its own",
                }
            ]
        },
    ),
    AfterValidator(_each_can_match),
]
