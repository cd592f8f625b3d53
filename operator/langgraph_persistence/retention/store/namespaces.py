"""Counts and erases the store's items in some namespaces, and in all below them."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from langgraph_persistence.retention import prefixes
from langgraph_persistence.retention.connection.session import Session
from langgraph_persistence.retention.install.layout import Layout
from langgraph_persistence.retention.pace import Progress
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

_COLUMN_AND_SEPARATOR = {"python": ("prefix", "."), "js": ("namespace_path", ":")}
_BATCH = 500


class Namespaces:
    def __init__(self, session: Session, layout: Layout, dotted: Sequence[str]) -> None:
        store = layout.store
        # A store that is too old for expiry can be erased all the same.
        if not (store.problem and store.problem.reason == Reason.STORE_TOO_OLD):
            store.require("SELECT", "DELETE")
            if not store.tables:
                raise ProblemError(
                    Reason.UNKNOWN_LAYOUT,
                    f"schema {session.schema!r} has no store table; check the schema, "
                    "or leave out --store-namespace",
                )
        self._session = session
        self._column, self._separator = _COLUMN_AND_SEPARATOR[layout.store_client]
        self._wanted = {each.replace(".", self._separator) for each in dotted}

    async def count(self) -> int:
        names = await self._find()
        count = partial(self._session.value, "erase.count_items", names, column=self._column)
        return int(await self._session.transact(count, "erase.search"))

    async def erase(self, expected: int, progress: Progress) -> int:
        """It looks again, since a run may have written more while its thread was being erased."""
        names, erased = await self._find(), 0
        for start in range(0, len(names), _BATCH):
            some = names[start : start + _BATCH]
            delete = partial(
                self._session.row, "erase.delete_items", some, _BATCH, column=self._column
            )
            fruitless = 0
            while True:
                picked, deleted = await self._session.transact(
                    delete, "erase.durable", "session.application_path"
                )
                erased += deleted
                progress("Erasing store items", erased, erased / max(expected, 1))
                if picked == deleted < _BATCH:
                    break
                # Now and then a sweep gets to all of them first, but not time after time.
                if (fruitless := 0 if deleted else fruitless + 1) == 5:
                    raise ProblemError(
                        Reason.ITEMS_KEPT,
                        "a trigger or rule on the table store keeps items from being deleted",
                    )
        return erased

    async def _find(self) -> list[str]:
        def is_within(name: str) -> bool:
            parents = accumulate(name.split(separator), lambda a, b: a + separator + b)
            return not self._wanted.isdisjoint(parents)

        separator = self._separator
        alike = await prefixes.starting_with(self._session, "store", self._column, [*self._wanted])
        return sorted(filter(is_within, alike))
