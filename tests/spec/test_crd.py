"""What the API server accepts, and that the models accept exactly the same."""

import json
import secrets

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from devkit.processes import CommandError
from langgraph_persistence.controller.kube.kinds import RESOURCE
from langgraph_persistence.spec import crd
from langgraph_persistence.spec.resource import API_VERSION, KIND, Persistence, Spec

EXTERNAL = {"secretRef": {"name": "db"}}
SPEC_SCHEMA = crd.root_schema()["properties"]["spec"]


def manifest(spec, name=None):
    metadata = {"name": name or f"r{secrets.token_hex(4)}"}
    return {"apiVersion": API_VERSION, "kind": KIND, "metadata": metadata, "spec": spec}


def apply(cluster, resource):
    text = cluster.kubectl("apply", "--server-side", "-ojson", "-f-", input=json.dumps(resource))
    return json.loads(text)


def nested(path, value):
    for key in reversed(path.split(".")):
        value = {key: value}
    return value


@pytest.fixture(scope="module")
def api(served):
    with served.authority.client("admin") as client:
        yield client


def dry_run(api, resource):
    return api.post(RESOURCE.path("default"), params={"dryRun": "All"}, json=resource)


def model_accepts(resource):
    try:
        Persistence.model_validate(resource)
    except ValidationError:
        return False
    return True


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("checkpointer.ttl.default_ttl", "30d"),
        ("checkpointer.ttl.default_ttl", 0),
        ("checkpointer.ttl.default_ttl", True),
        ("checkpointer.ttl.strategy", "keep-latest"),
        ("store.ttl.sweep_interval_minutes", 1.5),
        ("retention.threads.clock", "created"),
        *(("retention.threads.history.keepLast", bad) for bad in (0, 2.5, "10", None)),
        ("retention.threads.history", {"keepLast": 1, "keepMinutes": -1}),
        ("retention.threads.rules", [{"name": "a", "match": {}}]),
        ("retention.threads.rules", [{"name": "a", "match": {"interrupted": False}}]),
        ("retention.threads.rules", [{"name": "a", "match": {"idPrefix": p}} for p in "bc"]),
        ("retention.dryRun", "true"),
        ("database", {"managed": {}, "external": EXTERNAL}),
        ("database.managed.storage.size", "10"),
        ("database.managed.image", "postgres; id"),
        ("database.managed.parameters", {"archive_command": "id"}),
        ("database.managed.parameters", {"Hba-File": "/tmp/x"}),
        ("database.managed.parameters", {"work_mem=1 --fsync": "off"}),
        ("database.managed.parameters", {"work_mem": "1MB\nfsync = off"}),
        ("database.managed.backup.destination", {}),
        ("database.managed.backup.destination", {"url": "s3://a", "claimName": "a"}),
        ("database.managed.restoreFrom", {"claimName": "a", "secretRef": {"name": "a"}}),
        ("database.managed.restoreFrom.url", "file:///data"),
        ("database.managed.restoreFrom.url", "s3://key:secret@bucket"),
        ("database.managed.restoreFrom.backup", "../other"),
        ("database.managed.backup.keep", 0),
        ("database.managed.backup.intervalMinutes", "1d"),
        ("database.external.secretRef.name", "other-namespace/db"),
    ],
)
def test_a_bad_value_is_refused_by_name(api, path, value):
    resource = manifest(nested(path, value))
    response = dry_run(api, resource)
    assert response.status_code == 422
    assert f"spec.{path}" in response.json()["message"]
    assert not model_accepts(resource)


@pytest.mark.parametrize(
    "tables",
    [
        [{"table": "checkpoints", "column": "thread_id"}],
        [{"table": "store", "column": "key", "schema": "public"}],
        [{"table": "ledger", "column": "thread_id", "schema": "langgraph_ttl"}],
        [{"table": "chats"}],
        [{"table": "", "column": "id"}],
        [{"table": f"chats{n}", "column": "id"} for n in range(21)],
    ],
)
def test_tables_that_also_delete_cannot_take_are_refused_by_name(api, tables):
    resource = manifest(nested("retention.threads.alsoDelete", tables))
    assert "spec.retention.threads.alsoDelete" in dry_run(api, resource).json()["message"]
    assert not model_accepts(resource)


def test_null_means_omitted_under_server_side_apply(served):
    full = {
        "checkpointer": {"ttl": {"strategy": "keep_latest"}},
        "store": {"ttl": {"default_ttl": 1}},
    }
    nulls = {"checkpointer": {"ttl": {"strategy": None}}, "store": None}
    apply(served, manifest(full, "nulls"))
    stored = Persistence.model_validate(apply(served, manifest(nulls, "nulls")))
    assert stored.spec == Spec.model_validate({"checkpointer": {"ttl": {}}})
    assert Persistence.model_validate(apply(served, manifest({}, "nulls"))).spec == Spec()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, {"database": {"external": EXTERNAL}}),
        ({"database": {"external": EXTERNAL}}, None),
        ({"database": {"external": EXTERNAL}}, {"database": {"managed": {}}}),
        (
            nested("database.external", EXTERNAL),
            nested("database.external", {**EXTERNAL, "schema": "a"}),
        ),
        (
            nested("database.external", {**EXTERNAL, "schema": "a"}),
            nested("database.external", EXTERNAL),
        ),
    ],
)
def test_the_kind_of_database_and_its_schema_are_immutable(served, before, after):
    name = apply(served, manifest(before))["metadata"]["name"]
    with pytest.raises(CommandError, match=r"spec\.database.*immutable"):
        apply(served, manifest(after, name))


def test_the_secret_of_an_external_database_may_change(served):
    name = apply(served, manifest(nested("database.external", EXTERNAL)))["metadata"]["name"]
    moved = nested("database.external", {"secretRef": {"name": "new"}, "schema": "public"})
    assert apply(served, manifest(moved, name))["spec"] == moved


def least(schema):
    """The smallest valid value."""
    if "password" in schema.get("properties", {}):
        return {"host": "a"}  # No single key is required, but a host is.
    if "idPrefix" in schema.get("properties", {}):
        return {"idPrefix": "a"}
    if "claimName" in schema.get("properties", {}):
        return {"url": "s3://a"}
    if "properties" in schema:
        return {key: least(schema["properties"][key]) for key in schema.get("required", [])}
    if schema.get("pattern", "").startswith("^(In|"):
        return "In"
    return {"array": [], "integer": 1, "string": "a"}[schema["type"]]


def with_one_typo(schema):
    """For each object in the schema, a value that has an unknown key in just that object."""
    if "items" in schema:
        yield from ([value] for value in with_one_typo(schema["items"]))
    elif "properties" in schema:
        yield {**least(schema), "typo": True}
        for key, field in schema["properties"].items():
            yield from ({**least(schema), key: value} for value in with_one_typo(field))


def test_an_unknown_key_at_any_depth_survives_the_api_server_and_is_refused_by_the_model(api):
    resources = [{**manifest({}), "typo": True}, *map(manifest, with_one_typo(SPEC_SCHEMA))]
    assert len(resources) > 40
    for resource in resources:
        stored = dry_run(api, resource).raise_for_status().json()
        with pytest.raises(ValidationError) as refusal:
            Persistence.model_validate(stored)
        assert [fault["loc"][-1] for fault in refusal.value.errors()] == ["typo"]


WORDS = "delete keep_latest Created Exists In 1Gi 0Gi 1.5G 500m 1e3 a a.b A -a a_b ssl port a_file"
ANYTHING = st.one_of(
    st.sampled_from([None, True, [], {}, [None], 0.5, -0.5, *WORDS.split(), "a\n", "é" * 63]),
    st.sampled_from([-1, 0, 1, 100, 101, 86_400, 86_401, 525_600_000, 525_600_001, 2**31, 10**16]),
    st.sampled_from([63, 64, 253, 254, 318, 513, 1025]).map(lambda length: "a" * length),
    st.text(max_size=5),
)


def leaves(schema, build=lambda value: value):
    """For each field, a strategy for a spec that is valid but for that field's value."""
    if "items" in schema:
        yield from leaves(schema["items"], lambda value: build([value]))
    if "additionalProperties" in schema:
        yield st.dictionaries(st.sampled_from(WORDS.split()), ANYTHING, max_size=2).map(build)
    for key, field in schema.get("properties", {}).items():
        yield from leaves(field, lambda value, key=key: build({**least(schema), key: value}))
    yield ANYTHING.map(build)


@settings(
    max_examples=1500, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
@given(spec=st.one_of(*leaves(SPEC_SCHEMA)))
def test_the_models_and_the_api_server_accept_the_same_specs(api, spec):
    resource = manifest(spec)
    response = dry_run(api, resource)
    # A schema can't describe all of a rule's match, so there the operator refuses more.
    if model_accepts(resource) or '"match"' not in json.dumps(spec):
        assert response.is_success == model_accepts(resource), response.text


@settings(max_examples=150, derandomize=True, deadline=None)
@given(name=st.from_regex(r"[a1-]a{0,1}(a{59})?[a1.-]{0,3}", fullmatch=True))
def test_the_models_and_the_api_server_accept_the_names_that_a_service_may_have(api, name):
    service = {"metadata": {"name": name}, "spec": {"ports": [{"port": 1}]}}
    allowed = api.post("/api/v1/namespaces/default/services?dryRun=All", json=service).is_success
    resource = manifest({}, name)
    assert (dry_run(api, resource).is_success, model_accepts(resource)) == (allowed, allowed)


@pytest.mark.parametrize("style", ["--server-side=false", "--server-side"])
@pytest.mark.parametrize("block", ["checkpointer", "store"])
@pytest.mark.parametrize(
    ("key", "value"),
    [("default_ttl", "7d"), ("default_ttl", "43200"), ("sweep_interval_minutes", "1h")],
)
def test_kubectl_apply_says_how_to_write_minutes(served, style, block, key, value):
    resource = manifest({block: {"ttl": {key: value}}})
    with pytest.raises(CommandError) as refusal:
        served.kubectl("apply", style, "-f-", input=json.dumps(resource))
    assert f"spec.{block}.ttl.{key}" in refusal.value.stderr
    assert "minutes, with no unit and no quotes (30 days = 43200)" in refusal.value.stderr


def test_a_quoted_boolean_is_refused_with_advice(api):
    response = dry_run(api, manifest({"suspend": "true"}))
    assert "true or false, with no quotes" in response.json()["message"]


KEYS = {"name": "db", "keys": {"password": "password"}}


@pytest.mark.parametrize(
    ("external", "words"),
    [
        ({"secretRef": KEYS}, "set host"),
        ({"secretRef": {"name": "db", "keys": {"host": "h"}}, "host": "h"}, "host in one place"),
        (EXTERNAL | {"host": "h"}, "need secretRef.keys"),
        (EXTERNAL | {"sslMode": "require"}, "need secretRef.keys"),
        ({"secretRef": KEYS | {"key": "uri"}, "host": "h"}, "key or keys"),
        ({"secretRef": KEYS, "host": "h", "sslMode": "verify-ca"}, "needs caSecretRef"),
        (EXTERNAL | {"caSecretRef": {"name": "ca"}, "systemCa": True}, "caSecretRef or systemCa"),
    ],
)
def test_connection_settings_that_do_not_fit_together_are_refused(api, external, words):
    resource = manifest(nested("database.external", external))
    assert words in dry_run(api, resource).json()["message"]
    with pytest.raises(ValidationError, match=words):
        Persistence.model_validate(resource)
