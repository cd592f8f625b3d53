"""Connection strings, however they are spelt."""

import re
from unittest import mock

import psycopg
import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st

from devkit.postgres import Postgres, hand_to_server
from devkit.processes import free_ports
from langgraph_persistence.spec.errors import ProblemError
from tests.retention.harness import Retention


@pytest.mark.parametrize(
    "dress",
    [
        lambda uri: f" {uri}\r\n",
        lambda uri: uri.replace("postgresql:", "postgres:"),
        lambda uri: uri.replace("postgresql:", "postgresql+psycopg:"),
        lambda uri: uri.replace("%23", "#").replace("%3F", "?").replace("%5B", "["),
        lambda uri: f"{uri}?connect_timeout=5&keepalives=1&sslmode=prefer&application_name=a+b&",
        lambda uri: uri.replace("@127.0.0.1", f"@127.0.0.1:{free_ports(1)[0]},127.0.0.1"),
    ],
)
def test_uri_works_as_libpq_reads_it(new_role, dress):
    _, uri = new_role("p@ss/w#rd?[+ %é")
    assert Retention(dress(uri)).report().schema_name == "public"


@pytest.mark.parametrize(
    ("uri", "reason"),
    [
        ("postgresql://app:sec@ret-hunter2@127.0.0.1/db", "InvalidDatabaseURL"),
        ("postgresql://app:sec/hunter2@127.0.0.1/db", "InvalidDatabaseURL"),
        ("postgresql://app:x@127.0.0.1?hunter2@127.0.0.1/db", "InvalidDatabaseURL"),
        ("postgresql://app:hunter2", "InvalidDatabaseURL"),
        ("postgresql://app:hunter2@127.0.0.1:{port}/db?sslmod=require", "InvalidDatabaseURL"),
        ("postgresql://app:hunter2@127.0.0.1:{port}/db?sslmode=yes", "InvalidDatabaseURL"),
        ("mysql://app:hunter2@127.0.0.1/db", "InvalidDatabaseURL"),
        ("postgresql://app:hunter2@127.0.0.1:{port}/postgres", "AuthenticationFailed"),
        (
            "postgresql://app:hunter2@127.0.0.1:{port}/db?channel_binding=require",
            "DatabaseUnreachable",
        ),
        ("postgresql://app:hunter2@127.0.0.1:{closed}/db", "DatabaseUnreachable"),
    ],
)
def test_bad_uri_is_named_without_its_password(postgres, uri, reason):
    with pytest.raises(ProblemError) as raised:
        Retention(uri.format(port=postgres.port, closed=free_ports(1)[0])).report()
    assert raised.value.problem.reason == reason
    assert "hunter2" not in str(raised.value)


def test_key_value_string_works(postgres, admin, new_role):
    role, _ = new_role("it's a \\ pass=word")
    text = psycopg.conninfo.make_conninfo(
        host="127.0.0.1",
        port=postgres.port,
        dbname=admin.info.dbname,
        user=role.strip('"'),
        password="it's a \\ pass=word",
    )
    assert Retention(text).report().schema_name == "public"


@pytest.mark.parametrize(
    "option",
    [
        *("ssl=require", "ssl=true", "ssl=True", "ssl=1", "ssl=verify-full", "ssl=verify-ca"),
        *("ssl=", "ssl=strict", "SSL=require", "sslmode=", "requiressl=1", "sslaccept=strict"),
        *("ssl=require&sslmode=prefer", "sslmode=disable&ssl=true", "sslmode=require&ssl=false"),
        *("gssencmode=require", "channel_binding=required", "require_auth=scram-sha-256"),
        *("sslcertmode=require", "sslrootcert=system", "sslnegotiation=direct"),
        *(
            "PGSSLMODE=require",
            "PGGSSENCMODE=require",
            "PGCHANNELBINDING=require",
            "PGREQUIRESSL=1",
        ),
    ],
)
def test_no_security_option_is_dropped(database_uri, monkeypatch, option):
    """The server has no TLS, so any connection would be in plain text."""
    if option.startswith("PG"):
        monkeypatch.setenv(*option.split("="))
    else:
        database_uri += f"?{option}"
    with pytest.raises(ProblemError):
        Retention(database_uri).report()


def test_ssl_require_connects_over_tls():
    authority = trustme.CA()
    with Postgres() as server:
        pem = server.directory / "server.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        hand_to_server(pem).chmod(0o600)
        uri = server.create_database()
        server.stop()
        server.settings |= {"ssl": "on", "ssl_cert_file": pem, "ssl_key_file": pem}
        (server.data / "pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 scram-sha-256\n")
        server.start()
        assert Retention(f"{uri}?ssl=require").report().schema_name == "public"
        with pytest.raises(ProblemError):
            Retention(f"{uri}?sslmode=disable").report()
        with pytest.raises(ProblemError, match="TLS failed"):
            Retention(f"{uri}?ssl=verify-full&sslrootcert=system").report()


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"@?/:&=#%, '[]", "zq", "zq", "sslmode=", "user="]), max_size=8),
    st.sampled_from(
        [
            "postgresql://app:{}@127.0.0.1/db",
            "postgresql://app@127.0.0.1/db?password={}",
            "host=127.0.0.1 password={} dbname=db",
        ]
    ),
)
def test_no_part_of_a_password_is_in_an_error_whatever_it_holds(pieces, template):
    """Nothing is connected to: the driver's error quotes all that it was given."""

    async def refuse(uri, **options):
        raise OSError(re.sub(r"password=[^&]*|(?<=//)[^@/]*@", "", uri))

    with mock.patch("asyncpg.connect", refuse), pytest.raises(ProblemError) as raised:
        Retention(template.format("".join(pieces) + "zq")).report()
    # After a separator or a closing quote, the rest is an option of its own for libpq too.
    option = r"([& ]|^ *'[^']*')(user|sslmode)="
    if not re.search(option, "".join(pieces)) or "//app:" in template:
        assert "zq" not in str(raised.value)
