"""Real Argo CD installs the chart and a resource from Git, and follows each commit."""

import os
import shutil

import pytest
import yaml

from devkit import CHART, ROOT, argocd, release
from devkit.job_runner import JobRunner
from devkit.processes import run, wait_until

EXAMPLES = ROOT / "examples"
WAVE = "argocd.argoproj.io/sync-wave"


def example(name):
    return next(yaml.safe_load_all((EXAMPLES / name).read_text()))


class Repository:
    """A Git repository, and the Applications that follow it."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        self.git("init", "--initial-branch=main")

    def git(self, *args):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        return run(["git", *author, *args], cwd=self.folder, env=env).strip()

    def commit(self, **files):
        (self.folder / "app").mkdir(exist_ok=True)
        for name, body in files.items():
            (self.folder / "app" / f"{name}.yaml").write_text(yaml.safe_dump(body) if body else "")
        self.git("add", "--all")
        self.git("commit", "--message=Change")

    def follow(self, application):
        application["spec"]["source"]["repoURL"] = self.folder.as_uri()
        self.cluster.apply(application)

    def wait_for(self, name):
        """Until the last commit's sync has ended, and no object differs from Git."""
        head, application = self.git("rev-parse", "HEAD"), ["application", name, "-n", "argocd"]

        def state():
            status = self.cluster.get(*application).get("status", {})
            operation = status.get("operationState", {})
            return (
                operation.get("syncResult", {}).get("revision"),
                operation.get("phase"),
                status.get("sync", {}).get("revision"),
                {each.get("status") for each in status.get("resources", [])},
                status.get("health", {}).get("status"),
            )

        refresh = "argocd.argoproj.io/refresh=normal"
        self.cluster.kubectl("annotate", "--overwrite", *application, refresh)
        try:
            wait_until(
                lambda: state() == (head, "Succeeded", head, {"Synced"}, "Healthy"),
                f"{name} to sync",
            )
        except TimeoutError as error:
            error.add_note(yaml.safe_dump(self.cluster.get(*application)["status"]))
            raise
        # A sync that failed once, as on an error in the health check, is retried silently.
        assert "retryCount" not in self.cluster.get(*application)["status"]["operationState"]


def report_pod_ready(cluster, namespace):
    """There is no node, so the test says what a kubelet would."""
    [pod] = wait_until(lambda: cluster.list("pods", "-n", namespace), f"the pod in {namespace}")
    status = '{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}'
    name = pod["metadata"]["name"]
    cluster.kubectl("patch", "pod", name, "-n", namespace, "--subresource=status", "-p", status)


@pytest.fixture(scope="module")
def repository(cluster, third_party_crds, require_program, tmp_path_factory):
    crds = third_party_crds("Argo CD", "app*-crd.yaml")
    for program in ("git", "ip", "unshare"):
        require_program(program)
    if not argocd.can_isolate():
        pytest.skip("Argo CD runs in a user namespace, which this system does not allow")
    repository = Repository(cluster, tmp_path_factory.mktemp("repository"))
    shutil.copytree(CHART, repository.folder / CHART.relative_to(ROOT))
    repository.commit()
    with argocd.running(cluster, crds):
        health_check = f"--patch-file={EXAMPLES}/argocd/health-check.yaml"
        cluster.kubectl("patch", "configmap", "argocd-cm", "-n", "argocd", health_check)
        repository.follow(example("argocd/operator.yaml"))
        report_pod_ready(cluster, release.NAMESPACE)
        repository.wait_for(release.NAME)
        yield repository


def test_each_commit_leaves_the_application_synced_and_healthy(cluster, repository, database_uri):
    def get(*args):
        return cluster.get("-n", "shop", *args)

    def sweeper():
        spec = get("cronjob", "agent-sweep-threads")["spec"]
        return spec["suspend"], '"default_ttl":43200' in str(spec)

    def restarts():
        return len(cluster.list("replicasets", "-n", "shop")) - 1

    def sync(**files):
        repository.commit(**files)
        repository.wait_for("agent")

    # In a later wave than the resource, so that each sync waits for the resource's health.
    workload = example("agent/deployment.yaml")
    workload["metadata"]["annotations"] = {WAVE: "1"}
    workload["spec"]["replicas"] = 0
    resource, edited = example("both.yaml"), example("both.yaml")
    for block in ("checkpointer", "store"):
        edited["spec"][block]["ttl"]["default_ttl"] = 1440
    application = example("argocd/operator.yaml")
    application["metadata"]["name"] = "agent"
    application["spec"]["source"] = {"path": "app", "targetRevision": "main"}
    application["spec"]["destination"]["namespace"] = "shop"

    with (
        release.local_operator(cluster),
        JobRunner(
            cluster, "shop", lambda pod: {"POSTGRES_URI": database_uri, "LGPERSIST_CA_FILE": ""}
        ),
    ):
        repository.commit(resource=resource, workload=workload)
        repository.follow(application)
        report_pod_ready(cluster, "shop")
        repository.wait_for("agent")
        assert (sweeper(), restarts()) == ((False, True), 0)

        sync(resource=edited)
        assert (sweeper(), restarts()) == ((False, False), 1)

        repository.git("revert", "--no-edit", "HEAD")
        repository.wait_for("agent")
        assert (sweeper(), restarts()) == ((False, True), 2)

        # The later wave changes too, so Argo CD can't skip it.
        workload["metadata"]["labels"]["release"] = "2"
        sync(resource=resource | {"spec": resource["spec"] | {"suspend": True}}, workload=workload)
        assert sweeper() == (True, True)

        sync(resource=resource)
        assert sweeper() == (False, True)

        claim = get("pvc", "agent-data")["metadata"]["uid"]
        sync(resource=None)
        wait_until(lambda: not get("cronjob", "agent-sweep-threads"), "the sweeper to go")
        assert get("lgpersist", "agent") is None
        assert get("pvc", "agent-data")["metadata"]["uid"] == claim
        assert get("secret", "agent-app")
        assert restarts() == 2
