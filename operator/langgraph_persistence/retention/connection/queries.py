"""Loads the SQL files, and fills in the names and constants that can't be parameters.

`{{name}}` is one of the constants below, or else that object of ours in the schema `langgraph_ttl`.
`threads.backlog` is the query under `-- name: backlog` in `sql/queries/threads.sql`.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason
from langgraph_persistence.spec.thread_rules import LANGGRAPH_KEYS
from langgraph_persistence.spec.ttl import MAX_MINUTES

FOLDER = Path(__file__).parents[1] / "sql"

ROWS_PER_NOTICE = 4096

CONSTANTS = {
    # How long late writes are refused after a removal. In hours, which no time zone stretches.
    "guard_period": "interval '168 hours'",
    # How long replaced settings go on protecting earlier threads under includeExisting.
    "grace_period": "interval '24 hours'",
    # How long a due thread must have gone without a write, unless its TTL is shorter.
    "quiet_period": "interval '5 minutes'",
    # Far below deadlock_timeout: in any conflict we give way, and the application never has to.
    "lock_timeout": "'50ms'",
    # Version 6 UUIDs from the year 1582, at step -2.
    "placeholder_ids": "'00000000-0000-6000-bffe-%'",
    # Where LangGraph files the write of an interrupt().
    "interrupt_idx": "-3",
    "langgraph_keys": "'{" + ", ".join(LANGGRAPH_KEYS) + "}'::text[]",
    # The metadata keys that show a DeltaChannel, in Python and in LangGraph.js.
    "delta_keys": "'{counters_since_delta_snapshot, delta_writes_versioned}'",
    # How many of the newest threads are searched for a rule's metadata key.
    "new_threads": "10000",
    "max_minutes": str(MAX_MINUTES),
    # True for every row. PostgreSQL tells no progress of a query, but an empty tsquery sends a
    # notice, also from a parallel worker and with no function of ours. See `pace.counting_rows`.
    "tell_progress": f"(hashtid(ctid) % {ROWS_PER_NOTICE} <> 0"
    " OR numnode(left(ctid::text, 0)::tsquery) = 0) IS NOT FALSE",
    # See find_checkpoint.sql. A step that is switched off would otherwise set off the JIT compiler.
    "by_primary_key": "SET enable_sort = off SET enable_incremental_sort = off SET jit = off",
}


@cache
def _read(path: str) -> str:
    return (FOLDER / f"{path}.sql").read_text(encoding="utf-8")


@cache
def _named_queries(file: str) -> dict[str, str]:
    _, *parts = re.split(r"^-- name: (\w+)\n", _read(f"queries/{file}"), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _template(name: str) -> str:
    file, dot, query = name.partition(".")
    return (_named_queries(file)[query] if dot else _read(file)).strip()


def _inline_calls(text: str) -> str:
    """Replaces each call of a SQL table function by its body, as the planner would."""

    def body(call: re.Match[str]) -> str:
        head, query, _ = _read(f"functions/{call[1]}").split("$$")
        declared = head.partition("(")[2].partition(")")[0].split(",")
        parameters = [each.split()[0] for each in declared]
        arguments = dict(zip(parameters, call[2].split(", "), strict=True))
        word = rf"(?<![\w.{{'])({'|'.join(parameters)})\b"
        return f"({_inline_calls(re.sub(word, lambda name: arguments[name[0]], query))})"

    return re.sub(r"\{\{(\w+)\}\}\(([^()]*)\)", body, text)


def _quoted(text: str, plain: str, escaped: str, escape: str) -> str:
    # Only letters and digits pass, so a name cannot end a quote, a function body or a comment.
    safe = re.sub(r"[^A-Za-z0-9_]", lambda other: escape.format(ord(other[0])), text)
    return (plain if safe == text else escaped).format(safe)


class Queries:
    """Our SQL for one LangGraph schema."""

    def __init__(self, schema: str) -> None:
        if not 0 < len(schema.encode()) <= 63 or "\0" in schema:
            raise ProblemError(
                Reason.INVALID_INPUT, f"{schema!r} is not a schema name: give at most 63 bytes"
            )
        # langgraph_ttl.schema_function works out the same suffix.
        self._suffix = hashlib.sha256(schema.encode()).hexdigest()[:16]
        self._constants = CONSTANTS | {
            "schema": _quoted(schema, '"{}"', 'U&"{}"', r"\+{:06X}"),
            "schema_name": _quoted(schema, "'{}'", "E'{}'", r"\U{:08X}"),
            "suffix": f"'{self._suffix}'",
        }

    def name(self, name: str) -> str:
        return self._constants.get(name) or f"langgraph_ttl.{name}_{self._suffix}"

    def __call__(self, name: str, /, **names: str) -> str:
        """A named query or a file. Further `names` are SQL of our own, never a user's text."""
        return self._fill(_template(name), names)

    def standalone(self, name: str, /, **names: str) -> str:
        """The same, for a database that may not have our functions."""
        return self._fill(_inline_calls(_template(name)), names)

    def _fill(self, text: str, names: dict[str, str]) -> str:
        return re.sub(r"\{\{(\w+)\}\}", lambda slot: names.get(slot[1], self.name(slot[1])), text)
