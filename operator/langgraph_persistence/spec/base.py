"""The rules that all user input follows, whichever file or resource it comes from."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.alias_generators import to_camel


class Block(BaseModel):
    """Settings that a user writes. An unknown key is an error, so a typo is never a default."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _null_means_omitted(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = {field.alias or name for name, field in cls.model_fields.items()}
        return {key: value for key, value in data.items() if value is not None or key not in known}


class CamelBlock(Block):
    """Settings of our own, spelt as Kubernetes spells them."""

    model_config = ConfigDict(alias_generator=to_camel)
