"""External databases: Secrets that change, TLS, a failover, and a restore."""

import psycopg
import trustme

from devkit.postgres import Postgres, hand_to_server
from devkit.processes import wait_until
from tests.controller import application
from tests.controller.application import AT_ONCE
from tests.controller.tenant import DAILY, EXTERNAL, TTLS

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


def test_the_server_is_verified_against_the_ca_in_a_secret(tenant):
    authority, stranger = trustme.CA(), trustme.CA()
    with Postgres() as server:
        key = server.directory / "server.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(key)
        hand_to_server(key).chmod(0o600)
        server.stop()
        server.settings |= {"ssl": "on", "ssl_cert_file": key, "ssl_key_file": key}
        server.start()
        uri = server.create_database()
        tenant.secret(uri=uri)
        tenant.secret("ca", **{"ca.crt": stranger.cert_pem.bytes().decode()})
        external = {"secretRef": {"name": "db"}, "caSecretRef": {"name": "ca"}}
        with tenant.job_runner():
            tenant.apply({"database": {"external": external}})
            refused = tenant.status(lambda status: status["policy"].get("failure"))
            assert "certificate" in refused["conditions"][0]["message"]
            assert not has_policy(uri)
            tenant.secret("ca", **{"ca.crt": authority.cert_pem.bytes().decode()})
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
