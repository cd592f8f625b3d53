"""External databases: Secrets that change, TLS, a failover, and a restore."""

import psycopg
import pytest
import trustme
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from devkit.job_runner import JobRunner
from devkit.postgres import Postgres, hand_to_server
from devkit.processes import wait_until
from langgraph_persistence.spec.resource import KIND
from tests.controller import application
from tests.controller.application import AT_ONCE
from tests.controller.tenant import DAILY, EXTERNAL, TTLS

SYSTEM_CA_FILE = "/etc/ssl/certs/ca-certificates.crt"
EXPIRING = {"ttl": {"default_ttl": AT_ONCE, "sweep_interval_minutes": DAILY}}
THREADS_ONLY = {"checkpointer": EXPIRING, **EXTERNAL}


def has_policy(uri):
    with psycopg.connect(uri) as connection:
        return connection.execute("SELECT to_regnamespace('langgraph_ttl')").fetchone() != (None,)


def test_a_secret_that_is_missing_then_wrong_then_fixed_heals_by_itself(tenant):
    tenant.run_jobs()
    tenant.apply({**TTLS, **EXTERNAL})
    assert "Secret db does not exist" in tenant.condition("Ready", "SecretMissing")["message"]
    tenant.secret(url=tenant.uri)
    tenant.status(lambda status: "no value for the key uri" in status["conditions"][0]["message"])
    tenant.secret(uri=tenant.uri.replace("@", "-wrong@"))
    tenant.condition("Ready", "AuthenticationFailed")
    tenant.secret(uri=f"{tenant.uri}?application_name=a%20b&connect_timeout=5\n")
    tenant.ready()
    assert tenant.the_event("AuthenticationFailed")["type"] == "Warning"
    [job] = tenant.list("Job")
    assert job["metadata"]["name"].startswith("agent-policy-")


def test_a_uri_that_now_names_another_database_gets_the_policy_there(tenant, postgres):
    tenant.run_jobs()
    tenant.external()
    tenant.ready()
    first = tenant.status()["policy"]
    tenant.patch("Secret", "db", {"metadata": {"annotations": {"refreshed": "now"}}})
    tenant.ask_for_sweep()
    assert tenant.status()["policy"]["attempt"] == first["attempt"]
    other = postgres.create_database()
    tenant.secret(uri=other)
    tenant.annotate("look", "again")
    wait_until(lambda: has_policy(other), "the policy in the other database")
    tenant.ready()


def test_a_restored_older_policy_deletes_nothing_and_is_replaced(tenant, postgres):
    tenant.run_jobs()
    application.talk(tenant.uri)
    tenant.external(checkpointer=EXPIRING, store=None)
    tenant.ready()
    application.talk(tenant.uri, "due-under-the-old-policy")
    name = psycopg.conninfo.conninfo_to_dict(tenant.uri)["dbname"]
    with psycopg.connect(postgres.admin_uri, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}_backup TEMPLATE {name} OWNER {name}")
        tenant.edit({"checkpointer": {"ttl": {"default_ttl": 600}}})
        tenant.ready()
        attempt = tenant.status()["policy"]["attempt"]
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
        admin.execute(f"ALTER DATABASE {name}_backup RENAME TO {name}")
    tenant.ask_for_sweep()
    assert tenant.the_event("PolicyNotInstalled")["type"] == "Warning"
    tenant.status(lambda status: status["policy"]["attempt"] > attempt)
    tenant.ready()
    assert tenant.sweep("threads")["threads"]["lastRun"]["stopped"] == "Done"
    assert application.threads(tenant.uri) == {"due-under-the-old-policy"}


def test_a_second_owner_stalls_until_it_is_told_to_take_over_once(tenant):
    tenant.run_jobs()
    tenant.external(store=None)
    tenant.annotate("take-over", "true")
    tenant.ready()
    tenant.status(lambda status: status["policy"].get("lastHandledTakeOver"))
    tenant.apply(THREADS_ONLY, "second")
    owner = tenant.condition("Stalled", "OwnedByAnother", "second")["message"]
    assert f"{tenant.namespace}/agent" in owner
    tenant.annotate("take-over", "true", "second")
    tenant.ready("second")
    tenant.ask_for_sweep()
    tenant.status(lambda status: status["policy"]["failures"])
    assert f"{tenant.namespace}/second" in tenant.condition("Stalled", "OwnedByAnother")["message"]


@pytest.fixture
def tls_server():
    """The URI of a database whose server has a certificate from a private CA, and that CA."""
    authority = trustme.CA()
    with Postgres() as server:
        key = server.directory / "server.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(key)
        hand_to_server(key).chmod(0o600)
        server.stop()
        server.settings |= {"ssl": "on", "ssl_cert_file": key, "ssl_key_file": key}
        server.start()
        yield server.create_database(), authority.cert_pem.bytes().decode()


def assert_certificate_refused(tenant, uri):
    refused = tenant.status(lambda status: status["policy"].get("failure"))
    assert "certificate" in refused["conditions"][0]["message"]
    assert not has_policy(uri)


def test_the_server_is_verified_against_the_ca_in_a_secret(tenant, tls_server):
    uri, authority = tls_server
    tenant.secret(uri=uri)
    tenant.secret("ca", **{"ca.crt": trustme.CA().cert_pem.bytes().decode()})
    external = {"secretRef": {"name": "db"}, "caSecretRef": {"name": "ca"}}
    with tenant.job_runner():
        tenant.apply({"database": {"external": external}})
        assert_certificate_refused(tenant, uri)
        tenant.secret("ca", **{"ca.crt": authority})
        tenant.ready()
    assert has_policy(uri)


def test_the_server_is_verified_against_the_systems_ca_store(tenant, tls_server, tmp_path):
    uri, authority = tls_server
    tenant.secret(uri=uri)
    with tenant.job_runner():
        tenant.apply({"database": {"external": {"secretRef": {"name": "db"}, "systemCa": True}}})
        assert_certificate_refused(tenant, uri)

    # As in an image whose store has that CA.
    (tmp_path / "store").write_text(authority)
    with JobRunner(tenant.cluster, tenant.namespace, files={SYSTEM_CA_FILE: tmp_path / "store"}):
        tenant.ready()
    assert has_policy(uri)


def test_sweeps_go_on_through_a_failover_to_a_promoted_replica(tenant):
    with Postgres() as primary, Postgres(standby_of=primary) as replica, tenant.job_runner():
        # A commit returns once the replica has applied it.
        uri = primary.create_database()
        with psycopg.connect(primary.admin_uri, autocommit=True) as admin:
            admin.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
            admin.execute("ALTER SYSTEM SET synchronous_commit = remote_apply")
            admin.execute("SELECT pg_reload_conf()")
        application.talk(uri, "from-before-the-policy")
        hosts = f":{primary.port},127.0.0.1:{replica.port}/"
        both = uri.replace(f":{primary.port}/", hosts) + "?target_session_attrs=read-write"
        tenant.secret(uri=both)
        tenant.apply(THREADS_ONLY)
        tenant.ready()
        application.talk(both, "before-the-failover")
        primary.stop("immediate")
        # The sweep starts with no database to write to, and waits for one.
        tenant.ask_for_sweep()
        wait_until(
            lambda: [p for p in tenant.list("Pod", "sweep-threads") if "startTime" in p["status"]],
            "the sweep to start",
        )
        replica.promote()
        tenant.status(lambda status: status["threads"]["deletedTotal"] == 1)
        application.talk(both, "after-the-failover")
        assert tenant.sweep("threads")["threads"]["deletedTotal"] == 2
        assert application.threads(both) == {"from-before-the-policy"}
        assert tenant.status()["policy"]["attempt"] == 1


def test_a_secret_with_a_key_for_each_part_works_and_is_followed(tenant, postgres):
    login = conninfo_to_dict(tenant.uri)
    password = "p@ss/w?rd $(HOME) 'é%41"
    with psycopg.connect(postgres.admin_uri, autocommit=True) as admin:
        change = sql.SQL("ALTER ROLE {} PASSWORD {}")
        admin.execute(change.format(sql.Identifier(login["user"]), password))
    keys = {part: part for part in ("host", "port", "user", "password")} | {"database": "dbname"}
    tenant.run_jobs()
    tenant.secret(**{key: value for key, value in login.items() if key != "dbname"})
    tenant.apply({**TTLS, "database": {"external": {"secretRef": {"name": "db", "keys": keys}}}})
    assert "key dbname" in tenant.condition("Ready", "SecretMissing")["message"]
    tenant.secret(**login)
    tenant.annotate("look", "again")
    tenant.condition("Ready", "AuthenticationFailed")
    tenant.secret(**{**login, "password": password})
    tenant.ready()
    assert has_policy(postgres.uri(login["dbname"]))
    assert tenant.sweep()["threads"]["lastRun"]["stopped"] == "NoTables"
    assert "p@ss" not in str([tenant.list(kind) for kind in ("Pod", "Event", KIND)])


def test_parts_that_the_secret_lacks_can_be_in_the_spec_and_jobs_take_a_service_account(tenant):
    login = conninfo_to_dict(tenant.uri)
    tenant.run_jobs()
    tenant.kubectl("create", "serviceaccount", "sweeper")
    tenant.secret(password=login["password"])
    external = {
        "secretRef": {"name": "db", "keys": {"password": "password"}},
        "host": login["host"],
        "port": int(login["port"]),
        "user": login["user"],
        "database": login["dbname"],
    }
    tenant.apply({"database": {"external": external}, "sweeper": {"serviceAccountName": "sweeper"}})
    tenant.ready()
    assert has_policy(tenant.uri)
    [pod] = tenant.list("Pod")
    assert pod["spec"]["serviceAccountName"] == "sweeper"
    assert "volumes" not in pod["spec"]  # No API token.


def test_separate_keys_take_an_ssl_mode(tenant, tls_server):
    uri, authority = tls_server
    # The certificate is for the address, not for this name.
    tenant.secret(**conninfo_to_dict(uri) | {"host": "localhost", "ca.crt": authority})
    keys = {part: part for part in ("host", "port", "user", "password")}
    external = {"secretRef": {"name": "db", "keys": keys}, "caSecretRef": {"name": "db"}}
    with tenant.job_runner():
        tenant.apply({"database": {"external": external}})
        assert_certificate_refused(tenant, uri)
        tenant.edit({"database": {"external": {"sslMode": "verify-ca"}}})
        tenant.ready()


def test_a_secret_may_hold_a_key_value_connection_string(tenant):
    tenant.run_jobs()
    tenant.secret(dsn=psycopg.conninfo.make_conninfo(**conninfo_to_dict(tenant.uri)))
    tenant.apply({"database": {"external": {"secretRef": {"name": "db", "key": "dsn"}}}})
    tenant.ready()
    assert has_policy(tenant.uri)
