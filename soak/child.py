"""One `lgpersist` process. It is forked with its imports done, so that sweeps can be frequent."""

import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

import psycopg

from langgraph_persistence.cli.main import main
from langgraph_persistence.retention.connection.queries import CONSTANTS
from soak import policies, witness

PRELOADED = [
    __name__,
    "langgraph_persistence.cli.commands.connection",
    "langgraph_persistence.cli.input.selectors",
    "langgraph_persistence.cli.output.receipts",
    "langgraph_persistence.cli.output.result",
    "langgraph_persistence.cli.output.summaries",
    "langgraph.checkpoint.postgres",
]


class Doom(NamedTuple):
    """SIGKILL, `delay` seconds after the database first shows `actor` changing something."""

    admin_uri: str
    actor: str
    delay: float


def lgpersist(arguments: list[str], environment: dict[str, str], doom: Doom | None) -> None:
    os.environ.update(environment)
    CONSTANTS["quiet_period"] = f"interval '{policies.QUIET_SECONDS} s'"
    CONSTANTS["grace_period"] = f"interval '{policies.GRACE_SECONDS} s'"
    sys.argv = ["lgpersist", *arguments]
    with Path(environment["LGPERSIST_REPORT_FILE"]).with_suffix(".log").open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    if doom:
        # From in here, because the soak's own threads are too busy to hit a window of milliseconds.
        sys.setswitchinterval(0.0005)
        admin = psycopg.connect(doom.admin_uri, autocommit=True)
        admin.execute("SET client_connection_check_interval = 100")
        threading.Thread(target=_kill_at_work, args=(admin, doom), daemon=True).start()
    main()


def _kill_at_work(admin: psycopg.Connection, doom: Doom) -> None:
    if witness.await_work(admin, doom.actor, 60):
        time.sleep(doom.delay)
        os.kill(os.getpid(), signal.SIGKILL)
