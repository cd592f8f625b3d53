"""Issues X.509 certificates, and says what is wrong with one."""

import ipaddress
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from langgraph_persistence.manifests.tls import KeyPair

# Each is renewed halfway, so databases and sweeps outlast a year without the operator.
AUTHORITY_LIFE = timedelta(days=7300)
SERVER_LIFE = timedelta(days=730)
_CLOCK_SKEW = timedelta(hours=1)
_UNREADABLE = (ValueError, TypeError, UnsupportedAlgorithm)


def current_authority(old: KeyPair, owner: str, now: datetime) -> KeyPair:
    """A renewal keeps the name and the key, so that the old certificate verifies new servers."""
    try:
        certificate = x509.load_pem_x509_certificate(old.certificate)
        key = serialization.load_pem_private_key(old.key, None)
    except _UNREADABLE:
        pass
    else:
        if isinstance(key, ec.EllipticCurvePrivateKey) and _belong_together(old):
            return _issue_authority(certificate.subject, key, now) if _is_due(old, now) else old
    # OpenSSL finds a CA by its name, and a bundle may hold this one beside the one it replaces.
    name = _name(f"{owner[:40]} CA {x509.random_serial_number() % 2**32:08x}")
    return _issue_authority(name, ec.generate_private_key(ec.SECP256R1()), now)


def current_server(old: KeyPair, authority: KeyPair, hosts: list[str], now: datetime) -> KeyPair:
    if not why_unusable(old, authority.certificate, hosts[0], now) and not _is_due(old, now):
        return old
    issuer = x509.load_pem_x509_certificate(authority.certificate)
    signer = serialization.load_pem_private_key(authority.key, None)
    assert isinstance(signer, ec.EllipticCurvePrivateKey)
    key = ec.generate_private_key(ec.SECP256R1())
    names = [*map(x509.DNSName, hosts), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
    builder = (
        _builder(_name("PostgreSQL"), key, SERVER_LIFE, now, is_authority=False)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )
    return _sign(builder, key, issuer.subject, signer)


def why_unusable(server: KeyPair, authorities: bytes, host: str, now: datetime) -> str | None:
    """What would stop PostgreSQL, or a client that verifies `host`, in the words of the Secret."""
    try:
        chain = x509.load_pem_x509_certificates(server.certificate)
        trusted = x509.load_pem_x509_certificates(authorities)
        if not _belong_together(server):
            return "tls.key is not the key of tls.crt"
        names = _dns_names(chain[0])
    except _UNREADABLE:
        return "tls.crt, tls.key or ca.crt is not in PEM, or the key has a password"
    if not {host, f"*.{host.partition('.')[2]}"} & names:
        return f"tls.crt lacks the DNS name {host}"
    link, unused = chain[0], [*trusted, *chain[1:]]
    while True:
        start, end = link.not_valid_before_utc, link.not_valid_after_utc
        if not start <= now <= end:
            return f"a certificate is valid only from {start:%Y-%m-%d} to {end:%Y-%m-%d %H:%M} UTC"
        if link in trusted and link.issuer == link.subject:
            return None
        issuer = next((each for each in unused if _has_signed(each, link)), None)
        if issuer is None:
            return "ca.crt lacks the root CA that tls.crt leads to"
        unused.remove(link := issuer)


def only_certificates(pem: bytes) -> bytes:
    """Some tools put the private key in the same file, and clients must not get that."""
    found = x509.load_pem_x509_certificates(pem)
    return b"".join(each.public_bytes(serialization.Encoding.PEM) for each in found)


def _has_signed(issuer: x509.Certificate, certificate: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(issuer)
    except (InvalidSignature, *_UNREADABLE):
        return False
    return True


def _dns_names(certificate: x509.Certificate) -> set[str]:
    """As in libpq and Python, the common name counts only where there is no DNS name."""
    names = [
        name
        for extension in certificate.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value.get_values_for_type(x509.DNSName)
    ]
    common = certificate.subject.get_attributes_for_oid(NameOID.COMMON_NAME)
    return {name.lower() for name in names or [str(each.value) for each in common]}


def _belong_together(pair: KeyPair) -> bool:
    # Checking an RSA key's arithmetic takes tens of milliseconds, and we never compute with it.
    key = serialization.load_pem_private_key(pair.key, None, unsafe_skip_rsa_key_validation=True)
    return key.public_key() == x509.load_pem_x509_certificate(pair.certificate).public_key()


def _is_due(pair: KeyPair, now: datetime) -> bool:
    certificate = x509.load_pem_x509_certificate(pair.certificate)
    return now - certificate.not_valid_before_utc > certificate.not_valid_after_utc - now


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _issue_authority(name: x509.Name, key: ec.EllipticCurvePrivateKey, now: datetime) -> KeyPair:
    return _sign(_builder(name, key, AUTHORITY_LIFE, now, is_authority=True), key, name, key)


def _builder(
    name: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    life: timedelta,
    now: datetime,
    *,
    is_authority: bool,
) -> x509.CertificateBuilder:
    """With the extensions that Python 3.13 and later insist on."""
    usage = x509.KeyUsage(
        digital_signature=True,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder()
        .subject_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + life)
        .add_extension(x509.BasicConstraints(ca=is_authority, path_length=None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _sign(
    builder: x509.CertificateBuilder,
    key: ec.EllipticCurvePrivateKey,
    issuer: x509.Name,
    signer: ec.EllipticCurvePrivateKey,
) -> KeyPair:
    signer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())
    builder = builder.issuer_name(issuer).add_extension(signer_id, critical=False)
    pem = serialization.Encoding.PEM
    return KeyPair(
        builder.sign(signer, hashes.SHA256()).public_bytes(pem),
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
    )
