"""The images of the end-to-end tests, built without a registry.

Debian with conda-forge's Python stands in for the base image, and with its PostgreSQL for the
database's.
"""

import os
import platform
import ssl
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

from devkit import ROOT, postgres, tools
from devkit.processes import run

STORE = tools.CACHE / "images"
BASE = "localhost/base:e2e"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
PYTHON = f"localhost/python:{PYTHON_VERSION}"
SANDBOX = "localhost/sandbox:e2e"
OPERATOR = "localhost/langgraph-persistence-operator:e2e"
UPGRADED_OPERATOR = f"{OPERATOR}-next"
AGENT = "localhost/agent:e2e"
POSTGRES = {version: f"localhost/postgres:{version}" for version in (15, 18)}
UNVERSIONED = {15: "localhost/database:previous", 18: "localhost/database:current"}
"""The same images, under tags that show no version."""
FOR_TESTS = {
    "E2E_OPERATOR_IMAGE": OPERATOR,
    "E2E_UPGRADED_OPERATOR_IMAGE": UPGRADED_OPERATOR,
    "E2E_AGENT_IMAGE": AGENT,
    "E2E_POSTGRES_IMAGE": POSTGRES[18],
    "E2E_OTHER_POSTGRES_IMAGE": POSTGRES[15],
}


def buildah(*args: str | Path, check: bool = True) -> str:
    store = [f"--root={STORE}/store", f"--runroot={STORE}/run", "--storage-driver=overlay"]
    return run(["buildah", *store, *args], check=check).strip()


def is_built(image: str) -> bool:
    return bool(buildah("images", "--quiet", image, check=False))


def derive(image: str, parent: str, *config: str, add: tuple[Path, str] | None = None) -> None:
    container = buildah("from", "--pull-never", parent)
    if add:
        buildah("add", container, *add)
    buildah("config", *config, container)
    buildah("commit", "--rm", container, image)


def build_base() -> None:
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    run(["apt-get", "update"])
    targets = ["apt-get", "indextargets", "--format=$(REPO_URI)", f"Release: {suite}"]
    mirror = run([*targets, "Created-By: Packages"]).split()[0]
    files = STORE / "base.tar"
    # As in the official PostgreSQL image: an account with uid 999, and nss_wrapper for any other.
    account = "echo postgres:x:999:999::/var/lib/postgresql:/bin/sh >>$1/etc/passwd"
    contents = ["--variant=essential", "--include=ca-certificates,libnss-wrapper"]
    run(["mmdebstrap", *contents, f"--customize-hook={account}", suite, files, mirror])
    derive(BASE, "scratch", "--env=PATH=/usr/sbin:/usr/bin:/sbin:/bin", add=(files, "/"))
    files.unlink()


def build_with_packages(image: str, name: str, *packages: str) -> None:
    inside = Path("/opt", name)
    programs = tools.install(f"image-{name}", *packages, runs_at=inside)
    path = f"--env=PATH={inside}/bin:/usr/bin:/bin"
    derive(image, BASE, path, add=(programs.parent, str(inside)))


def build_dockerfile(image: str, context: Path) -> None:
    authorities = os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile
    buildah(
        *("bud", "--network=host", "--pull-never", f"--build-arg=BASE_IMAGE={PYTHON}"),
        *([f"--secret=id=ca-bundle,src={authorities}"] if authorities else []),
        f"--tag={image}",
        context,
    )


def build(archives: Path) -> None:
    """Write one archive for each image. Those with the project's code are always built anew."""
    print("Building the images", file=sys.stderr)
    STORE.mkdir(parents=True, exist_ok=True)
    archives.mkdir()
    if not is_built(BASE):
        build_base()
    if not is_built(PYTHON):
        build_with_packages(PYTHON, "python", f"python={PYTHON_VERSION}")

    recipes: dict[str, Callable[[], None]] = {
        OPERATOR: partial(build_dockerfile, OPERATOR, ROOT),
        AGENT: partial(build_dockerfile, AGENT, ROOT / "examples" / "agent"),
        SANDBOX: partial(derive, SANDBOX, BASE, "--user=65535", '--entrypoint=["sleep", "inf"]'),
        **{
            image: partial(build_with_packages, image, "postgresql", *postgres.packages(version))
            for version, image in POSTGRES.items()
        },
    }

    def export(number: int, image: str) -> None:
        if image in (OPERATOR, AGENT) or not is_built(image):
            recipes[image]()
        buildah("push", image, f"docker-archive:{archives}/{number}.tar:{image}")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(export, count(), recipes))
    buildah("rmi", "--prune")
