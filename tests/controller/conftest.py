"""One cluster and one operator for all these tests, and a namespace for each."""

import pytest
from psycopg.conninfo import conninfo_to_dict

from devkit import release
from devkit.control_plane import ControlPlane
from langgraph_persistence.spec.resource import KIND
from tests.controller.operator_process import Operator
from tests.controller.tenant import Tenant, condition


@pytest.fixture(scope="session")
def cluster():
    """Not the shared control plane: the operator would act on other tests' resources."""
    unthrottled = ["--kube-api-qps=500", "--kube-api-burst=500"]
    with ControlPlane(audit=True, mutating_policies=True, controller_args=unthrottled) as cluster:
        release.install(cluster)
        yield cluster


@pytest.fixture(scope="session")
def api(cluster):
    with cluster.authority.client("admin") as client:
        yield client


@pytest.fixture(scope="session")
def operator_process(cluster):
    operator = Operator(cluster)
    yield operator
    operator.stop()


@pytest.fixture
def operator(operator_process):
    """Running with its usual options, whatever the test before did to it."""
    if operator_process.options != ():
        operator_process.restart()
    return operator_process


@pytest.fixture
def tenant(cluster, api, operator, database_uri):
    log_start = len(operator.log.read_text())
    with Tenant(cluster, api, database_uri) as tenant:
        yield tenant
        for resource in tenant.list(KIND):
            assert_status_contract(resource)
        log = operator.log.read_text()[log_start:]
        assert "Traceback" not in log, log
        published = [tenant.list(kind) for kind in (KIND, "Event", "Job", "Pod", "CronJob")]
        assert conninfo_to_dict(database_uri)["password"] not in f"{log}{published}"


def assert_status_contract(resource):
    status = resource["status"]
    if status == {"observedGeneration": -1}:
        return
    ready, reconciling, stalled = (
        condition(resource, kind) for kind in ("Ready", "Reconciling", "Stalled")
    )
    abnormal = [each for each in (reconciling, stalled) if each]
    assert [each["status"] for each in abnormal] == ([] if ready["status"] == "True" else ["True"])
    assert status["observedGeneration"] <= resource["metadata"]["generation"]
    for each in status["conditions"]:
        assert each["observedGeneration"] == status["observedGeneration"]
        assert each["reason"].isalnum()
        assert each["message"]
    if ready["status"] == "True":
        assert status["policy"]["installed"]["generation"] == status["observedGeneration"]
