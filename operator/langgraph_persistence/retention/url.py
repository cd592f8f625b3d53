"""Turns a connection URI as libpq reads it into one that asyncpg reads the same way.

No message here quotes the URI: in a malformed one, any part may be a piece of the password.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

_URI = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://(?:(?P<user>[^@/]*)@)?(?P<place>[^@?]*)(?:\?(?P<query>.*))?"
)

# asyncpg sends any other option to the server as a setting, and PgBouncer refuses those.
_SHARED_OPTIONS = re.compile(
    "host|port|dbname|user|password|passfile|service|options|application_name|target_session_attrs"
    "|krbsrvname|gsslib|ssl(mode|cert|key|rootcert|crl|password|negotiation|_m.._protocol_version)"
)
_IGNORED_OPTIONS = re.compile(
    "keepalives.*|tcp_user_timeout|client_encoding|fallback_application_name|gssencmode|sslsni"
    "|sslcompression|load_balance_hosts|pgbouncer|supa"
)


@dataclass(frozen=True, repr=False)
class Address:
    uri: str
    """As asyncpg takes it."""
    timeout: float


def invalid(cause: str) -> ProblemError:
    return ProblemError(
        Reason.INVALID_DATABASE_URL,
        f"the database URI {cause}; write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with special characters percent-encoded (@ is %40, / is %2F)",
    )


def parse(url: str, ca_file: Path | None) -> Address:
    parts = _URI.fullmatch(url.strip())
    if not parts:
        raise invalid("cannot be read")
    pairs = (pair.partition("=") for pair in (parts["query"] or "").split("&") if pair)
    options = {unquote(key): unquote(value) for key, _, value in pairs}
    timeout = options.pop("connect_timeout", "0")
    if not timeout.isdecimal():
        raise invalid("has a connect_timeout that is not a number of seconds")
    _settle_tls(options, ca_file)
    options = {key: value for key, value in options.items() if not _IGNORED_OPTIONS.fullmatch(key)}
    for key in options:
        if not _SHARED_OPTIONS.fullmatch(key):
            # With no @ before it, the ? that began the options may belong to a password.
            raise invalid(f"has an unknown option{f' {key!r}' if parts['user'] else ''}")
    options.setdefault("application_name", "lgpersist")
    if "," in parts["place"] + options.get("host", ""):
        options.setdefault("target_session_attrs", "primary")
    user = f"{quote(parts['user'], safe=':%')}@" if parts["user"] else ""
    place = parts["place"].replace("#", "%23")
    query = urlencode(options, quote_via=quote)
    return Address(f"postgresql://{user}{place}?{query}", int(timeout) or 10)


def _settle_tls(options: dict[str, str], ca_file: Path | None) -> None:
    if options.pop("ssl", None) == "true":
        options.setdefault("sslmode", "require")
    # asyncpg has no channel binding. Verifying the server rules out the same impostors.
    verify = options.pop("channel_binding", None) == "require"
    if ca_file is not None:
        options["sslrootcert"] = str(ca_file)
        verify = True
    elif options.get("sslrootcert", "system" if verify else None) == "system":
        import certifi

        options["sslrootcert"] = certifi.where()
        verify = True
    for key in "sslrootcert", "sslcert", "sslkey", "sslcrl":
        if options.get(key) and not os.access(options[key], os.R_OK):
            raise ProblemError(Reason.INVALID_DATABASE_URL, f"the URI's {key} file cannot be read")
    if verify and options.get("sslmode") != "verify-ca":
        options["sslmode"] = "verify-full"
