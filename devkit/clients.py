"""Other releases of LangGraph and of ours than the environment's own, installed on first use."""

import fcntl
import hashlib
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from devkit import ROOT
from devkit.processes import run
from devkit.tools import CACHE

JS = (
    "@langchain/core@1.5.7",
    "@langchain/langgraph@1.8.3",
    "@langchain/langgraph-checkpoint-postgres@1.2.0",
)


def node_modules() -> Path:
    """LangGraph.js. A script finds it when it lies beside this directory, or a link to it."""
    options = ["--no-audit", "--no-fund", "--ignore-scripts", "--no-package-lock"]
    home = _once("js", JS, lambda home: run(["npm", "install", "--prefix", home, *options, *JS]))
    return home / "node_modules"


def python_packages(*pins: str, python: str = sys.executable) -> Path:
    """A directory for PYTHONPATH that holds `pins` and what they need."""
    pip = [sys.executable, "-m", "uv", "pip", "install", "--python", python, "--target"]
    version = sys.version if python == sys.executable else python
    return _once("python", (version, *pins), lambda home: run([*pip, home, *pins]))


def released_package(commit: str) -> Path:
    """A directory for PYTHONPATH that holds this project's package as of `commit`."""

    def extract(home: Path) -> None:
        run(["git", "-C", ROOT, "archive", "--output", home / "tar", f"{commit}:operator"])
        shutil.unpack_archive(home / "tar", home, "tar")

    return _once("released", (commit,), extract)


def _once(name: str, pins: tuple[str, ...], install: Callable[[Path], object]) -> Path:
    home = CACHE / "clients" / f"{name}-{hashlib.sha256(repr(pins).encode()).hexdigest()[:8]}"
    home.parent.mkdir(parents=True, exist_ok=True)
    with (home.parent / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / ".installed").exists():
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir()
            install(home)
            (home / ".installed").touch()
    return home
