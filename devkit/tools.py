"""Programs from conda-forge, installed on first use, so that nobody needs root or a conda tool."""

import asyncio
import fcntl
import hashlib
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

lazy import rattler

from devkit import ROOT

CACHE = ROOT / ".cache"
KUBERNETES = "1.34"


def install(name: str, *specs: str, under: Path = CACHE, runs_at: Path | None = None) -> Path:
    """Return the `bin` directory of a prefix that holds `specs`.

    Conda packages have their prefix written into them: `runs_at` is for one that will be moved.
    """
    # The hash gives changed specs, and a checkout that was moved, a prefix of their own.
    digest = hashlib.sha256(repr((specs, str(under), str(runs_at))).encode()).hexdigest()[:8]
    prefix = under / "tools" / f"{name}-{digest}"
    installed = prefix / ".installed"
    if not installed.exists():
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not installed.exists():
                print(f"Installing {', '.join(specs)} (first use only)", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                # In a thread, because the caller may already run an event loop.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _install(specs, prefix, under, runs_at)).result()
                installed.touch()
    return prefix / "bin"


async def _install(specs: tuple[str, ...], prefix: Path, cache: Path, runs_at: Path | None) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=cache / "packages",
        show_progress=False,
        alternative_target_prefix=runs_at,
    )


def kubernetes() -> Path:
    """etcd, the control plane, the node's programs, kubectl and Helm."""
    parts = (f"kubernetes-{part}={KUBERNETES}" for part in ("server", "node", "client"))
    return install("kubernetes", *parts, "kubernetes-helm=4", "etcd=3")


def coredns() -> Path:
    return install("coredns", "coredns=1") / "coredns"


def seaweedfs() -> Path:
    return install("seaweedfs", "seaweedfs=4") / "weed"
