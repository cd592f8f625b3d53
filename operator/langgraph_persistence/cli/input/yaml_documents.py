"""YAML as kubectl reads it, less the forms in which a TTL would silently be another number."""

import re
from typing import Any

import yaml

from langgraph_persistence.cli.input import documents
from langgraph_persistence.cli.input.documents import Block, UnreadableError

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.CSafeLoader):
    def block(self, node: yaml.MappingNode) -> Block:
        # Counted before merging: a key may override one that `<<` brings in.
        own = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        block = Block(self.construct_mapping(node, deep=True).items())
        block.repeated = documents.repeated(own)
        return block

    def number(self, node: yaml.ScalarNode) -> Any:
        """Only decimals: YAML 1.1 reads 043200 as 18048 and 1:30 as 90. They stay text."""
        if re.fullmatch(r"[-+]?\.(inf|nan)", node.value, re.IGNORECASE):
            return self.construct_yaml_float(node)
        if re.match(r"[-+]?0[\d_]", node.value):
            return node.value
        try:
            return documents.number(node.value)
        except ValueError:
            return node.value

    def anything(self, node: yaml.Node) -> Any:
        """Dates stay text, and another tool's tags in a neighbouring document are no error."""
        if isinstance(node, yaml.MappingNode):
            return self.block(node)
        if isinstance(node, yaml.SequenceNode):
            return self.construct_sequence(node, deep=True)
        return node.value


_Loader.yaml_constructors = {
    **{_TAG + name: yaml.CSafeLoader.yaml_constructors[_TAG + name] for name in ("null", "bool")},
    _TAG + "int": _Loader.number,
    _TAG + "float": _Loader.number,
    None: _Loader.anything,
}
_Loader.add_implicit_resolver(
    _TAG + "float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


def parse(text: str) -> list[Any]:
    # YAML forbids indenting with tabs, but where no line uses spaces the meaning is plain.
    if not re.search(r"^ +[^\s#]", text, re.MULTILINE):
        text = re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), text, flags=re.MULTILINE)
    try:
        _check_limits(text)
        return [each for each in yaml.load_all(text, _Loader) if each is not None]
    except yaml.MarkedYAMLError as error:
        raise UnreadableError(f"is not valid YAML at {_describe(error, text)}") from None
    except yaml.reader.ReaderError:
        raise UnreadableError("holds a control character, which YAML does not allow") from None
    except (KeyError, TypeError):
        raise UnreadableError("holds a value that does not fit its !! tag") from None


def _check_limits(text: str) -> None:
    """On the stream of events, before anything is built: libyaml's builder recurses in C."""
    sizes: dict[str | None, int] = {}
    open_blocks: list[tuple[str | None, int]] = []
    values = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_blocks.append((event.anchor, values))
            if len(open_blocks) > documents.MAX_DEPTH:
                raise UnreadableError(documents.TOO_DEEP)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_blocks.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.AliasEvent):
            values += sizes.get(event.anchor, 0)
        values += isinstance(event, yaml.NodeEvent)
        if values > documents.MAX_YAML_VALUES:
            limit = f"{documents.MAX_YAML_VALUES:,} keys and values"
            raise UnreadableError(f"is past the limit of {limit}, with its aliases expanded")


def _describe(error: yaml.MarkedYAMLError, text: str) -> str:
    """Without the parser's quotation of the line, which may be part of a Secret."""
    mark = error.problem_mark
    assert mark is not None
    near = text.splitlines()[max(mark.line - 1, 0) : mark.line + 1]
    cause = error.problem
    if any("\N{NO-BREAK SPACE}" in line for line in near):
        cause = "this line or the one above holds a no-break space; type a plain one"
    elif near and re.match(r" *\t", near[-1]):
        cause = "tabs and spaces are mixed; indent with spaces"
    return f"line {mark.line + 1}, column {mark.column + 1}: {cause}"
