"""Turns a connection string as libpq reads it into a URI that asyncpg reads the same way.

No message here quotes the string: in a malformed one, any part may be a piece of the password.
"""

import difflib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

lazy import certifi

from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

_URI = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://(?:(?P<user>[^@/]*)@)?(?P<place>[^@?]*)(?:\?(?P<query>.*))?"
)
_KEY_AND_VALUE = re.compile(
    r"\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*))"
)

# asyncpg sends any other option to the server as a setting, and PgBouncer refuses those.
_PASSED_ON = (
    *("host", "port", "dbname", "user", "password", "passfile", "service", "options"),
    *("application_name", "target_session_attrs", "krbsrvname", "gsslib"),
    *("sslmode", "sslcert", "sslkey", "sslrootcert", "sslcrl", "sslpassword", "sslnegotiation"),
    *("ssl_min_protocol_version", "ssl_max_protocol_version"),
)
# None of these makes a connection safer.
_IGNORED = re.compile(
    "keepalives.*|tcp_user_timeout|client_encoding|fallback_application_name|sslsni"
    "|sslcompression|load_balance_hosts|pgbouncer|supa"
)
# What libpq would insist on and asyncpg can't, with the values that insist on nothing.
_UNSUPPORTED = {
    "gssencmode": ("PGGSSENCMODE", ("disable", "prefer")),
    "require_auth": ("PGREQUIREAUTH", ()),
    "requirepeer": ("PGREQUIREPEER", ()),
    "sslcertmode": ("PGSSLCERTMODE", ("allow",)),
    "sslcrldir": ("PGSSLCRLDIR", ()),
}
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
"""From the weakest to the strictest."""
_SSL_SWITCHES = dict.fromkeys(("true", "1", "on", "yes"), "require") | dict.fromkeys(
    ("false", "0", "off", "no"), "prefer"
)


@dataclass(frozen=True, repr=False)
class Address:
    uri: str
    """As asyncpg takes it."""
    timeout: float
    ambiguous: bool
    """An @ among the options: what we took for the host or the database may be of the password."""

    def without_secrets(self, failure: ProblemError) -> ProblemError:
        if not self.ambiguous:
            return failure
        return ProblemError(
            failure.problem.reason,
            "cannot connect, and the database URI has an @ after its ?; if that is part of the "
            "password, percent-encode it (@ is %40, ? is %3F)",
        )


def invalid(cause: str) -> ProblemError:
    return ProblemError(
        Reason.INVALID_DATABASE_URL,
        f"the database URI {cause}; write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with special characters percent-encoded (@ is %40, / is %2F)",
    )


def parse(text: str, ca_file: Path | None) -> Address:
    text = text.strip()
    if parts := _URI.fullmatch(text):
        query = parts["query"] or ""
        pairs = (pair.partition("=") for pair in query.split("&") if pair)
        options = {unquote(key): unquote(value) for key, _, value in pairs}
        user = f"{quote(parts['user'], safe=':%')}@" if parts["user"] else ""
        place, ambiguous = parts["place"].replace("#", "%23"), "@" in query
    elif (found := _KEY_AND_VALUE.findall(text)) and not _KEY_AND_VALUE.sub("", text):
        options = {key: re.sub(r"\\(.)", r"\1", quoted + bare) for key, quoted, bare in found}
        user, place, ambiguous = "", "", False
    else:
        raise invalid("cannot be read")

    timeout = options.pop("connect_timeout", "0")
    if not timeout.isdecimal():
        raise invalid("has a connect_timeout that is not a number of seconds")
    _settle_tls(options, ca_file)
    options = {key: value for key, value in options.items() if not _IGNORED.fullmatch(key)}
    for key in options.keys() - _PASSED_ON:
        # The unknown word may follow an & or a ? in the password, so only one of ours is printed.
        near = difflib.get_close_matches(key.lower(), [*_PASSED_ON, "ssl"], 1, 0.8)
        raise invalid(f"has an unknown option{''.join(f', perhaps for {each}' for each in near)}")
    options.setdefault("application_name", "lgpersist")
    if "," in place + options.get("host", ""):
        options.setdefault("target_session_attrs", "primary")
    uri = f"postgresql://{user}{place}?{urlencode(options, quote_via=quote)}"
    return Address(uri, int(timeout) or 10, ambiguous)


def _settle_tls(options: dict[str, str], ca_file: Path | None) -> None:
    """Leaves in `sslmode` the strictest that any option asks for, or refuses."""
    for key, (variable, harmless) in _UNSUPPORTED.items():
        if options.pop(key, os.environ.get(variable, "")) not in ("", *harmless):
            raise ProblemError(
                Reason.INVALID_DATABASE_URL,
                f"the connection's {key} is not supported; use sslmode=verify-full in its place",
            )
    modes = [options["sslmode"]] if "sslmode" in options else []
    # As SQLAlchemy's asyncpg, JDBC and Node's drivers spell it, and libpq once did.
    for key in "ssl", "requiressl":
        if key in options:
            value = options.pop(key).lower()
            modes.append(_SSL_SWITCHES.get(value, value))
    if not modes and (default := os.environ.get("PGSSLMODE")):
        modes.append(default)
    elif not modes and os.environ.get("PGREQUIRESSL") == "1":
        modes.append("require")
    if not set(modes) <= set(_SSL_MODES):
        raise invalid(f"has an sslmode or ssl that is none of {', '.join(_SSL_MODES)}")

    binding = options.pop("channel_binding", os.environ.get("PGCHANNELBINDING") or "prefer")
    if binding not in ("disable", "prefer", "require"):
        raise invalid("has a channel_binding that is none of disable, prefer, require")
    # asyncpg has no channel binding. Verifying the server rules out the same impostors.
    verify = binding == "require"
    root = options.get("sslrootcert") or os.environ.get("PGSSLROOTCERT")
    if ca_file is not None:
        options["sslrootcert"] = str(ca_file)
        verify = True
    elif root == "system" or (verify and not root):
        options["sslrootcert"] = certifi.where()
        verify = True
    for key in "sslrootcert", "sslcert", "sslkey", "sslcrl":
        if options.get(key) and not os.access(options[key], os.R_OK):
            raise ProblemError(Reason.INVALID_DATABASE_URL, f"the URI's {key} file cannot be read")
    if verify and "verify-ca" not in modes:
        modes.append("verify-full")
    if modes:
        options["sslmode"] = max(modes, key=_SSL_MODES.index)
