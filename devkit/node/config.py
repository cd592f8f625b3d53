"""The settings of the node's programs, and its storage."""

from collections.abc import Iterator
from pathlib import Path

from devkit.cluster import Object
from devkit.node import ADDRESS, NAME, POD_RANGE, images

SOCKET = "/run/lgpersist/containerd.sock"
CTR = ["ctr", f"--address={SOCKET}", "--namespace=k8s.io"]
VOLUMES = 30

NETWORK = {
    "cniVersion": "1.0.0",
    "name": "pods",
    "plugins": [
        {
            "type": "bridge",
            "bridge": "cni0",
            "isDefaultGateway": True,
            "hairpinMode": True,
            "ipam": {"type": "host-local", "subnet": POD_RANGE, "gateway": ADDRESS},
        }
    ],
}


def containerd(state: Path) -> str:
    return f"""
version = 2
root = "{state}/containerd"  # not /var/lib, as overlayfs can't be the upper layer of another
disabled_plugins = ["io.containerd.internal.v1.opt"]  # it would create /opt/containerd
[grpc]
address = "{SOCKET}"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{images.SANDBOX}"
restrict_oom_score_adj = true  # lowering a score needs CAP_SYS_RESOURCE, which root may lack
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "{state}/cni"
"""


def kubelet(state: Path, authority: Path) -> Object:
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "address": ADDRESS,
        "containerRuntimeEndpoint": f"unix://{SOCKET}",
        "authentication": {"x509": {"clientCAFile": str(authority)}},
        "clusterDNS": [ADDRESS],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "failSwapOn": False,
        "failCgroupV1": False,
        "oomScoreAdj": 0,
        "volumePluginDir": f"{state}/flexvolume",
        # The host's disk may look full, and an image that is removed can't be pulled again.
        "evictionHard": {
            "memory.available": "100Mi",
            "nodefs.available": "0%",
            "imagefs.available": "0%",
        },
        "imageGCHighThresholdPercent": 100,
        "syncFrequency": "10s",
    }


def corefile(kubeconfig: Path) -> str:
    return f"""
.:53 {{
  bind {ADDRESS}
  errors
  kubernetes cluster.local in-addr.arpa {{
    kubeconfig {kubeconfig} throwaway
  }}
}}
"""


def storage(state: Path) -> Iterator[Object]:
    """A default class and, as there is no provisioner, a pool of volumes that serve once each."""
    yield {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {
            "name": "standard",
            "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
        },
        "provisioner": "kubernetes.io/no-provisioner",
        "volumeBindingMode": "WaitForFirstConsumer",
    }
    for number in range(VOLUMES):
        folder = state / "volumes" / str(number)
        # As on a newly formatted disk.
        (folder / "lost+found").mkdir(mode=0o700, parents=True)
        yield volume(f"volume-{number}", "standard", folder)


def volume(name: str, class_name: str, folder: Path) -> Object:
    this_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [NAME]}
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": name},
        "spec": {
            "storageClassName": class_name,
            "capacity": {"storage": "100Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": str(folder)},  # hostPath would ignore fsGroup
            "nodeAffinity": {
                "required": {"nodeSelectorTerms": [{"matchExpressions": [this_node]}]}
            },
        },
    }
