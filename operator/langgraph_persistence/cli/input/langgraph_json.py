"""The TTL blocks of a langgraph.json.

Its other keys are ignored, as LangGraph adds new ones often. That must not hide a TTL block
that is misspelt or misplaced, so a key that looks like one is refused.
"""

from collections.abc import Collection, Iterator
from typing import Any

from langgraph_persistence.cli.input import documents
from langgraph_persistence.cli.input.documents import KeyPath, ParsedMapping
from langgraph_persistence.spec.ttl import StoreTTL, ThreadTTL
from langgraph_persistence.spec.validation_messages import closest, format_path

_SECTIONS = ("checkpointer", "store")
_TTL_KEYS = {"ttl", *ThreadTTL.model_fields, *StoreTTL.model_fields}
_RESOURCE_KEYS = {"retention", "suspend", "dryRun", "clock", "includeExisting", "enforceDefault"}
# LangGraph's own keys that could be taken for a mistake, by name or content (a graph named "ttl").
_NOT_ABOUT_TTL = {"graphs", "env", "ui", "source", "http", "auth", "index", "serde"}


def is_langgraph_json(document: Any) -> bool:
    if not isinstance(document, ParsedMapping) or "kind" in document:
        return False
    return any(key in document for key in ("graphs", *_SECTIONS)) or any(misplaced_keys(document))


def ttl_blocks(document: ParsedMapping) -> dict[str, Any]:
    blocks = {name: document[name] for name in _SECTIONS if name in document}
    for name, section in blocks.items():
        if isinstance(section, dict):
            blocks[name] = {"ttl": section.get("ttl")}
    return {name: block for name, block in blocks.items() if block != {"ttl": None}}


def repeated_keys(document: ParsedMapping) -> Iterator[KeyPath]:
    for name in _SECTIONS:
        if name in document.repeated:
            yield (name,)
        if isinstance(section := document.get(name), ParsedMapping):
            if "ttl" in section.repeated:
                yield (name, "ttl")
            yield from documents.repeated_keys(section.get("ttl"), (name, "ttl"))


def misplaced_keys(document: ParsedMapping) -> Iterator[str]:
    yield from _misplaced_keys_in(document, (), _SECTIONS)
    for name in _SECTIONS:
        if isinstance(section := document.get(name), ParsedMapping):
            yield from _misplaced_keys_in(section, (name,), ("ttl",))


def _misplaced_keys_in(
    block: ParsedMapping, parent: KeyPath, wanted: Collection[str]
) -> Iterator[str]:
    for key, value in block.items():
        if key in wanted or key in _NOT_ABOUT_TTL:
            continue
        path = format_path((*parent, key))
        holds_ttl = isinstance(value, dict) and not _TTL_KEYS.isdisjoint(value)
        if meant := closest(str(key), wanted, 0.5 if holds_ttl else 0.75):
            yield f"{path} is not a known key; write {meant}"
        elif closest(str(key), _RESOURCE_KEYS, 0.8):
            yield (
                f"{path} has no place in a langgraph.json; use the options that `lgpersist apply"
                " --help` lists, or a resource manifest"
            )
        elif holds_ttl or closest(str(key), _TTL_KEYS, 0.8):
            homes = " or ".join(f"{section}.ttl" for section in parent or _SECTIONS)
            yield f"{path} is not a known key; TTL settings go in {homes}"
