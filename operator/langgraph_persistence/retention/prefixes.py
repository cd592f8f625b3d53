"""Finds the values of a key column that start with some text, through its index where that is safe.

Only in the order of code points do such values stand together. English and the root order of
Unicode keep them between two bounds that are a little wider. Other languages don't: in Czech, "ch"
comes after "h". There we read the whole column, since an erasure must miss nothing.
"""

import re
import sys
from collections.abc import Sequence

from langgraph_persistence.retention.connection.session import Session

_CODE_POINT_ORDER = re.compile(r"(C|POSIX|PG_UNICODE_FAST)(\.utf-?8)?", re.IGNORECASE)
_ROOT_ORDER = re.compile(r"(en([-_][A-Z]{2})?|und)(\.(?i:utf-?8))?")
_UP_TO_LAST_LETTER_OR_DIGIT = re.compile(r".*[0-9A-Za-z]", re.DOTALL)
_GREEK = "\N{GREEK SMALL LETTER ALPHA}"
_NEXT_AFTER_GAP = {"9": "a", "z": _GREEK, "Z": _GREEK, "\ud7ff": "\ue000"}


async def starting_with(
    session: Session, table: str, column: str, prefixes: Sequence[str]
) -> set[str]:
    """`column` is the first of the primary key of `table`, which is one of LangGraph's."""

    async def search() -> set[str]:
        locale = await session.value("erase.collation", table, column) or ""
        ranges = [found for prefix in prefixes if (found := _range(prefix, locale))]
        names = {"table": table, "column": column}
        if len(ranges) == len(prefixes):
            lows, highs = zip(*ranges, strict=True)
            values = await session.value("erase.prefixes_in_ranges", prefixes, lows, highs, **names)
        else:
            await session.run("erase.one_pass")
            values = await session.value("erase.prefixes_anywhere", prefixes, **names)
        return set(values or ())

    return await session.transact(search, "erase.search") if prefixes else set()


def _range(prefix: str, locale: str) -> tuple[str, str] | None:
    """From where, and up to where, all text with this prefix sorts."""
    if _CODE_POINT_ORDER.fullmatch(locale):
        low = prefix.rstrip(chr(sys.maxunicode))
    elif _ROOT_ORDER.fullmatch(locale) and (stem := _UP_TO_LAST_LETTER_OR_DIGIT.match(prefix)):
        # Punctuation may be ignored there, and only letters and digits have a known successor.
        low = stem[0]
    else:
        return None
    if not low:
        return None
    return low, low[:-1] + _NEXT_AFTER_GAP.get(low[-1], chr(ord(low[-1]) + 1))
