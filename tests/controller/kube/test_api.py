"""Which API servers the operator trusts."""

import ssl
from datetime import UTC, datetime, timedelta

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from kubernetes.aio.config import kube_config

from devkit.pki import Authority
from langgraph_persistence.controller.kube.api import Api, load_configuration, open_session

PEM = serialization.Encoding.PEM


def certificates_without_key_identifiers(host):
    """A CA and a server's key and certificate, as older clusters have them."""
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer, now = x509.Name.from_rfc4514_string("CN=kubernetes"), datetime.now(UTC)

    def sign(subject, subject_key, extension):
        builder = x509.CertificateBuilder(
            issuer, subject, subject_key.public_key(), x509.random_serial_number()
        )
        builder = builder.not_valid_before(now - timedelta(1)).not_valid_after(now + timedelta(1))
        return builder.add_extension(extension, False).sign(ca_key, hashes.SHA256())

    ca = sign(issuer, ca_key, x509.BasicConstraints(ca=True, path_length=None))
    names = x509.SubjectAlternativeName([x509.DNSName(host)])
    server = sign(x509.Name.from_rfc4514_string("CN=kube-apiserver"), key, names)
    private = key.private_bytes(
        PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return ca.public_bytes(PEM), private + server.public_bytes(PEM)


@pytest.fixture
def ask(tmp_path, monkeypatch):
    async def version(request):
        return web.json_response({"major": "1"})

    async def ask(*, certificate_for, trusted):
        ca, pem = certificates_without_key_identifiers(certificate_for)
        (tmp_path / "server.pem").write_bytes(pem)
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(tmp_path / "server.pem")
        application = web.Application()
        application.router.add_get("/version", version)
        server = Server(application)
        await server.start_server(ssl=tls)
        try:
            authority = Authority(tmp_path, f"https://localhost:{server.port}")
            if trusted:
                authority.certificate.write_bytes(ca)
            kubeconfig = authority.kubeconfig("operator", {"token": "any"})
            # The client reads KUBECONFIG once, when it is imported.
            monkeypatch.setattr(kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(kubeconfig))
            async with open_session(await load_configuration()) as session:
                return await Api(session, authority.server).get("/version")
        finally:
            await server.close()

    return ask


async def test_an_older_clusters_certificates_are_accepted(ask):
    assert await ask(certificate_for="localhost", trusted=True) == {"major": "1"}


@pytest.mark.parametrize(("host", "trusted"), [("localhost", False), ("elsewhere.test", True)])
async def test_another_ca_or_host_name_is_refused(ask, host, trusted):
    with pytest.raises(aiohttp.ClientConnectorCertificateError):
        await ask(certificate_for=host, trusted=trusted)
