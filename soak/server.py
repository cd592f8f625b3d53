"""The database under test, what can befall it, and a record of when that happened."""

import math
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import psycopg
from psycopg import sql

from devkit.postgres import Postgres, server_user
from devkit.processes import run, wait_until
from soak.disk import filled, small_disk
from soak.model.facts import APPLICATION, Span

Trouble = Literal["connection", "disk"]

SETTINGS = {
    "fsync": "on",
    "track_commit_timestamp": "on",
    "log_line_prefix": "%n [%a] ",
}
OTHERS = """
FROM pg_stat_activity
WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()
"""


class Server:
    def __init__(self, postgres: Postgres, disk: Path | None) -> None:
        self.postgres, self.disk = postgres, disk
        self._uri = postgres.create_database()
        self.name = self._uri.rpartition("/")[2]
        self.admin_uri = postgres.uri(self.name)
        self._troubles: list[tuple[Trouble, Span]] = []
        self._dump = postgres.directory / "dump"
        self._tables_dump = postgres.directory / "tables"
        self._roles: list[str] = []
        if disk:
            with psycopg.connect(postgres.admin_uri, autocommit=True) as admin:
                admin.execute(sql.SQL("CREATE TABLESPACE small LOCATION {}").format(str(disk)))
                move = sql.SQL("ALTER DATABASE {} SET TABLESPACE small")
                admin.execute(move.format(sql.Identifier(self.name)))

    def uri(self, actor: str) -> str:
        """Commands have a role of their own, which does not own the tables."""
        uri = self._uri if actor == APPLICATION else self.postgres.uri(self.name, self._roles[-1])
        return f"{uri}?application_name={actor}"

    def add_role(self) -> None:
        """The commands' next role, with what the manual asks for to take over from the last."""
        role = f"sweeper_{len(self._roles)}"
        member = "".join(f" IN ROLE {last}" for last in self._roles[-1:])
        with self.admin() as admin:
            admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{self.postgres.password}'{member}")
        self._roles.append(role)
        self._grant_rights()

    def _grant_rights(self) -> None:
        with self.admin() as admin:
            admin.execute(f"GRANT CREATE ON DATABASE {self.name} TO {self._roles[-1]}")
            admin.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {self._roles[-1]}")

    @contextmanager
    def role_revoked(self) -> Iterator[None]:
        """The role that owns our triggers loses its rights, and afterwards another takes over."""
        with self.admin() as admin:
            admin.execute(
                f"REVOKE ALL ON ALL TABLES IN SCHEMA public FROM {', '.join(self._roles)}"
            )
        yield
        self.add_role()

    @contextmanager
    def triggers_off(self) -> Iterator[None]:
        """For the application's new connections, as for those of replication."""
        with self.admin() as admin:
            admin.execute(f"ALTER ROLE {self.name} SET session_replication_role = replica")
            yield
            admin.execute(f"ALTER ROLE {self.name} RESET session_replication_role")

    def admin(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.admin_uri, autocommit=True)

    def troubled(self, trouble: Trouble, when: Span) -> bool:
        return any(kind == trouble and span.overlaps(when) for kind, span in self._troubles)

    def cut_connections(self) -> None:
        with self._causing("connection"), self.admin() as admin:
            admin.execute(f"SELECT pg_terminate_backend(pid, 5000) {OTHERS}")

    def crash(self) -> None:
        with self._causing("connection"):
            self.postgres.stop("immediate")
            self.postgres.start()

    def fill_disk(self, seconds: float) -> None:
        with self._causing("disk"):
            if self.disk:
                with filled(self.disk):
                    time.sleep(seconds)
            else:
                self._forbid_writes(seconds)

    def _forbid_writes(self, seconds: float) -> None:
        """A file size limit of zero fails every write, the log's too, so the server panics."""
        with self._causing("connection"):
            with self.admin() as admin:
                pids = [pid for (pid,) in admin.execute("SELECT pid FROM pg_stat_activity")]
            for pid in (self.postgres.pid, *pids):
                # As the server's user, since root in a container may not. A session can be gone.
                limit = ["prlimit", f"--pid={pid}", "--fsize=0"]
                run(limit, check=pid == self.postgres.pid, **server_user())
            time.sleep(seconds)
            self.crash()

    def dump(self) -> Span:
        return self._run_dump(self._dump)

    def restore(self) -> None:
        self.postgres.drop_database(self._uri)
        target = self.postgres.admin_uri
        self.postgres.run("pg_restore", "--create", "--exit-on-error", "-d", target, self._dump)
        self._grant_rights()

    def dump_tables(self) -> Span:
        return self._run_dump(self._tables_dump, "-t", "checkpoint*")

    def _run_dump(self, file: Path, *options: str) -> Span:
        began = time.time()
        self.postgres.run("pg_dump", "-Fc", "-Z0", *options, "-f", file, "-d", self.admin_uri)
        return Span(began, time.time())

    def restore_tables(self) -> None:
        options = "--clean", "--exit-on-error"
        self.postgres.run("pg_restore", *options, "-d", self.admin_uri, self._tables_dump)
        self._grant_rights()

    def await_silence(self) -> None:
        """The session of a killed process lives on until its statement ends."""
        with self.admin() as admin:
            wait_until(lambda: not admin.execute(f"SELECT {OTHERS}").rowcount, "sessions to end")

    def deadlocks(self) -> list[tuple[str, str]]:
        """The victim's `application_name` and the server's account, for each deadlock so far."""
        log = self.postgres.log.read_text(errors="replace")
        return re.findall(r"\[(\S*)\] ERROR:  deadlock detected\n(.*(?:\n\t.*)*)", log)

    @contextmanager
    def _causing(self, trouble: Trouble) -> Iterator[None]:
        began, place = time.time(), len(self._troubles)
        self._troubles.append((trouble, Span(began, math.inf)))
        yield
        self._troubles[place] = (trouble, Span(began, time.time()))


@contextmanager
def throwaway_server() -> Iterator[Server]:
    with Postgres(settings=SETTINGS) as postgres, small_disk(postgres.directory / "disk") as disk:
        try:
            yield Server(postgres, disk)
        finally:
            postgres.stop("immediate")
