"""The namespaces' side: starts the cluster's programs, then the command that uses them."""

import json
import subprocess
import sys
from pathlib import Path

from devkit import tools
from devkit.control_plane import SERVICE_RANGE, ControlPlane
from devkit.node import ADDRESS, NAME, POD_RANGE, config, images
from devkit.processes import Daemon, run


def start_containerd(state: Path) -> None:
    (state / "cni").mkdir()
    (state / "cni" / "bridge.conflist").write_text(json.dumps(config.NETWORK))
    (state / "containerd.toml").write_text(config.containerd(state))
    daemon = Daemon(["containerd", f"--config={state}/containerd.toml"], state / "containerd.log")
    daemon.wait_until(Path(config.SOCKET).exists)
    for archive in sorted((state / "images").iterdir()):
        run([*config.CTR, "images", "import", archive])
        archive.unlink()
    run([*config.CTR, "images", "tag", images.OPERATOR, images.UPGRADED_OPERATOR])
    for version, other_name in images.UNVERSIONED.items():
        run([*config.CTR, "images", "tag", images.POSTGRES[version], other_name])


def start_node(cluster: ControlPlane, state: Path) -> None:
    # The node's programs act as the administrator: only the operator's rights are under test.
    login = f"--kubeconfig={cluster.kubeconfig}"
    settings = state / "kubelet.json"
    settings.write_text(json.dumps(config.kubelet(state, cluster.authority.certificate)))
    kubelet = cluster.start(
        "kubelet",
        login,
        f"--config={settings}",
        f"--root-dir={state}/kubelet",
        f"--cert-dir={state}/kubelet/pki",
        f"--node-ip={ADDRESS}",
    )
    kubelet.wait_until(lambda: cluster.get("node", NAME))
    cluster.start(
        "kube-proxy",
        login,
        "--proxy-mode=nftables",
        f"--cluster-cidr={POD_RANGE}",
        "--conntrack-max-per-core=0",  # leaves that limit of the whole machine alone
        "--oom-score-adj=0",
    )
    (state / "Corefile").write_text(config.corefile(cluster.kubeconfig))
    cluster.start(str(tools.coredns()), f"-conf={state}/Corefile")
    cluster.apply(*config.storage(state))
    cluster.kubectl("wait", "--for=condition=Ready", f"node/{NAME}", "--timeout=120s")
    kubelet.wait_until(lambda: not cluster.get("node", NAME)["spec"].get("taints"))


def main(state: Path, command: list[str]) -> int:
    print("Starting the cluster", file=sys.stderr)
    run([Path(__file__).with_name("isolate.sh"), state, NAME, ADDRESS, SERVICE_RANGE])
    start_containerd(state)
    directory = state / "control-plane"
    directory.mkdir()
    with ControlPlane(address=ADDRESS, directory=directory, mutating_policies=True) as cluster:
        start_node(cluster, state)
        given = {"E2E_KUBECONFIG": str(cluster.kubeconfig), **images.FOR_TESTS}
        return subprocess.call(command, env={**cluster.env, **given})


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
    except KeyboardInterrupt:
        sys.exit(130)
