"""FILE: which of the two kinds it is, and the checked settings that it holds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from langgraph_persistence.cli.input import documents, files, langgraph_json
from langgraph_persistence.cli.input.documents import KeyPath
from langgraph_persistence.cli.output.result import bad_input, warn
from langgraph_persistence.spec import validation_messages
from langgraph_persistence.spec.policy import Rules
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence


class Settings(NamedTuple):
    source: str
    rules: Rules
    resource: Persistence | None = None
    """Absent for a langgraph.json."""

    @property
    def schema(self) -> str | None:
        external = self.resource and self.resource.spec.database.external
        return external.schema_name if external else None


def read(file: str) -> list[Settings]:
    source = files.source_name(file)
    found = [each for document in files.read_documents(file) for each in _list_items(document)]
    if resources := [each for each in found if _is_resource(each)]:
        return [_from_resource(source, each) for each in resources]
    if len(found) == 1 and langgraph_json.is_langgraph_json(found[0]):
        return [_from_langgraph_json(source, found[0])]
    raise bad_input(f"{source} is not a langgraph.json, and holds no resource of kind {KIND}")


def read_one(file: str) -> Settings:
    first, *others = found = read(file)
    if others:
        names = ", ".join(each.resource.metadata.name for each in found[:5] if each.resource)
        raise bad_input(f"{first.source} holds {len(found)} resources ({names}); give only one")
    return first


def build_resource(
    rules: Rules, name: str, namespace: str | None = None, external: dict[str, Any] | None = None
) -> tuple[dict[str, Any], Persistence]:
    """The resource that has these rules: as a document to print, and as a validated model."""
    spec = rules.model_dump(exclude_unset=True)
    for section in ("checkpointer", "store"):
        ttl = spec.get(section, {}).get("ttl", {})
        if "default_ttl" in ttl:
            ttl["default_ttl"] = documents.parse_number(str(ttl["default_ttl"]))
    if external:
        spec["database"] = {"external": external}
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    document = {"apiVersion": API_VERSION, "kind": KIND, "metadata": metadata, "spec": spec}
    return document, _validate("the resource", Persistence, document)


def _list_items(document: Any) -> list[Any]:
    """`kubectl get -o yaml` prints a List."""
    is_list = isinstance(document, dict) and str(document.get("kind")).endswith("List")
    return document["items"] if is_list and isinstance(document.get("items"), list) else [document]


def _is_resource(document: Any) -> bool:
    """Either field is enough, so that a typo in the other is reported, not ignored."""
    return isinstance(document, dict) and (
        document.get("kind") == KIND or document.get("apiVersion") == API_VERSION
    )


def _from_resource(source: str, document: documents.ParsedMapping) -> Settings:
    _refuse_repeated_keys(source, documents.repeated_keys(document))
    resource = _validate(source, Persistence, document)
    return Settings(source, resource.spec, resource)


def _from_langgraph_json(source: str, document: documents.ParsedMapping) -> Settings:
    _refuse_repeated_keys(source, langgraph_json.repeated_keys(document))
    if message := next(langgraph_json.misplaced_keys(document), None):
        raise bad_input(f"{source}: {message}")
    rules = _validate(source, Rules, langgraph_json.ttl_blocks(document))
    if not (rules.checkpointer.ttl or rules.store.ttl):
        warn(f"{source} has neither checkpointer.ttl nor store.ttl, so nothing expires under it")
    return Settings(source, rules)


def _refuse_repeated_keys(source: str, paths: Iterator[KeyPath]) -> None:
    if path := next(paths, None):
        raise bad_input(
            f"{source}: {validation_messages.format_path(path)} is given twice; keep one"
        )


def _validate[M: BaseModel](source: str, model: type[M], data: Any) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise bad_input(f"{source}: {validation_messages.describe_errors(error, model)}") from None
