"""Turns pydantic's JSON Schema into the structural schema that a CRD must have."""

import json
import re
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_COPIED = (
    "type",
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "maxItems",
    "minProperties",
    "minimum",
    "maximum",
    "maxProperties",
    "required",
    "x-kubernetes-validations",
    "x-kubernetes-preserve-unknown-fields",
)
_MINUTES_ADVICE = "a {}number of minutes, with no unit and no quotes (30 days = 43200)"
_ADVICE = {"boolean": "true or false, with no quotes", "integer": "a whole number, with no quotes"}


def structural(model: type[BaseModel], *, user_input: bool) -> Schema:
    """With `user_input`, null is allowed wherever a key may be omitted, and unknown keys are kept.

    The API server would otherwise drop a misspelt key, and its default would take effect. Kept,
    it reaches the controller, which stalls and names it.
    """
    root = model.model_json_schema()

    def resolve(node: Schema) -> Schema:
        if "$ref" in node:
            return {**root["$defs"][node["$ref"].rpartition("/")[2]], **node}
        if "anyOf" not in node:
            return node
        options = [resolve(option) for option in node["anyOf"] if option.get("type") != "null"]
        merged = {key: value for option in [*options, node] for key, value in option.items()}
        # The only union that a CRD can express, and so the only one that the models use.
        return merged if len(options) == 1 else {**merged, "type": ["integer", "string"]}

    def convert(node: Schema, *, optional: bool = False) -> Schema:
        node = resolve(node)
        out = {key: node[key] for key in _COPIED if key in node}
        if "description" in node:
            out = {"description": _describe(node, with_default=user_input), **out}
        if isinstance(out.get("type"), list):
            del out["type"]
            out["x-kubernetes-int-or-string"] = True
        if "exclusiveMinimum" in node:
            out |= {"minimum": node["exclusiveMinimum"], "exclusiveMinimum": True}
        if "enum" in node:
            # The API server checks null against an enum even where null is allowed.
            out["pattern"] = f"^({'|'.join(node['enum'])})$"
        if optional and user_input:
            out["nullable"] = True
        if "items" in node:
            out["items"] = convert(node["items"])
        if isinstance(node.get("additionalProperties"), dict):
            out["additionalProperties"] = convert(node["additionalProperties"], optional=True)
        if "properties" in node:
            if user_input:
                out["x-kubernetes-preserve-unknown-fields"] = True
            out["properties"] = {
                name: convert(child, optional=name not in node.get("required", ()))
                for name, child in node["properties"].items()
            }
        return out

    return convert(root)


def add_advice(schema: Schema, name: str = "") -> None:
    """Make `kubectl apply` say what to write when it finds text, as in `default_ttl: 7d`.

    A type error has fixed words and stops all CEL rules. But a `pattern` applies only to text and
    is quoted in the error, so the advice is written as one.
    """
    kind = schema.get("type")
    if kind in ("number", "integer") and re.search("(?i)minutes|default_ttl", name):
        whole = kind == "integer"
        schema["pattern"] = _MINUTES_ADVICE.format("whole " if whole else "")
        # With a type, server-side apply would fail before the pattern is tried.
        del schema["type"]
        schema["x-kubernetes-preserve-unknown-fields"] = True
        # Each bound applies to one type, so only what is neither number nor text meets all four.
        schema["not"] = {"minimum": 1, "maximum": 0, "minLength": 1, "maxLength": 0}
        if whole:
            schema["multipleOf"] = 1
    elif kind in _ADVICE:
        schema["pattern"] = _ADVICE[kind]
    if "items" in schema:
        add_advice(schema["items"], name)
    for key, child in schema.get("properties", {}).items():
        add_advice(child, key)


def _describe(node: Schema, *, with_default: bool) -> str:
    """Defaults are described, not declared: the stored resource stays what the user wrote."""
    text = " ".join(node["description"].split())
    default = node.get("default")
    if isinstance(default, dict):
        default = _amounts(default) if "requests" in default else None
    if not with_default or default in (None, []):
        return text
    return f"{text} Default: `{default if isinstance(default, str) else json.dumps(default)}`."


def _amounts(resources: Schema) -> Schema:
    return {
        side: {name: amount for name, amount in amounts.items() if amount}
        for side, amounts in resources.items()
    }
