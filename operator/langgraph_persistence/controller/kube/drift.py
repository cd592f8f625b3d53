"""Tells whether a child is as we want it, without asking the API server.

A changed or removed field shows in a comparison. An added one does not, as the server adds its
defaults too, but it does show in `managedFields`.
"""

from typing import Any

from kubernetes.utils.quantity import parse_quantity

from langgraph_persistence.controller.kube.api import FIELD_MANAGER
from langgraph_persistence.manifests.meta import Object

_BODY = ("f:spec", "f:data", "f:binaryData")


def contains(live: Any, desired: Any, key: str = "") -> bool:
    if isinstance(desired, dict):
        if not isinstance(live := live or {}, dict):
            return False
        if key in ("requests", "limits"):
            # The server rewrites `0.5` as `500m`.
            return all(same_quantity(live.get(name), amount) for name, amount in desired.items())
        return all(contains(live.get(name), value, name) for name, value in desired.items())
    if isinstance(desired, list):
        live = live or []
        return len(live) == len(desired) and all(map(contains, live, desired, strict=True))
    return bool(live == desired) or (live is None and desired == "")


def same_quantity(live: str | None, desired: str | int) -> bool:
    return live is not None and (live == desired or amount(live) == amount(desired))


def amount(quantity: str | int) -> float:
    return float(parse_quantity(quantity))  # type: ignore[no-untyped-call]


def other_managers(body: Object) -> tuple[str, ...]:
    """The field managers, other than us, that own some of the spec or data."""
    return tuple(
        dict.fromkeys(
            entry.get("manager", "unknown")
            for entry in body["metadata"].get("managedFields", [])
            if entry.get("manager") != FIELD_MANAGER and entry.get("fieldsV1", {}).keys() & _BODY
        )
    )


def take_ownership(managed_fields: list[Object]) -> list[Object]:
    """Give us every field of the spec, so that our next apply removes those that it lacks.

    Labels and annotations stay with whoever set them.
    """
    ours = next(filter(_is_ours, managed_fields))
    for entry in managed_fields:
        fields = entry.get("fieldsV1", {})
        if entry is not ours:
            _merge_fields(
                ours["fieldsV1"], {part: fields.pop(part) for part in _BODY if part in fields}
            )
    return [entry for entry in managed_fields if entry.get("fieldsV1")]


def _is_ours(entry: Object) -> bool:
    return bool(entry.get("manager") == FIELD_MANAGER and entry["operation"] == "Apply")


def _merge_fields(into: Object, other: Object) -> None:
    for key, below in other.items():
        _merge_fields(into.setdefault(key, {}), below)
