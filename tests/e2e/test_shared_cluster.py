"""A cluster that assigns user ids and injects sidecars."""

import pytest

from devkit import admission
from tests.e2e.tenant import DATABASE_POD


def test_database_and_jobs_work_with_an_assigned_user_and_a_sidecar(new_tenant, cluster, recorder):
    if "mutatingadmissionpolicies" not in cluster.kubectl("api-resources", "-oname"):
        pytest.skip("this cluster has no MutatingAdmissionPolicy")
    tenant = new_tenant("shared")
    with (
        admission.assigning_user_ids(cluster, tenant.namespace),
        admission.injecting_sidecar(cluster, tenant.namespace),
    ):
        tenant.apply_resource(checkpointer={"ttl": {"sweep_interval_minutes": 1440}})
        tenant.wait_ready()
        tenant.kubectl("annotate", "lgpersist/agent", "langgraph-persistence.dev/sweep-now=1")
        tenant.wait_for_message("ThreadsExpiring", "found no tables")
        tenant.wait_until(lambda: not tenant.list("jobs"), "the Jobs to end")

    assert int(tenant.kubectl("exec", DATABASE_POD, "--", "id", "-u")) == admission.FIRST_USER_ID
    assert tenant.sql("SELECT '[3,4]'::vector <-> '[0,0]'") == ["5"]
    pods = recorder.versions("pods", tenant.namespace)
    job_pods = [pod["spec"] for pod in pods if "job-name" in pod["metadata"]["labels"]]
    shapes = {(spec["securityContext"]["runAsUser"], len(spec["containers"])) for spec in job_pods}
    assert shapes == {(admission.FIRST_USER_ID, 2)}
    tenant.kubectl("delete", "lgpersist/agent")
