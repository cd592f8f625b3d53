"""The selectors of `lgpersist erase`. An empty one is refused: it may be an unset variable."""

import re
from collections.abc import Iterator, Sequence

from langgraph_persistence.cli.input import arguments, files
from langgraph_persistence.cli.input.documents import UnreadableFileError
from langgraph_persistence.cli.output.result import bad_input
from langgraph_persistence.spec.erasure import Selectors
from langgraph_persistence.spec.thread_rules import LANGGRAPH_KEYS
from langgraph_persistence.spec.validation_messages import format_value

MAX_SELECTORS = 10_000
MAX_METADATA_KEYS = 100
MAX_ID_BYTES = 2000
"""PostgreSQL can't index much more."""


def read(
    metadata: Sequence[str], prefixes: Sequence[str], id_files: Sequence[str], spaces: Sequence[str]
) -> Selectors:
    count = len(metadata) + len(prefixes) + len(id_files) + len(spaces)
    if not count:
        raise bad_input(
            "nothing to erase; give --metadata, --id-prefix, --ids or --store-namespace"
        )
    if count > MAX_SELECTORS:
        raise bad_input(f"{count:,} selectors are over the limit of {MAX_SELECTORS:,}")
    for option, values in {
        "--metadata": metadata,
        "--id-prefix": prefixes,
        "--ids": id_files,
        "--store-namespace": spaces,
    }.items():
        if not all(map(str.strip, values)):
            raise bad_input(f"{option} is empty; give it a value")
    arguments.check_utf8("--id-prefix", *prefixes)
    arguments.check_utf8("--store-namespace", *spaces)
    for namespace in spaces:
        if not all(namespace.split(".")):
            raise bad_input(
                f"--store-namespace {format_value(namespace)} has an empty label; "
                "write it as users.ada"
            )
    pairs = [_parse_pair(each) for each in metadata]
    if len(dict(pairs)) > MAX_METADATA_KEYS:
        raise bad_input(f"--metadata names more keys than the limit of {MAX_METADATA_KEYS}")
    ids = [line for file in dict.fromkeys(id_files) for line in _read_ids(file)]
    return Selectors(pairs, prefixes, ids, spaces)


def _parse_pair(given: str) -> tuple[str, str]:
    """No message quotes a value, since metadata can hold secrets."""
    key, equals, value = given.partition("=")
    if not (key and equals):
        raise bad_input("--metadata needs a key and a value; write it as user_id=ada")
    if not value.strip():
        raise bad_input(f"--metadata {format_value(key)} has an empty value; give it one")
    if key in LANGGRAPH_KEYS:
        raise bad_input(
            f'--metadata "{key}" is a key that LangGraph sets in every thread; give one of your own'
        )
    if re.search("[\ud800-\udfff]", given):
        raise bad_input(f"--metadata {format_value(key)} is not UTF-8 text")
    return key, value


def _read_ids(file: str) -> Iterator[str]:
    source = f"--ids: {files.source_name(file)}"
    try:
        text = files.read_text(file)
    except UnreadableFileError as error:
        raise bad_input(f"{source} {error}") from None
    # Not splitlines(), which also splits at characters that an id may hold.
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if "\0" in line:
            raise bad_input(f"{source} has a NUL byte in line {number}; give one id a line")
        if len(line.encode()) > MAX_ID_BYTES:
            raise bad_input(
                f"{source} has more than the limit of {MAX_ID_BYTES:,} bytes in line {number}; "
                "give one id a line"
            )
        # Files that were joined have a byte-order mark in the middle.
        if (line := line.removeprefix("\ufeff")).strip():
            yield line
