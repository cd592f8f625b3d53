"""A throwaway S3 server, SeaweedFS, that asks for keys and talks to nothing but itself."""

import json
import secrets
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx
import trustme
from obstore.exceptions import BaseError
from obstore.store import S3Store

from devkit import tools
from devkit.processes import Daemon, free_ports

BUCKET = "backups"


class S3Server:
    """It listens on loopback. With `address`, the S3 ports alone are there instead."""

    def __init__(self, address: str = "127.0.0.1") -> None:
        self._address = address
        self._key, self.secret_key = secrets.token_hex(10).upper(), secrets.token_hex(20)

    def __enter__(self) -> Self:
        program = tools.seaweedfs()
        self.directory = Path(tempfile.mkdtemp(prefix="lgpersist-s3-"))
        credentials = [{"accessKey": self._key, "secretKey": self.secret_key}]
        user = {"name": "test", "credentials": credentials, "actions": ["Admin", "Read", "Write"]}
        (self.directory / "s3.json").write_text(json.dumps({"identities": [user]}))
        parts = ("master", "volume", "filer", "s3")
        names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        names.append("s3.port.https")
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        authority, pem = trustme.CA(), self.directory / "server.pem"
        authority.issue_cert(self._address).private_key_and_cert_chain_pem.write_to_path(pem)
        self.https_variables = {
            "AWS_ENDPOINT_URL": f"https://{self._address}:{ports['s3.port.https']}",
            "LGPERSIST_STORAGE_CA": authority.cert_pem.bytes().decode(),
        }
        self.endpoint = f"http://{self._address}:{ports['s3.port']}"
        self._filer = f"http://127.0.0.1:{ports['filer.port']}"
        flags = {
            **ports,
            "dir": self.directory,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "s3.ip.bind": self._address,
            "s3.config": self.directory / "s3.json",
            "s3.cert.file": pem,
            "s3.key.file": pem,
            "s3.port.iceberg": 0,
            "s3.localSocket": self.directory / "s3.sock",
            "filer.localSocket": self.directory / "filer.sock",
            "master.telemetry": "false",
            "master.raftHashicorp": "true",
            "master.electionTimeout": "1s",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 64,
        }
        command = [str(program), "server", "-s3", *(f"-{k}={v}" for k, v in flags.items())]
        self._daemon = Daemon(command, self.directory / "s3.log", cwd=self.directory, env={})
        try:
            self._daemon.wait_until(self._takes_a_file)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._daemon.stop()
        shutil.rmtree(self.directory)

    def _takes_a_file(self) -> bool:
        with suppress(httpx.HTTPError, BaseError, OSError):
            httpx.post(f"{self._filer}/buckets/{BUCKET}/", trust_env=False)
            self.store("started").put("file", b"content")
            return True
        return False

    @property
    def variables(self) -> dict[str, str]:
        """What a user would put in the Secret."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": self._key,
            "AWS_SECRET_ACCESS_KEY": self.secret_key,
        }

    def store(self, prefix: str) -> S3Store:
        return S3Store(
            BUCKET,
            prefix=prefix,
            endpoint=self.endpoint,
            region="us-east-1",
            access_key_id=self._key,
            secret_access_key=self.secret_key,
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )

    def files(self, prefix: str) -> list[str]:
        return sorted(each["path"] for each in self.store(prefix).list().collect())

    def unfinished_uploads(self) -> int:
        headers = {"Accept": "application/json"}
        url = f"{self._filer}/buckets/{BUCKET}/.uploads/"
        response = httpx.get(url, headers=headers, trust_env=False)
        return len(response.json().get("Entries") or []) if response.is_success else 0
