"""`alsoDelete`: the application's own tables whose rows go with a thread."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from langgraph_persistence.spec.base import CamelBlock
from langgraph_persistence.spec.fields import Identifier

MAX_TABLES = 20

_LANGGRAPH_TABLES = [
    *("checkpoints", "checkpoint_blobs", "checkpoint_writes", "checkpoint_migrations"),
    *("store", "store_vectors", "store_migrations", "vector_migrations"),
]
_NOT_A_TARGET = "LangGraph's tables and the schema langgraph_ttl can't be listed"


class ApplicationTable(CamelBlock):
    """A table of the application, and its column that holds thread ids."""

    model_config = ConfigDict(
        json_schema_extra={
            "x-kubernetes-validations": [
                {
                    "rule": f"!(self.table in {_LANGGRAPH_TABLES})"
                    " && !(has(self.schema) && self.schema == 'langgraph_ttl')",
                    "message": _NOT_A_TARGET,
                }
            ]
        }
    )

    table: Identifier
    """The table's exact name, with no quotes and no schema."""
    column: Identifier
    """The column that holds the thread's id, as text or uuid. It should have an index."""
    schema_name: Identifier | None = Field(default=None, alias="schema")
    """The table's schema. If omitted, that of LangGraph's tables."""

    @model_validator(mode="after")
    def _belongs_to_the_application(self) -> Self:
        if self.table in _LANGGRAPH_TABLES or self.schema_name == "langgraph_ttl":
            raise ValueError(f"{_NOT_A_TARGET}, and {self} is one of those")
        return self

    def __str__(self) -> str:
        return ".".join(filter(None, (self.schema_name, self.table)))


AlsoDelete = Annotated[list[ApplicationTable], Field(max_length=MAX_TABLES)]
