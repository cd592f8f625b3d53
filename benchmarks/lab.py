"""A database to measure on, its throwaway copies, and the product run as its users run it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
from psycopg.rows import DictRow, dict_row

Connection = psycopg.Connection[DictRow]

SETTINGS = {
    "shared_buffers": "1GB",
    "maintenance_work_mem": "512MB",
    "max_wal_size": "16GB",
    # Or whoever runs first after small jobs would have to make the log's files.
    "min_wal_size": "2GB",
}
"""All else is as PostgreSQL ships, with `fsync` and `synchronous_commit` on."""


def connect(uri: str) -> Connection:
    """A connection as LangGraph's `from_conn_string` makes it."""
    return psycopg.connect(uri, autocommit=True, prepare_threshold=0, row_factory=dict_row)


def cpu_seconds(connection: Connection) -> float:
    """Of the server's process for this connection."""
    return int(Path(f"/proc/{connection.info.backend_pid}/schedstat").read_text().split()[0]) / 1e9


@dataclass(frozen=True)
class Lab:
    admin_uri: str
    uri: str

    @contextmanager
    def copy(self) -> Iterator[str]:
        server, name = self.uri.rsplit("/", 1)
        with psycopg.connect(self.admin_uri, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE copy TEMPLATE {name} OWNER {name} STRATEGY FILE_COPY")
            try:
                yield f"{server}/copy"
            finally:
                admin.execute("DROP DATABASE copy WITH (FORCE)")

    def settle(self) -> None:
        """Leaves the tables as autovacuum would, which index-only scans depend on."""
        with psycopg.connect(self.uri, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    mebibytes: float

    @property
    def report(self) -> Any:
        return json.loads(self.output)


def lgpersist(*args: str, uri: str = "", spec: object = None) -> Run:
    """Runs the command, with a resource that has `spec` on its standard input."""
    resource = {
        "apiVersion": "langgraph-persistence.dev/v1alpha1",
        "kind": "LangGraphPersistence",
        "metadata": {"name": "agent"},
        "spec": spec,
    }
    program = "from langgraph_persistence.cli.main import main; main()"
    return _run(program, args, uri, json.dumps(resource))


def script(name: str, *args: object, uri: str) -> Run:
    """Runs one of `scripts/`."""
    program = (Path(__file__).parent / "scripts" / f"{name}.py").read_text()
    return _run(program, [str(each) for each in args], uri)


def _run(program: str, args: Sequence[str], uri: str, standard_input: str = "") -> Run:
    with tempfile.NamedTemporaryFile("r") as peak:
        # The kernel's ru_maxrss would start at this process's size, so the child reads its own.
        save = f"open({peak.name!r}, 'w').write(open('/proc/self/status').read())"
        environment = os.environ | {"POSTGRES_URI": uri}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        began = time.perf_counter()
        done = subprocess.run(
            [
                sys.executable,
                "-c",
                f"import atexit; atexit.register(lambda: {save})\n{program}",
                *args,
            ],
            input=standard_input,
            env=environment,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - began
        if done.returncode:
            raise RuntimeError(f"{' '.join(args)}: {done.stderr}")
        return Run(done.stdout, seconds, peak_mebibytes(Path(peak.name)))


def peak_mebibytes(process_status: Path) -> float:
    fields = dict(line.split(":", 1) for line in process_status.read_text().splitlines())
    return int(fields["VmHWM"].split()[0]) / 1024
