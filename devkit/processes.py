"""Starting, awaiting and ending the processes of a throwaway server.

They stay in the caller's process group, so whatever ends the group ends them too.
"""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class CommandError(RuntimeError):
    def __init__(self, result: subprocess.CompletedProcess[str]) -> None:
        self.stderr = result.stderr
        command = " ".join(map(str, result.args))
        super().__init__(f"{command} exited with {result.returncode}:\n{result.stderr}")


def run(command: Command, *, check: bool = True, **options: Any) -> str:
    """Return the command's standard output."""
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if check and result.returncode:
        raise CommandError(result)
    return str(result.stdout)


def wait_until[T](probe: Callable[[], T | None], what: str, timeout: float = 90) -> T:
    """Return the probe's first true result."""
    deadline = time.monotonic() + timeout
    pause = 0.05
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 1)
    return result


def children(pid: int) -> list[int]:
    return [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def forget_ambient_servers() -> None:
    """Keep this process and its children from the user's own cluster and database."""
    for name in list(os.environ):
        if name.startswith(("PG", "POSTGRES_", "LGPERSIST_", "KUBERNETES_", "HELM_KUBE")):
            del os.environ[name]
    # Left unset, each of these would mean a file in the home directory.
    os.environ["KUBECONFIG"] = os.devnull
    os.environ["PGSERVICEFILE"] = os.devnull
    os.environ["PGPASSFILE"] = "/nonexistent"  # libpq warns about one that is not a plain file


def interrupt_once() -> None:
    """Make Ctrl-C, `kill` and a closed terminal all start a clean-up that no second one can cut."""

    def interrupt(*_: object) -> None:
        ignore_interrupts()
        raise KeyboardInterrupt

    for ending in ENDINGS:
        signal.signal(ending, interrupt)


def ignore_interrupts() -> None:
    for ending in ENDINGS:
        signal.signal(ending, signal.SIG_IGN)


class Daemon:
    """A background process that writes to a log file."""

    def __init__(self, command: Command, log: Path, **options: Any) -> None:
        self.log = log
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
            )

    def wait_until(self, probe: Callable[[], object], timeout: float = 120) -> None:
        """Wait for the probe, and fail with the end of the log if the process dies first."""

        def up() -> object:
            if self.process.poll() is not None:
                tail = self.log.read_text(errors="replace")[-3000:]
                raise RuntimeError(f"{self.log.stem} exited at start:\n{tail}")
            return probe()

        wait_until(up, f"{self.log.stem} to start", timeout)

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        self.process.send_signal(how)
        self.process.wait()
