"""The TTL blocks of a langgraph.json.

Its other keys are ignored, as LangGraph adds new ones often. That must not hide a TTL block
that is misspelt or misplaced, so a key that looks like one is refused.
"""

import difflib
import re
from collections.abc import Collection, Iterator
from typing import Any

from langgraph_persistence.cli.input import documents
from langgraph_persistence.cli.input.documents import KeyPath, ParsedMapping
from langgraph_persistence.spec import key_hints
from langgraph_persistence.spec.ttl import StoreTTL, ThreadTTL
from langgraph_persistence.spec.validation_messages import format_path

_SECTIONS = ("checkpointer", "store")
_TTL_KEYS = {"ttl", *ThreadTTL.model_fields, *StoreTTL.model_fields}
_RESOURCE_KEYS = {"retention", "suspend", "dryRun", "clock", "includeExisting", "enforceDefault"}
# LangGraph's own keys that could be taken for a mistake, by name or content (a graph named "ttl").
_NOT_ABOUT_TTL = {"graphs", "env", "ui", "source", "http", "auth", "index", "serde"}
_ABOUT_EXPIRY = re.compile("(default|thread|item|refresh)?ttl|expir|maxage|sweep")
_ONLY_IN_A_RESOURCE = (
    "has no place in a langgraph.json; use the options that `lgpersist apply --help` lists, or a"
    " resource manifest"
)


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
            if isinstance(ttl := section.get("ttl"), ParsedMapping):
                for key in ttl:
                    if key_hints.intended_key(str(key), _RESOURCE_KEYS):
                        yield f"{format_path((name, 'ttl', key))} {_ONLY_IN_A_RESOURCE}"


def _misplaced_keys_in(
    block: ParsedMapping, parent: KeyPath, wanted: Collection[str]
) -> Iterator[str]:
    for key, value in block.items():
        if key in wanted or key in _NOT_ABOUT_TTL:
            continue
        name, path = str(key), format_path((*parent, key))
        if intended := key_hints.intended_key(name, wanted):
            yield f"{path} is not a known key; write {intended}"
        elif "store" not in parent and key_hints.asks_to_keep_last(name):
            yield f"{path} is not a known key; {key_hints.HISTORY_HINT}"
        elif _resembles(name, _RESOURCE_KEYS, 0.8):
            yield f"{path} {_ONLY_IN_A_RESOURCE}"
        elif (
            (isinstance(value, dict) and not _TTL_KEYS.isdisjoint(value))
            or _resembles(name, wanted, 0.75)
            or _resembles(name, _TTL_KEYS, 0.8)
            or _ABOUT_EXPIRY.match(key_hints.normalize(name))
        ):
            blocks = " or ".join(f"{section}.ttl" for section in parent or _SECTIONS)
            yield f"{path} is not a known key; TTL settings go in {blocks}"


def _resembles(key: str, names: Collection[str], cutoff: float) -> bool:
    """Enough to refuse a key, but not to suggest another."""
    return bool(difflib.get_close_matches(key.lower(), map(str.lower, names), 1, cutoff))
