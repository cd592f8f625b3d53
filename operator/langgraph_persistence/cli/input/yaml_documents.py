"""YAML as kubectl reads it, except the forms in which a TTL would be misread."""

import re
from typing import Any

import yaml

from langgraph_persistence.cli.input import documents
from langgraph_persistence.cli.input.documents import ParsedMapping, UnreadableFileError

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.CSafeLoader):
    def construct_parsed_mapping(self, node: yaml.MappingNode) -> ParsedMapping:
        # Counted before merging: a key may override one that `<<` brings in.
        written_keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        block = ParsedMapping(self.construct_mapping(node, deep=True).items())
        block.repeated = documents.duplicates(written_keys)
        return block

    def construct_decimal(self, node: yaml.ScalarNode) -> Any:
        """Only decimals: YAML 1.1 reads 043200 as 18048 and 1:30 as 90. They stay text."""
        if re.fullmatch(r"[-+]?\.(inf|nan)", node.value, re.IGNORECASE):
            return self.construct_yaml_float(node)
        if re.match(r"[-+]?0[\d_]", node.value):
            return node.value
        try:
            return documents.parse_number(node.value)
        except ValueError:
            return node.value

    def construct_any_tag(self, node: yaml.Node) -> Any:
        """Dates stay text, and another tool's tags in a neighbouring document are no error."""
        if isinstance(node, yaml.MappingNode):
            return self.construct_parsed_mapping(node)
        if isinstance(node, yaml.SequenceNode):
            return self.construct_sequence(node, deep=True)
        return node.value


_Loader.yaml_constructors = {
    **{_TAG + name: yaml.CSafeLoader.yaml_constructors[_TAG + name] for name in ("null", "bool")},
    _TAG + "int": _Loader.construct_decimal,
    _TAG + "float": _Loader.construct_decimal,
    None: _Loader.construct_any_tag,
}
_Loader.add_implicit_resolver(
    _TAG + "float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


def parse(text: str) -> list[Any]:
    # YAML forbids indenting with tabs, but where no line uses spaces the meaning is clear.
    if not re.search(r"^ +[^\s#]", text, re.MULTILINE):
        text = re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), text, flags=re.MULTILINE)
    try:
        _check_limits(text)
        return [each for each in yaml.load_all(text, _Loader) if each is not None]
    except yaml.MarkedYAMLError as error:
        raise UnreadableFileError(
            f"is not valid YAML at {_describe_syntax_error(error, text)}"
        ) from None
    except yaml.reader.ReaderError:
        raise UnreadableFileError("holds a control character, which YAML does not allow") from None
    except KeyError, TypeError:
        raise UnreadableFileError("holds a value that does not fit its !! tag") from None


def _check_limits(text: str) -> None:
    """On the stream of events, before anything is built: libyaml's builder recurses in C."""
    sizes: dict[str | None, int] = {}
    open_blocks: list[tuple[str | None, int]] = []
    values = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_blocks.append((event.anchor, values))
            if len(open_blocks) > documents.MAX_DEPTH:
                raise UnreadableFileError(documents.TOO_DEEP)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_blocks.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.AliasEvent):
            values += sizes.get(event.anchor, 0)
        values += isinstance(event, yaml.NodeEvent)
        if values > documents.MAX_YAML_VALUES:
            limit = f"{documents.MAX_YAML_VALUES:,} keys and values"
            raise UnreadableFileError(f"is past the limit of {limit}, with its aliases expanded")


def _describe_syntax_error(error: yaml.MarkedYAMLError, text: str) -> str:
    """Without the parser's quotation of the line, which may be part of a Secret."""
    mark = error.problem_mark
    assert mark is not None
    nearby_lines = text.splitlines()[max(mark.line - 1, 0) : mark.line + 1]
    cause = error.problem
    if any("\N{NO-BREAK SPACE}" in line for line in nearby_lines):
        cause = "this line or the one above holds a no-break space; type a plain one"
    elif nearby_lines and re.match(r" *\t", nearby_lines[-1]):
        cause = "tabs and spaces are mixed; indent with spaces"
    return f"line {mark.line + 1}, column {mark.column + 1}: {cause}"
