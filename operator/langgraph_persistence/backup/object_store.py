"""Backups in S3, Google Cloud Storage or Azure, through obstore and its usual variables."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from obstore.exceptions import BaseError
from obstore.store import from_url

from langgraph_persistence.backup.place import PART_BYTES
from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

CA_VARIABLE = "LGPERSIST_STORAGE_CA"

_PREFIXES = {"s3": "AWS_", "gs": "GOOGLE_", "az": "AZURE_"}
_KEYS = {
    "s3": ("AWS_ACCESS_KEY_ID", "AWS_(ACCESS_KEY_ID|WEB_IDENTITY_TOKEN_FILE|CONTAINER_CRED.*)"),
    "gs": ("GOOGLE_SERVICE_ACCOUNT_KEY", "GOOGLE_(SERVICE_ACCOUNT.*|.*CREDENTIALS|.*TOKEN)"),
    "az": ("AZURE_STORAGE_ACCOUNT_KEY", "AZURE_.*(KEY|SECRET|TOKEN|TOKEN_FILE)"),
}
"""For each scheme, the usual variable, and all that spare obstore the search for an identity."""
_ADDRESS = re.compile(r"(AWS|AZURE|AZURE_STORAGE)_ENDPOINT(_URL(_S3)?)?|GOOGLE_BASE_URL")
_SECRET = re.compile("KEY|SECRET|TOKEN|PASSWORD")


class ObjectStore:
    def __init__(self, url: str, *, require_keys: bool) -> None:
        scheme = url.partition(":")[0]
        variables = {
            # `echo` and editors end a Secret's value with a line break, which no header can hold.
            name: value.strip()
            for name, value in os.environ.items()
            if name.startswith(_PREFIXES[scheme])
        }
        os.environ.update(variables)
        if require_keys:
            check_keys(scheme, variables)
        options: Any = {"timeout": timedelta(minutes=2), "allow_http": _asks_for_http(variables)}
        if authority := os.environ.get(CA_VARIABLE):
            options["root_certificate"] = authority
        with _explained():
            self._store = from_url(url, client_options=options)

    def sizes(self) -> dict[str, int]:
        with _explained():
            found = self._store.list_with_delimiter()["objects"]
        return {each["path"]: each["size"] for each in found}

    def write(self, name: str, chunks: Iterator[bytes]) -> None:
        with _explained():
            self._store.put(name, chunks, chunk_size=PART_BYTES, max_concurrency=3)

    def read(self, name: str, size: int) -> Iterator[bytes]:
        # One request for each part: a single one would time out while the database is busy.
        for start in range(0, size, PART_BYTES):
            with _explained():
                part = self._store.get_range(name, start=start, end=min(start + PART_BYTES, size))
            yield part.to_bytes()

    def delete(self, name: str) -> None:
        with _explained(), suppress(FileNotFoundError):
            self._store.delete(name)


def check_keys(scheme: str, variables: Mapping[str, str]) -> None:
    """With a misspelt variable, obstore would go on to use the node's own identity."""
    usual, pattern = _KEYS[scheme]
    if not any(value and re.fullmatch(pattern, name) for name, value in variables.items()):
        raise ProblemError(
            Reason.STORAGE_DENIED,
            f"the Secret in secretRef has no key for the object store, such as {usual}; "
            "add it, or set serviceAccountName to use a cloud identity",
        )


def _asks_for_http(variables: Mapping[str, str]) -> bool:
    addresses = {name: value for name, value in variables.items() if _ADDRESS.fullmatch(name)}
    for name, value in addresses.items():
        if not re.fullmatch(r"https?://[^\s@?#]+", value):
            message = f"{name} must be an address such as https://storage.example.com"
            raise ProblemError(Reason.INVALID_INPUT, message)
    return any(value.startswith("http:") for value in addresses.values())


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError, ValueError) as error:
        raise explain(str(error), os.environ) from None


def explain(text: str, variables: Mapping[str, str]) -> ProblemError:
    """obstore's text can hold a signed URL and all that the server answered, so little is kept."""
    summary, _, details = text.partition("\n\nDebug source:")
    if status := re.search(r"status code: ((\d{3})[^:]*)", summary):
        said = re.findall(r"<(?:Code|Message)>([^<\n]*)", summary)
        cause = f"the object store answered {': '.join([status[1], *said])}"
    else:
        # The innermost error, such as a refused connection, is only in the details.
        inner = re.findall(r'(?:message|error): "([^"]*)"|InvalidCertificate\(\s*(\w+)', details)
        cause = ": ".join(["the object store can't be used", summary, *map("".join, inner[-1:])])
    cause = re.sub(r"\?\S+", "", cause)
    for name, value in variables.items():
        if _SECRET.search(name) and len(value) > 5:
            cause = cause.replace(value, f"<{name}>")
    cause = cause[:450].rstrip(".")
    if status and status[2] in ("401", "403") and "Quota" not in cause:
        return ProblemError(Reason.STORAGE_DENIED, f"{cause}; check the keys and their rights")
    if status and (status[2] == "507" or re.search("Quota|StorageFull", cause)):
        return ProblemError(Reason.DESTINATION_FULL, f"{cause}; make room there")
    return ProblemError(Reason.STORAGE_ERROR, f"{cause}; check the url, endpoint and region")
