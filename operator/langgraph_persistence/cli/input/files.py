"""A file's bytes, parsed as JSON or YAML documents."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from langgraph_persistence.cli.input.documents import (
    MAX_BYTES,
    TOO_DEEP,
    ParsedMapping,
    UnreadableFileError,
    check_depth,
    parse_number,
)
from langgraph_persistence.cli.output.result import bad_input
lazy from langgraph_persistence.cli.input import yaml_documents


def source_name(file: str) -> str:
    return "standard input" if file == "-" else file


def read_documents(file: str) -> list[Any]:
    try:
        text = read_text(file)
        suffix = Path(file).suffix.lower()
        if suffix == ".json" or (suffix not in (".yaml", ".yml") and text.lstrip()[:1] == "{"):
            documents = [_parse_json(text)]
        else:
            documents = yaml_documents.parse(text)
        for document in documents:
            check_depth(document)
    except RecursionError:
        raise bad_input(f"{source_name(file)} {TOO_DEEP}") from None
    except UnreadableFileError as error:
        raise bad_input(f"{source_name(file)} {error}") from None
    return documents


def read_text(file: str) -> str:
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UnreadableFileError(f"can't be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise UnreadableFileError(f"is larger than the limit of {MAX_BYTES // 2**20} MiB")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise UnreadableFileError("is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    if not text.strip():
        raise UnreadableFileError("is empty")
    return text


def _parse_json(text: str) -> Any:
    try:
        return json.loads(
            text, object_pairs_hook=ParsedMapping, parse_float=parse_number, parse_int=parse_number
        )
    except json.JSONDecodeError as error:
        character = text[error.pos : error.pos + 1]
        if character == "/":
            cause = "JSON has no comments"
        elif error.msg.startswith("Illegal trailing comma"):
            cause = "remove the comma"
        else:
            cause = error.msg.removesuffix(" at") + (f", found {character!a}" if character else "")
        place = f"line {error.lineno}, column {error.colno}"
        raise UnreadableFileError(f"is not valid JSON at {place}: {cause}") from None
