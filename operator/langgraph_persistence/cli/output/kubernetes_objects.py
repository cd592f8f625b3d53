"""Kubernetes objects on standard output, in the forms that kubectl reads."""

import json
import re
from typing import Any

import typer
import yaml


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_string(dumper: _Dumper, value: str) -> yaml.ScalarNode:
    # kubectl reads y, n, 1e3 and 0o7 as booleans and numbers, where PyYAML sees no need to quote.
    ambiguous = re.fullmatch(r"[yYnN]|[-+.\d][-+.\w]*", value)
    style = "|" if "\n" in value else '"' if ambiguous else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", value, style)


_Dumper.add_representer(str, _represent_string)


def print_object(document: dict[str, Any], as_json: bool) -> None:
    typer.echo(json.dumps(document) if as_json else _to_yaml([document]))


def print_objects(documents: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_object({"apiVersion": "v1", "kind": "List", "items": documents}, as_json)
    else:
        typer.echo(_to_yaml(documents))


def _to_yaml(documents: list[dict[str, Any]]) -> str:
    return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, width=100).removesuffix("\n")
