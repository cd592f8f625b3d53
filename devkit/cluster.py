"""kubectl and Helm, bound to one cluster's kubeconfig so that neither can fall back to another."""

import json
import os
from pathlib import Path
from typing import Any

from devkit import tools
from devkit.processes import Command, run, wait_until

Object = dict[str, Any]


class Cluster:
    """Commands return their standard output, and raise `CommandError` unless `check=False`."""

    def __init__(self, kubeconfig: Path, scratch: Path) -> None:
        self.kubeconfig = kubeconfig
        self.directory = scratch
        self.bin = tools.kubernetes()

    @property
    def env(self) -> dict[str, str]:
        """The environment of a process that is to use this cluster."""
        return {
            **os.environ,
            "PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}",
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.directory / "kubectl"),
            "KUBERC": "off",
            **{
                f"HELM_{kind}_HOME": str(self.directory / "helm")
                for kind in ("CACHE", "CONFIG", "DATA")
            },
        }

    def run(self, command: Command, *, input: str = "", check: bool = True) -> str:
        return run(command, input=input, check=check, env=self.env)

    def kubectl(self, *args: str | Path, input: str = "", check: bool = True) -> str:
        return self.run([self.bin / "kubectl", *args], input=input, check=check)

    def helm(self, *args: str | Path, input: str = "", check: bool = True) -> str:
        return self.run([self.bin / "helm", *args], input=input, check=check)

    def apply(self, *objects: Object, namespace: str = "") -> None:
        listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        self.kubectl("apply", f"--namespace={namespace}", "-f", "-", input=listing)

    def get(self, *args: str) -> Any:
        """`kubectl get` as data, or None when there is no such object."""
        return json.loads(self.kubectl("get", *args, "--ignore-not-found", "-o", "json") or "null")

    def list(self, *args: str) -> list[Object]:
        return list(json.loads(self.kubectl("get", *args, "-o", "json"))["items"])

    def wait_for_crds(self) -> None:
        """Not `kubectl wait`, which fails on a CRD that is too new to have any condition."""

        def established(crd: Object) -> bool:
            conditions = crd["status"].get("conditions") or []
            return ("Established", "True") in {(c["type"], c["status"]) for c in conditions}

        wait_until(lambda: all(map(established, self.list("crd"))), "the CRDs to be established")
