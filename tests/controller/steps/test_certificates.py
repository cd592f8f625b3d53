"""Issuing and renewing certificates, and judging those of a user."""

from datetime import UTC, datetime, timedelta

import pytest
import trustme

from langgraph_persistence.controller.steps import certificates
from langgraph_persistence.manifests.tls import KeyPair

HOST = "agent-postgres.shop.svc"
NONE = KeyPair(b"", b"")
NOW = datetime.now(UTC)


def pair(issued):
    chain = b"".join(each.bytes() for each in issued.cert_chain_pems)
    return KeyPair(chain, issued.private_key_pem.bytes())


def test_certificates_are_renewed_long_before_they_end_and_the_first_ca_file_stays_good():
    first = authority = certificates.current_authority(NONE, "shop/agent", NOW)
    server, servers, authorities = NONE, set(), set()
    for months in range(200):
        now = NOW + timedelta(days=30 * months)
        authority = certificates.current_authority(authority, "shop/agent", now)
        server = certificates.current_server(server, authority, [HOST], now)
        servers.add(server)
        authorities.add(authority)
        later = now + timedelta(days=360)
        assert certificates.why_unusable(server, first.certificate, HOST, later) is None
    assert (len(servers), len(authorities)) == (16, 2)


def test_a_damaged_ca_is_replaced_with_the_certificate_that_it_signed():
    old = certificates.current_authority(NONE, "shop/agent", NOW)
    server = certificates.current_server(NONE, old, [HOST], NOW)
    new = certificates.current_authority(old._replace(key=server.key), "shop/agent", NOW)
    assert new.certificate != old.certificate
    assert certificates.current_server(server, new, [HOST], NOW) != server


@pytest.mark.parametrize("key_type", trustme.KeyType)
@pytest.mark.parametrize("name", [HOST, "*.shop.svc"])
def test_a_users_certificate_may_come_through_an_intermediate(key_type, name):
    root = trustme.CA(key_type=key_type)
    server = pair(root.create_child_ca().issue_cert(name, key_type=key_type))
    assert certificates.why_unusable(server, root.cert_pem.bytes(), HOST, NOW) is None


def test_each_fault_of_a_users_certificate_is_named():
    root = trustme.CA()
    good, trusted = pair(root.issue_cert(HOST)), root.cert_pem.bytes()
    ended = root.issue_cert(HOST, not_after=NOW - timedelta(days=1))
    for server, authorities, words in [
        (good._replace(key=b"text"), trusted, "not in PEM"),
        (good._replace(key=root.private_key_pem.bytes()), trusted, "not the key"),
        (pair(root.issue_cert("db.example.com")), trusted, f"lacks the DNS name {HOST}"),
        (pair(ended), trusted, "valid only from"),
        (good, trustme.CA().cert_pem.bytes(), "lacks the root"),
        (good, good.certificate, "lacks the root"),
    ]:
        assert words in certificates.why_unusable(server, authorities, HOST, NOW)
