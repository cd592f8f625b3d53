"""The database pod's own command, run as a local process with real PostgreSQL programs."""

import os
import signal
import socket
import ssl
import struct
from pathlib import Path

import psycopg
import pytest

from devkit import clients
from devkit.database_pod import DatabasePod
from devkit.postgres import server_user
from devkit.processes import CommandError, run, wait_until
from tests.docs import manual

ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"


@pytest.fixture
def pod():
    with DatabasePod() as pod:
        yield pod


def refusal(pod, **options):
    pod.launch(**options)
    assert pod.daemon.process.wait(90) == 1
    return pod.report.read_text()


def served_certificate(pod):
    """As the strictest of Python's defaults verify it."""
    context = ssl.create_default_context(cafile=pod.ca_file)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    with socket.create_connection(("127.0.0.1", pod.port)) as plain:
        plain.sendall(struct.pack("!IHH", 8, 1234, 5679))
        assert plain.recv(1) == b"S"
        with context.wrap_socket(plain, server_hostname="localhost") as secure:
            return ssl.DER_cert_to_PEM_cert(secure.getpeercert(binary_form=True)).encode()


@pytest.mark.parametrize("version", [15, 18])
def test_a_new_volume_gives_an_owner_who_is_no_superuser_with_scram_and_pgvector(pod, version):
    pod.start(version=version, resources={"limits": {"memory": "256Mi"}})
    assert pod.ask("SELECT '[3,4]'::vector <-> '[0,0]'") == 5
    assert pod.ask("SELECT has_schema_privilege('public', 'CREATE')") is True
    assert pod.ask("SHOW is_superuser") == "off"
    assert pod.ask("SHOW shared_buffers") == "64MB"
    assert pod.ask("SHOW autovacuum_vacuum_scale_factor") == "0.02"
    has_lz4 = "--with-lz4" in run(["pg_config", "--configure"], **pod.inside())
    compression = pod.ask("SHOW default_toast_compression"), pod.ask("SHOW wal_compression")
    assert compression == (("lz4", "lz4") if has_lz4 else ("pglz", "off"))
    for login in ({"password": "wrong"}, {"user": "postgres"}):
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            pod.connect(**login)


def test_a_restart_keeps_the_data_and_takes_the_secrets_password_without_logging_it(pod):
    pod.start(password="first-secret")
    with pod.connect("first-secret") as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7")
        connection.execute("ALTER DATABASE app SET role = app")
        connection.execute("ALTER DATABASE app SET default_transaction_read_only = on")
        pod.stop()  # Although this client stays.
    pod.data.chmod(0o770)
    talkative = {"log_statement": "all", "log_min_duration_statement": 0, "debug_print_parse": "on"}
    pod.start(password="second-secret", parameters=talkative)
    assert pod.ask("SELECT * FROM kept", "second-secret") == 7
    with pytest.raises(psycopg.OperationalError):
        pod.connect("first-secret")
    assert "SELECT * FROM kept" in pod.log.read_text()
    process = Path(f"/proc/{pod.daemon.process.pid}/cmdline")
    assert "-secret" not in pod.log.read_text() + process.read_text()


def test_a_first_start_that_was_killed_halfway_is_finished(pod):
    pod.launch()
    wait_until((pod.volume / "pgdata.new" / "PG_VERSION").exists, "initdb to begin")
    os.killpg(pod.daemon.process.pid, signal.SIGKILL)
    pod.daemon.process.wait()
    pod.start()
    assert pod.ask("SELECT 1") == 1
    assert sorted(path.name for path in pod.volume.iterdir()) == ["lost+found", "pgdata"]


def test_a_crashed_database_recovers(pod):
    pod.start()
    with pod.connect() as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7")
    pod.daemon.stop(signal.SIGQUIT)
    pod.start()
    assert pod.ask("SELECT * FROM kept") == 7


def test_another_major_version_is_refused_and_the_data_is_untouched(pod):
    def files():
        return {path: path.stat().st_ctime_ns for path in pod.volume.rglob("*")}

    pod.start(version=15)
    pod.stop()
    before = files()
    words = refusal(pod, version=18)
    assert words.startswith("MajorVersionMismatch: The volume holds data of PostgreSQL 15, and")
    assert files() == before


def test_a_parameter_stays_one_value_and_a_wrong_one_is_named(pod):
    text = "a' -c work_mem=1GB $(PGUSER) $$ `id`; \\"
    assert 'parameter "work_men"' in refusal(pod, parameters={"work_men": "1MB"})
    assert pod.report.read_text().startswith("InvalidParameter: ")
    pod.start(parameters={"my.note": text})
    assert pod.ask("SHOW my.note") == text
    assert pod.ask("SHOW work_mem") == "4MB"


def test_a_restart_updates_the_vector_extension_and_survives_one_that_it_cannot_update(pod):
    version = "SELECT extversion FROM pg_extension WHERE extname = 'vector'"

    def restart_with(recorded):
        update = f"UPDATE pg_extension SET extversion = '{recorded}' WHERE extname = 'vector'"
        run(["psql", "--dbname=app", "-c", update], **pod.inside())
        pod.stop()
        pod.start()

    pod.start()
    newest = pod.ask(version)
    if not newest.startswith("0.8."):
        pytest.skip("an older version can be faked only where the update adds no object")
    restart_with("0.8.0")
    assert pod.ask(version) == newest
    restart_with("99.0")
    assert pod.ask("SELECT '[3,4]'::vector <-> '[0,0]'") == 5


@pytest.mark.skipif(not server_user(), reason="only root can give the data to another user")
def test_data_of_another_user_is_refused_with_that_users_id(pod):
    pod.data.mkdir()
    os.chown(pod.data, 999, 999)
    assert "securityContext.runAsUser to 999." in refusal(pod)


def test_tls_is_offered_and_a_renewed_certificate_is_served_with_no_restart(pod):
    pod.start()
    assert pod.ask(ENCRYPTED, sslmode="verify-full", sslrootcert=pod.ca_file) is True
    assert pod.ask(ENCRYPTED, sslmode="disable") is False
    with pod.connect() as connection:
        before, renewed = served_certificate(pod), pod.renew_certificate().certificate
        wait_until(lambda: served_certificate(pod) == renewed != before, "the new certificate")
        assert connection.execute("SELECT 1").fetchone() == (1,)
    assert "PRIVATE KEY" not in pod.log.read_text()


def test_required_tls_refuses_plain_text_and_a_users_compression_wins(pod):
    pod.start(tls={"required": True}, parameters={"default_toast_compression": "pglz"})
    assert pod.ask(ENCRYPTED) is True
    with pytest.raises(psycopg.OperationalError, match=r"rejects connection.*no encryption"):
        pod.connect(sslmode="disable")
    assert pod.ask("SHOW default_toast_compression") == "pglz"


def test_the_manuals_javascript_connects_as_before_and_can_verify_the_server(
    pod, require_program, tmp_path
):
    def connect(**variables):
        env = {"POSTGRES_URI": pod.uri, "LANGGRAPH_STORE": '{"ttl": {}}', **variables}
        run([require_program("node"), "--input-type=module"], input=program, env=env, cwd=tmp_path)

    examples = manual.examples(manual.ROOT / "docs/connect.md")
    program = next(each.text for each in examples if each.language == "js")
    (tmp_path / "node_modules").symlink_to(clients.node_modules())
    pod.start()
    connect()
    connect(PGSSLMODE="verify-full", NODE_EXTRA_CA_CERTS=str(pod.ca_file))
    assert pod.ask("SELECT count(*) FROM checkpoints WHERE parent_checkpoint_id IS NOT NULL") == 5
    with pytest.raises(CommandError, match="unable to verify"):
        connect(PGSSLMODE="verify-full")
