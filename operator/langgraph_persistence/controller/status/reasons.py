"""Groups of reasons that the controller treats alike."""

from langgraph_persistence.spec.reports import Reason

STALLING = {
    Reason.INVALID_SPEC,
    Reason.FOREIGN_OBJECT,
    Reason.CHILD_REFUSED,
    Reason.VOLUME_CANNOT_SHRINK,
    Reason.VOLUME_RESIZE_FAILED,
    Reason.MAJOR_VERSION_MISMATCH,
    Reason.IMAGE_CHECK_FAILED,
    Reason.INVALID_PARAMETER,
    Reason.INVALID_CERTIFICATE,
    Reason.BACKUP_NOT_FOUND,
    Reason.BACKUP_DAMAGED,
    Reason.STORAGE_DENIED,
    Reason.INVALID_INPUT,
    Reason.INVALID_DATABASE_URL,
    Reason.PERMISSION_DENIED,
    Reason.UNKNOWN_LAYOUT,
    Reason.NEWER_SCHEMA,
    Reason.OWNED_BY_ANOTHER,
    Reason.POLICY_SUPERSEDED,
}
"""Only a person can fix these. The controller keeps checking, to notice the fix."""

ROUTINE = {Reason.PROGRESSING, Reason.DATABASE_STARTING, Reason.RESTORING, Reason.UNSCHEDULABLE}
"""No warning for the steps of a normal start: a pod is unschedulable until it has a volume."""

WRONG_POLICY = {Reason.POLICY_NOT_INSTALLED, Reason.POLICY_SUPERSEDED, Reason.OWNED_BY_ANOTHER}
NO_CONNECTION = {
    Reason.DATABASE_UNREACHABLE,
    Reason.AUTHENTICATION_FAILED,
    Reason.INVALID_DATABASE_URL,
}
