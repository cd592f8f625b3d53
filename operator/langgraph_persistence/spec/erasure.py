"""What `lgpersist erase` is asked to find, and the receipt that it gives."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import AwareDatetime

from langgraph_persistence.spec.reports import Problem, Report


class Selectors(NamedTuple):
    """All that any of them finds is erased."""

    metadata: Sequence[tuple[str, str]] = ()
    id_prefixes: Sequence[str] = ()
    ids: Sequence[str] = ()
    """Lines of a file, which may have spaces around them."""
    store_namespaces: Sequence[str] = ()
    """Each with a dot between its labels."""

    @property
    def select_threads(self) -> bool:
        return bool(self.metadata or self.id_prefixes or self.ids)


class Receipt(Report):
    """What was erased or, until then, what was found."""

    erased: bool = False
    erased_at: AwareDatetime | None = None
    schema_name: str
    thread_ids: list[str] = []
    not_found: list[str] = []
    """Ids from `--ids` that have no thread."""
    items: int = 0
    store_namespaces: list[str] = []
    """As they were given, so that the receipt says how to erase the same after a restore."""
    also_delete: list[str] = []
    """The application's tables in which the rows of those ids go too."""
    warnings: list[Problem] = []
