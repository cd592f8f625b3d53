"""A managed database's certificate, and what its clients and our Jobs trust."""

import json

import trustme

from devkit.processes import wait_until
from tests.controller.steps.test_managed_database import managed
from tests.controller.tenant import TTLS

CERTIFICATES = "agent-postgres-certificates"


def sweeps_verify(tenant):
    return "LGPERSIST_CA_FILE" in json.dumps(tenant.exists("CronJob", "agent-sweep-threads"))


def pod_uid(tenant):
    return tenant.get("Pod", "agent-postgres-0")["metadata"]["uid"]


def test_clients_get_the_ca_alone_and_still_trust_the_old_one_when_it_is_replaced(tenant):
    tenant.apply(TTLS)
    pod = tenant.report_database_pod(ready=True)
    old = tenant.secret_value("ca.crt")
    assert old == tenant.secret_value("ca.crt", CERTIFICATES)
    assert "?" not in tenant.secret_value("uri")
    assert "ca.key" not in json.dumps(pod)
    assert sweeps_verify(tenant)

    tenant.delete("Secret", CERTIFICATES)
    wait_until(lambda: tenant.secret_value("ca.crt") != old, "a new CA")
    new = tenant.secret_value("ca.crt", CERTIFICATES)
    assert tenant.secret_value("ca.crt") == new + old

    past = {"langgraph-persistence.dev/old-ca-until": "2020-01-01T00:00:00+00:00"}
    tenant.patch("Secret", "agent-app", {"metadata": {"annotations": past}})
    wait_until(lambda: tenant.secret_value("ca.crt") == new, "the old CA to go")
    assert pod_uid(tenant) == pod["metadata"]["uid"]


def test_a_users_certificate_is_checked_and_served_with_no_restart(tenant):
    def provide(host):
        issued = authority.issue_cert(host)
        data = {
            "tls.crt": issued.cert_chain_pems[0].bytes(),
            "tls.key": issued.private_key_pem.bytes(),
            "ca.crt": authority.cert_pem.bytes() + authority.private_key_pem.bytes(),
        }
        tenant.secret("mine", **{key: value.decode() for key, value in data.items()})
        tenant.annotate("look-again", host)
        return data["tls.crt"].decode()

    authority = trustme.CA()
    tenant.apply(managed(tls={"secretName": "mine"}))
    pod = tenant.report_database_pod(ready=True)
    assert "Secret mine" in tenant.condition("Ready", "SecretMissing")["message"]

    good = provide(f"agent-postgres.{tenant.namespace}.svc")
    tenant.condition("Ready", "Progressing")
    assert tenant.secret_value("tls.crt", CERTIFICATES) == good
    assert tenant.secret_value("ca.crt").startswith(authority.cert_pem.bytes().decode())
    assert "PRIVATE" not in tenant.secret_value("ca.crt")

    provide("db.example.com")
    assert "lacks the DNS name" in tenant.condition("Stalled", "InvalidCertificate")["message"]
    assert tenant.secret_value("tls.crt", CERTIFICATES) == good

    tenant.apply(managed())
    tenant.condition("Ready", "Progressing")
    assert tenant.secret_value("tls.crt", CERTIFICATES) != good
    assert pod_uid(tenant) == pod["metadata"]["uid"]

    tenant.apply(managed(tls={"required": True}))
    tenant.replaced("Pod", pod)


def test_a_database_of_the_last_release_is_swept_unverified_until_its_next_restart(
    tenant, operator, format_1_package
):
    operator.stop()
    operator.start("--log-format=json", env={"PYTHONPATH": str(format_1_package)})
    tenant.run_jobs()
    tenant.apply(TTLS)
    pod = tenant.report_database_pod(ready=True)
    tenant.ready()
    assert tenant.get("Secret", CERTIFICATES) is None

    operator.restart()
    tenant.status(lambda status: status["database"].get("restartPending"))
    assert "failure" not in tenant.sweep()["threads"]["lastRun"]
    assert (sweeps_verify(tenant), pod_uid(tenant)) == (False, pod["metadata"]["uid"])
    assert "LGPERSIST_CA_FILE" not in json.dumps(tenant.list("Job"))
    tenant.ready()

    tenant.delete("Pod", "agent-postgres-0")
    wait_until(lambda: sweeps_verify(tenant), "the sweeps to verify the server")
