"""Values as people read them, and untrusted text made safe to show."""

import os
import re
import sys
from pathlib import PurePath

from langgraph_persistence.spec.validation_messages import may_hold_password


def printable(text: str) -> str:
    """Escape control characters, so that a thread's name can't control the terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def without_passwords(message: str) -> str:
    """Hide a connection string that was typed in the wrong place and is being quoted back."""
    given = [re.sub(r"^--[\w-]+=", "", argument) for argument in sys.argv[1:]]
    given.append(os.environ.get("POSTGRES_URI", "").strip())
    for secret in sorted(filter(may_hold_password, given), key=len, reverse=True):
        for spelling in (secret, str(PurePath(secret))):
            message = message.replace(spelling, "(hidden)").replace(repr(spelling), "(hidden)")
    return message


def count_with_noun(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_duration(minutes: float) -> str:
    """In the largest unit that is exact, so that a wrong TTL stands out."""
    for unit, length in (("day", 1440), ("hour", 60), ("minute", 1)):
        if minutes >= length and minutes % length == 0:
            return count_with_noun(int(minutes // length), unit)
    return f"{minutes:.10g} minutes"


def camel_case_to_words(name: str) -> str:
    """`BeforePolicy` as `before policy`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("ttl", "TTL")
