"""The host's side: gets what needs the network, enters the namespaces and cleans up after them."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from devkit import tools
from devkit.node import images
from devkit.processes import ignore_interrupts, interrupt_once, run, wait_until

CGROUPS = Path("/sys/fs/cgroup")
DEBIAN_PACKAGES = {
    "buildah": "buildah",
    "containerd": "containerd",
    "/usr/lib/cni/bridge": "containernetworking-plugins",
    "ip": "iproute2",
    "iptables": "iptables",
    "mmdebstrap": "mmdebstrap",
    "nft": "nftables",
    "runc": "runc",
    "tini": "tini",
}


def install_debian_packages() -> None:
    missing = [name for program, name in DEBIAN_PACKAGES.items() if not shutil.which(program)]
    if missing:
        print(f"Installing Debian's {', '.join(missing)}", file=sys.stderr)
        run(["apt-get", "update"])
        install = ["apt-get", "install", "--yes", "--no-remove", "--no-install-recommends"]
        run([*install, *missing], env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


def create_cgroups(cleanup: ExitStack) -> list[Path]:
    """Below our own: the kubelet takes them for the root, and pods stay within our limits."""
    created = []
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, own = line.split(":", 2)
        if not controllers:
            continue
        group = CGROUPS / controllers.removeprefix("name=") / own[1:] / f"lgpersist-{os.getpid()}"
        group.mkdir()
        cleanup.callback(wait_until, lambda group=group: remove_cgroup(group), f"{group} to empty")
        if controllers == "cpuset":  # A new one has no CPUs, and so admits no process.
            for setting in ("cpuset.cpus", "cpuset.mems"):
                (group / setting).write_text((group.parent / setting).read_text())
        created.append(group)
    return created


def remove_cgroup(group: Path) -> bool:
    with suppress(OSError):
        for folder, _, _ in os.walk(group, topdown=False):
            Path(folder).rmdir()
    return not group.exists()


def main(command: list[str]) -> int:
    if not command:
        sys.exit("Usage: python -m devkit.node COMMAND...")
    if os.geteuid() != 0 or not (CGROUPS / "memory").is_dir() or not shutil.which("apt-get"):
        sys.exit(
            "The built-in node needs root, Debian and cgroup v1. Elsewhere, set E2E_KUBECONFIG "
            "to a throwaway cluster such as kind: see docs/contributing.md."
        )
    interrupt_once()
    install_debian_packages()
    tools.kubernetes()
    tools.coredns()
    tools.seaweedfs()
    with ExitStack() as cleanup:
        state = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lgpersist-node-"))
        images.build(Path(state) / "images")
        groups = create_cgroups(cleanup)

        def join_cgroups() -> None:
            for group in groups:
                (group / "cgroup.procs").write_text(str(os.getpid()))

        # When a pid namespace's init ends, so does each process, mount and interface inside.
        namespaces = ["--net", "--mount", "--pid", "--ipc", "--uts", "--cgroup", "--mount-proc"]
        inside = [sys.executable, "-m", "devkit.node.inside", state, *command]
        unshare = ["unshare", *namespaces, "--fork", "--kill-child", "tini", "--", *inside]
        node = cleanup.enter_context(subprocess.Popen(unshare, preexec_fn=join_cgroups))
        cleanup.callback(node.kill)
        cleanup.callback(ignore_interrupts)
        return node.wait()


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
