"""Says in one line what a failure of the database means, and what to do about it."""

import ssl

import asyncpg

from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

DATABASE_ERRORS = (
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    OSError,
)

BUSY = ("55P03", "40P01", "40001")
"""We gave way to another transaction, so trying again can work."""
OF_THE_SERVER = ("08", "25", "53000", "53100", "53200", "57", "58")
"""The connection, the transaction, a full disk or memory, an administrator, or the system."""
_UNREACHABLE = ("08", "57P", "53300")


def _state(error: Exception) -> str:
    return getattr(error, "sqlstate", None) or ""


def is_busy(error: Exception) -> bool:
    return _state(error).startswith(BUSY)


def concerns_one_row(error: Exception) -> bool:
    """Whether the rest of a batch may succeed without the row that failed.

    A trigger of the application's can raise any code, so only those of the server are ruled out.
    """
    return not _state(error).startswith(OF_THE_SERVER)


def summary(error: Exception | str) -> str:
    # Only the first line: the details that follow can quote the application's data.
    return str(error).partition("\n")[0] or type(error).__name__


def explain(error: Exception) -> ProblemError:
    state, cause = _state(error), summary(error)
    if state.startswith("28") or "authentication failed" in cause:
        return ProblemError(
            Reason.AUTHENTICATION_FAILED, f"{cause}; check the user and password in the URI"
        )
    if state == "3D000":
        return ProblemError(Reason.DATABASE_UNREACHABLE, f"{cause}; check its name in the URI")
    if state == "42501":
        return ProblemError(
            Reason.PERMISSION_DENIED, f"{cause}; connect as its owner, or have it granted"
        )
    if state == "25006":
        return ProblemError(Reason.DATABASE_ERROR, f"{cause}; connect to the primary server")
    if is_busy(error):
        return ProblemError(
            Reason.DATABASE_BUSY,
            f"{cause}: a long transaction holds the tables (see pg_stat_activity); try again later",
        )
    if isinstance(error, ssl.SSLError):
        return ProblemError(
            Reason.DATABASE_UNREACHABLE, f"TLS failed: {cause}; check the CA and the host name"
        )
    if isinstance(error, TimeoutError):
        cause = "it did not answer in time"
    if not state or state.startswith(_UNREACHABLE):
        return ProblemError(Reason.DATABASE_UNREACHABLE, f"cannot reach the database: {cause}")
    return ProblemError(Reason.DATABASE_ERROR, f"{cause} (SQLSTATE {state})")
