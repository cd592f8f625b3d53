"""The ways in which a request or a step can fail."""

import json

from langgraph_persistence.spec.reports import Reason


class ApiError(Exception):
    def __init__(self, code: int, body: bytes) -> None:
        try:
            status = json.loads(body)
        except ValueError:
            status = {}  # A proxy's answer.
        self.code = code
        self.causes = {cause.get("reason") for cause in status.get("details", {}).get("causes", [])}
        super().__init__(status.get("message") or f"HTTP status {code}")


class StaleError(Exception):
    """The cluster has changed since this reconcile read it."""


class BlockedError(Exception):
    """A step can't go on. The reason and the message go into the resource's status."""

    def __init__(self, reason: Reason, message: str) -> None:
        self.reason = reason
        super().__init__(message)


class ConflictError(BlockedError):
    """Another controller keeps changing a child, so we wait before we write it again."""

    def __init__(self, message: str, *, is_new: bool) -> None:
        self.is_new = is_new
        super().__init__(Reason.CHILD_CONFLICT, message)
