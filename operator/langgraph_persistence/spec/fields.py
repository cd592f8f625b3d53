"""Field types for Kubernetes values, each checked alike by pydantic and by the API server."""

from typing import Annotated, Any

from pydantic import BeforeValidator, ByteSize, Field, TypeAdapter

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NUMBER = r"[0-9]{1,15}(\.[0-9]{1,3})?"

RESOURCE_NAME_PATTERN = "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
"""What a Service may be called."""

Text = Annotated[str, Field(max_length=317)]
NamespaceName = Annotated[str, Field(max_length=63, pattern=f"^{_LABEL}$")]
ObjectName = Annotated[str, Field(max_length=253, pattern=rf"^{_LABEL}(\.{_LABEL})*$")]
Identifier = Annotated[str, Field(max_length=63, pattern=r"^[^\x00-\x1f]+$")]
SecretKey = Annotated[str, Field(max_length=253, pattern="^[-._a-zA-Z0-9]+$")]
Image = Annotated[str, Field(max_length=512, pattern="^[a-zA-Z0-9][-._:/@a-zA-Z0-9]*$")]

_Whole = Annotated[int, Field(strict=True, ge=0, le=10**15)]
Cores = _Whole | Annotated[str, Field(pattern=f"^{_NUMBER}m?$")]
Bytes = _Whole | Annotated[str, Field(pattern=f"^{_NUMBER}(k|Ki|[MGTP]i?)?$")]
# A unit is required: `size: 10` would ask for ten bytes.
VolumeSize = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,5}(\.[0-9]{1,3})?[MGTP]i?$")]

_BYTE_SIZE = TypeAdapter(ByteSize)


def to_bytes(quantity: int | str) -> int:
    return _BYTE_SIZE.validate_python(f"{quantity}B")


def _without_nulls(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return {key: value for key, value in data.items() if value is not None}


NULL_MEANS_OMITTED = BeforeValidator(_without_nulls)
TextMap = Annotated[dict[str, str], NULL_MEANS_OMITTED]
