"""The folder through which we meet the container that has PostgreSQL's programs.

A dump goes through the pipe `dump`. A pipe ends the same way whether its writer finished or was
killed, so a writer that finished first makes the file `complete`. `result` is a second pipe, on
which a restore says how far it is.
"""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, NoReturn

from langgraph_persistence.spec.errors import ProblemError
from langgraph_persistence.spec.reports import Reason

START_SECONDS = 600


class Pipes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.complete = folder / "complete"

    def open(self, name: str, mode: Literal["rb", "wb"]) -> IO[bytes]:
        """Waits for the other container. Do it first: after that, each sees the other's end."""
        path = self.folder / name
        with suppress(FileExistsError):
            os.mkfifo(path)
            # A cluster may give the containers different user ids.
            path.chmod(0o666)
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(START_SECONDS)
        try:
            return path.open(mode)
        finally:
            signal.alarm(0)

    def failure(self, otherwise: Reason, program: str) -> ProblemError:
        """What the script wrote before it ended, as `Reason: message`."""
        with suppress(OSError, ValueError):
            text = (self.folder / "error").read_text(errors="replace")
            reason, _, message = text.partition(": ")
            return ProblemError(Reason(reason), message)
        message = f"{program} was killed before it finished; its container may be out of memory"
        return ProblemError(otherwise, message)


def _give_up(*_: object) -> NoReturn:
    raise ProblemError(Reason.CONTAINER_NOT_STARTED, "the container `postgres` did not start")
