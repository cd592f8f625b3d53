"""The verdict of `report --older-than`, which scripts read from the exit status."""

from langgraph_persistence.cli.output.result import warn
from langgraph_persistence.spec.inventory import Inventory


def passes(found: Inventory) -> bool:
    seen = [held for held in (found.threads, found.store) if held]
    # A wrong schema, or a store that could not be read, must not pass for an empty one.
    if not seen or (found.store is None and found.warnings):
        warn(f'the audit fails: LangGraph tables in "{found.schema_name}" are missing or unusable')
        return False
    return not any(count for held in seen for count in (held.older or {}).values())
