"""The database pod's own command, run as a local process with real PostgreSQL programs."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from devkit.postgres import hand_to_server, programs, server_user
from devkit.processes import Daemon, free_ports, run, wait_until
from langgraph_persistence.manifests import statefulset
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence

PASSWORD = 'it\'s-a-$(secret)\\ "é"'


class DatabasePod:
    def __init__(self, directory):
        self.volume = directory / "volume"
        (self.volume / "lost+found").mkdir(parents=True)
        hand_to_server(self.volume)
        self.data = self.volume / "pgdata"
        self.directory, self.log = directory, directory / "log"
        self.report = directory / "termination-log"
        [self.port] = free_ports(1)
        self.daemon = None

    def launch(self, password=PASSWORD, version=18, **managed):
        spec = {"database": {"managed": managed}}
        resource = Persistence.model_validate(
            {"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": "a"}, "spec": spec}
        )
        built = statefulset.build(resource, resource.spec.database.chosen, "image", "")
        [self.container] = built["spec"]["template"]["spec"]["containers"]
        self.env = {
            **{each["name"]: each.get("value") for each in self.container["env"]},
            "PATH": f"{programs(version)}{os.pathsep}{os.defpath}",
            "APP_PASSWORD": password,
            "PGDATA": str(self.data),
            "PGHOST": str(self.directory / "socket"),
            "PGPORT": str(self.port),
            "LISTEN_ADDRESSES": "127.0.0.1",
            "REPORT_FILE": str(self.report),
        }
        words = [*self.container["command"], *self.container["args"]]
        self.daemon = Daemon(
            [word.replace("$$", "$") for word in words], self.log, process_group=0, **self.inside()
        )

    def inside(self):
        return {"env": self.env, "cwd": self.directory, **server_user()}

    def start(self, **options):
        self.launch(**options)
        probe = self.container["readinessProbe"]["exec"]["command"]
        self.daemon.wait_until(lambda: subprocess.call(probe, **self.inside()) == 0)

    def refusal(self, **options):
        self.launch(**options)
        assert self.daemon.process.wait(90) == 1
        return self.report.read_text()

    def stop(self):
        run(self.container["lifecycle"]["preStop"]["exec"]["command"], **self.inside())
        assert self.daemon.process.wait(90) == 0

    def connect(self, password=PASSWORD, user="app"):
        return psycopg.connect(
            host="127.0.0.1",
            port=self.port,
            dbname="app",
            user=user,
            password=password,
            require_auth="scram-sha-256",
            autocommit=True,
        )

    def ask(self, query, password=PASSWORD):
        with self.connect(password) as connection:
            return connection.execute(query).fetchone()[0]


@pytest.fixture
def pod():
    directory = hand_to_server(Path(tempfile.mkdtemp(prefix="lgpersist-database-pod-")))
    pod = DatabasePod(directory)
    yield pod
    if pod.daemon.process.poll() is None:
        pod.daemon.stop(signal.SIGQUIT)
    shutil.rmtree(directory)


@pytest.mark.parametrize("version", [15, 18])
def test_a_new_volume_gives_an_owner_who_is_no_superuser_with_scram_and_pgvector(pod, version):
    pod.start(version=version, resources={"limits": {"memory": "256Mi"}})
    assert pod.ask("SELECT '[3,4]'::vector <-> '[0,0]'") == 5
    assert pod.ask("SELECT has_schema_privilege('public', 'CREATE')") is True
    assert pod.ask("SHOW is_superuser") == "off"
    assert pod.ask("SHOW shared_buffers") == "64MB"
    assert pod.ask("SHOW autovacuum_vacuum_scale_factor") == "0.02"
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
    refusal = pod.refusal(version=18)
    assert refusal.startswith("MajorVersionMismatch: The volume holds data of PostgreSQL 15, and")
    assert files() == before


def test_a_parameter_stays_one_value_and_a_wrong_one_is_named(pod):
    text = "a' -c work_mem=1GB $(PGUSER) $$ `id`; \\"
    assert 'parameter "work_men"' in pod.refusal(parameters={"work_men": "1MB"})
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
    assert "securityContext.runAsUser to 999." in pod.refusal()
