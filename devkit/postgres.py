"""A throwaway PostgreSQL server with pgvector, on loopback, that asks for passwords."""

import os
import pwd
import secrets
import shutil
import signal
import stat
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

import psycopg
from psycopg import sql

from devkit import ROOT, tools
from devkit.processes import Command, Daemon, free_ports, run

SHUTDOWN = {"smart": signal.SIGTERM, "fast": signal.SIGINT, "immediate": signal.SIGQUIT}
ROOTS_CACHE = Path("/var/cache/langgraph-persistence-devkit")


def packages(version: int) -> tuple[str, ...]:
    return f"postgresql={version}", "pgvector"


def _server_reaches(folder: Path) -> bool:
    path = (folder, *folder.parents)
    return not server_user() or all(each.stat().st_mode & stat.S_IXOTH for each in path)


def programs(version: int) -> Path:
    """The `bin` directory of a PostgreSQL that the server's user can reach."""
    under = tools.CACHE if _server_reaches(ROOT) else ROOTS_CACHE
    return tools.install(f"postgresql-{version}", *packages(version), under=under)


def server_user() -> dict[str, Any]:
    """Options for `subprocess` that drop root, as which PostgreSQL refuses to run."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def hand_to_server(path: Path) -> Path:
    """Make the server's user the owner of a file or directory."""
    if user := server_user():
        os.chown(path, user["user"], user["group"])
    return path


class Postgres:
    """`settings` are read at each start. With `standby_of`, it streams from that server."""

    def __init__(
        self,
        version: int = 18,
        settings: Mapping[str, object] | None = None,
        *,
        standby_of: Postgres | None = None,
    ) -> None:
        self.version = version
        self.settings = dict(settings or {})
        self.bin = programs(version)
        self.password: str = standby_of.password if standby_of else secrets.token_hex(12)
        self._primary = standby_of
        self._server: Daemon | None = None

    def __enter__(self) -> Self:
        under = None if _server_reaches(Path(tempfile.gettempdir())) else "/tmp"
        self.directory = hand_to_server(Path(tempfile.mkdtemp("", "lgpersist-postgres-", under)))
        self.data = self.directory / "data"
        self.log = self.directory / "postgres.log"
        [self.port] = free_ports(1)
        try:
            self._create_data()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop("immediate")
        shutil.rmtree(self.directory)

    def _create_data(self) -> None:
        if self._primary:
            source = f"--dbname={self._primary.admin_uri}"
            self.run("pg_basebackup", source, "-D", self.data, "-R", "--checkpoint=fast", "-N")
            return
        password_file = self.directory / "password"
        password_file.write_text(self.password)
        self.run(
            *("initdb", "-D", self.data, "--username=postgres", "--auth=scram-sha-256"),
            f"--pwfile={hand_to_server(password_file)}",
            *("--encoding=UTF8", "--locale=C", "--no-sync"),
        )

    def run(self, program: str, *args: str | Path) -> str:
        """Run one of PostgreSQL's programs as the server's user."""
        return run([self.bin / program, *args], cwd=self.directory, **server_user())

    def start(self) -> None:
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": self.directory,
            **self.settings,
        }
        flags = [f"--{name}={value}" for name, value in settings.items()]
        command: Command = [self.bin / "postgres", "-D", self.data, *flags]
        self._server = Daemon(command, self.log, cwd=self.directory, **server_user())
        self.pid = self._server.process.pid
        address = ["--host=127.0.0.1", f"--port={self.port}", "--username=postgres"]
        probe: Command = [self.bin / "pg_isready", "--quiet", *address]
        self._server.wait_until(lambda: subprocess.call(probe) == 0)

    def stop(self, mode: Literal["smart", "fast", "immediate"] = "fast") -> None:
        """`immediate` is a crash: the next start recovers from the write-ahead log."""
        if self._server:
            self._server.stop(SHUTDOWN[mode])

    def promote(self) -> None:
        self.run("pg_ctl", "promote", "--wait", "-D", self.data)

    def uri(
        self, dbname: str = "postgres", user: str = "postgres", password: str | None = None
    ) -> str:
        user, password, dbname = (
            quote(part, safe="") for part in (user, password or self.password, dbname)
        )
        return f"postgresql://{user}:{password}@127.0.0.1:{self.port}/{dbname}"

    @property
    def admin_uri(self) -> str:
        return self.uri()

    def create_database(self) -> str:
        """Return the URI of a new database with `vector`, as its owner, who is no superuser."""
        name, password = f"app_{secrets.token_hex(4)}", secrets.token_hex(12)
        role = sql.Identifier(name)
        with psycopg.connect(self.admin_uri, autocommit=True) as admin:
            admin.execute(sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(role, password))
            admin.execute(sql.SQL("CREATE DATABASE {0} OWNER {0}").format(role))
        with psycopg.connect(self.uri(name), autocommit=True) as admin:
            admin.execute("CREATE EXTENSION vector")
        return self.uri(name, name, password)

    def drop_database(self, uri: str) -> None:
        name = sql.Identifier(str(psycopg.conninfo.conninfo_to_dict(uri)["dbname"]))
        with psycopg.connect(self.admin_uri, autocommit=True) as admin:
            admin.execute(sql.SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(name))
