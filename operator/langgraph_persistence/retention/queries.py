"""Loads the SQL files, and fills in the names that PostgreSQL does not take as parameters.

`{{a/b}}` includes the file `sql/a/b.sql`, and `{{name}}` is one of the names below.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

from langgraph_persistence.spec.ttl import MAX_MINUTES

_FOLDER = Path(__file__).parent / "sql"
_LEASES_A_SECOND = 50
_OUR_OBJECTS = (
    "policy history ledger ledger_view "
    "enter record guard touch admit override on_part on_checkpoint on_item claim delete prune tidy"
)


@cache
def _template(name: str) -> str:
    text = (_FOLDER / f"{name}.sql").read_text(encoding="utf-8")
    text = re.sub(r"^\s*--.*\n", "", text, flags=re.MULTILINE).strip()
    return re.sub(r"\{\{(\w+/\w+)\}\}", lambda include: _template(include[1]), text)


def _escaped(text: str, escape: str) -> str:
    # Only letters and digits pass, so a name cannot end a quote, a function body or a comment.
    return re.sub(r"[^A-Za-z0-9_]", lambda other: escape.format(ord(other[0])), text)


class Queries:
    """Our SQL for one LangGraph schema."""

    def __init__(self, schema: str) -> None:
        # langgraph_ttl.set_thread_ttl works out the same suffix.
        suffix = hashlib.sha256(schema.encode()).hexdigest()[:16]
        self.names = {name: f"langgraph_ttl.{name}_{suffix}" for name in _OUR_OBJECTS.split()} | {
            "schema": 'U&"{}"'.format(_escaped(schema, r"\+{:06X}")),
            "schema_name": "E'{}'".format(_escaped(schema, r"\U{:08X}")),
            "suffix": f"'{suffix}'",
            "key": str(int(suffix[:7], 16)),
            "leases_a_second": str(_LEASES_A_SECOND),
            "max_minutes": str(MAX_MINUTES),
        }

    def __call__(self, name: str, /, **names: str) -> str:
        """The file `name`. Further `names` are SQL of our own, never a user's text."""
        known = self.names | names
        return re.sub(r"\{\{(\w+)\}\}", lambda slot: known[slot[1]], _template(name))
