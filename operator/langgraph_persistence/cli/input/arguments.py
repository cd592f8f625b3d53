"""Arguments and variables, turned into the checked values that commands act on."""

import os
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from langgraph_persistence.cli.output.result import bad_input
from langgraph_persistence.spec import validation_messages
from langgraph_persistence.spec.policy import Clock, Policy, Rules
from langgraph_persistence.spec.ttl import Age, Count, Lifetime
lazy from langgraph_persistence.cli.input import settings


class RetentionOptions(NamedTuple):
    """The `retention` settings given as options. They add to what the file says."""

    clock: Clock | None = None
    existing_threads: bool = False
    keep_last: str | None = None
    keep_minutes: str | None = None
    existing_items: bool = False
    enforce_default: bool = False
    dry_run: bool = False
    also_delete: list[str] | None = None

    def added_to(self, rules: Rules) -> Rules:
        values = rules.model_dump(include=set(Rules.model_fields), exclude_unset=True)
        tables = [_parse_table(each) for each in self.also_delete or ()]
        listed = [each.model_dump() for each in rules.retention.threads.also_delete or ()]
        for value, (*parents, key) in (
            (listed + tables or None, ("threads", "alsoDelete")),
            (self.clock, ("threads", "clock")),
            (self.existing_threads, ("threads", "includeExisting")),
            (_parse_keep_last(self.keep_last), ("threads", "history", "keepLast")),
            (_parse_keep_minutes(self.keep_minutes), ("threads", "history", "keepMinutes")),
            (self.existing_items, ("store", "includeExisting")),
            (self.enforce_default, ("store", "enforceDefault")),
            (self.dry_run, ("dryRun",)),
        ):
            if value is not None and value is not False:
                block: dict[str, Any] = values
                for parent in ("retention", *parents):
                    block = block.setdefault(parent, {})
                block[key] = value
        if self.keep_minutes and not (self.keep_last or rules.retention.threads.history):
            raise bad_input("--keep-minutes needs a number of checkpoints; give --keep-last too")
        try:
            return Rules.model_validate(values)
        except ValidationError as error:
            raise bad_input(validation_messages.describe_errors(error, Rules)) from None


def _parse_table(given: str) -> dict[str, str]:
    names = given.split(".")
    if len(names) not in (2, 3) or not all(names):
        raise bad_input(
            f"--also-delete is {validation_messages.format_value(given)}; give TABLE.COLUMN or "
            "SCHEMA.TABLE.COLUMN, or use a manifest for a name that has a dot"
        )
    return dict(zip(("schema", "table", "column")[-len(names) :], names, strict=True))


def _parse_keep_last(given: str | None) -> int | None:
    try:
        return None if given is None else TypeAdapter[int](Count).validate_python(int(given))
    except ValueError:
        value = validation_messages.format_value(given)
        raise bad_input(f"--keep-last is {value}; {validation_messages.GIVE_KEEP_LAST}") from None


def _parse_keep_minutes(given: str | None) -> float | None:
    return None if given is None else parse_minutes("--keep-minutes", given, Age)


def read_policy(
    file: str | None, retention_options: RetentionOptions, schema: str | None
) -> tuple[Policy | None, str | None]:
    """The policy of FILE, if there is one, and the schema that it is for."""
    if file is None:
        if any(retention_options):
            raise bad_input("the retention options change the policy of a FILE; give one")
        return None, schema

    loaded = settings.read_one(file)
    if schema and loaded.schema and schema != loaded.schema:
        raise bad_input(
            f'{loaded.source} is for the schema "{loaded.schema}", but --schema or LGPERSIST_SCHEMA'
            f' says "{schema}"; drop one of them'
        )
    return Policy(rules=retention_options.added_to(loaded.rules)), schema or loaded.schema


def policy_from_environment() -> Policy | None:
    """The policy that the controller gave this pod."""
    if (given := os.environ.get("LGPERSIST_POLICY")) is None:
        return None
    try:
        return Policy.model_validate_json(given)
    except ValidationError as error:
        raise bad_input(
            f"LGPERSIST_POLICY: {validation_messages.describe_errors(error, Policy)}"
        ) from None


def parse_minutes(name: str, given: str, kind: Any = Lifetime) -> float:
    try:
        return TypeAdapter[float](kind).validate_python(float(given))
    except ValidationError as error:
        advice = validation_messages.advice_on_minutes(error.errors()[0])
    except ValueError:
        advice = validation_messages.GIVE_MINUTES
    raise bad_input(f"{name} is {validation_messages.format_value(given)}; {advice}")


def check_utf8(what: str, *values: str) -> None:
    for value in values:
        try:
            value.encode()
        except UnicodeEncodeError:
            raise bad_input(f'{what} "{value}" is not UTF-8 text') from None
