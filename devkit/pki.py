"""The certificates and kubeconfigs of a throwaway cluster."""

import json
import ssl
from pathlib import Path

import httpx
import trustme


class Authority:
    def __init__(self, directory: Path, server: str) -> None:
        self._ca = trustme.CA()
        self._directory = directory
        self.server = server
        self.certificate = directory / "ca.pem"
        self._ca.cert_pem.write_to_path(self.certificate)

    def issue(self, name: str, *hosts: str, user: str = "", group: str | None = None) -> Path:
        """Write a key and its certificate to `NAME.pem`."""
        path = self._directory / f"{name}.pem"
        issued = self._ca.issue_cert(
            *(hosts or [name]), common_name=user or name, organization_name=group
        )
        issued.private_key_and_cert_chain_pem.write_to_path(path)
        return path

    def login(self, name: str, user: str, group: str | None = None) -> Path:
        pem = str(self.issue(name, user=user, group=group))
        return self.kubeconfig(name, {"client-certificate": pem, "client-key": pem})

    def client(self, name: str) -> httpx.Client:
        """An HTTP client of the API server, with the rights of an earlier `login`."""
        tls = ssl.create_default_context(cafile=self.certificate)
        tls.load_cert_chain(self._directory / f"{name}.pem")
        return httpx.Client(base_url=self.server, verify=tls, trust_env=False, timeout=30)

    def kubeconfig(self, name: str, credentials: dict[str, str]) -> Path:
        cluster = {"server": self.server, "certificate-authority": str(self.certificate)}
        context = {"cluster": "throwaway", "user": name, "namespace": "default"}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "throwaway",
            "clusters": [{"name": "throwaway", "cluster": cluster}],
            "users": [{"name": name, "user": credentials}],
            "contexts": [{"name": "throwaway", "context": context}],
        }
        path = self._directory / f"{name}.kubeconfig"
        path.write_text(json.dumps(config))
        return path
