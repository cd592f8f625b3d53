"""What a file may say, and how a mistake is named before it can delete anything."""

import pytest
import yaml

from tests.cli.harness import MONTH, config

HEAD = "apiVersion: langgraph-persistence.dev/v1alpha1\nkind: LangGraphPersistence\n"
NAMED = HEAD + "metadata: {name: agent}\n"


def spec_of(lgpersist, document, *options):
    printed = lgpersist("manifest", lgpersist.write(document), "--name", "agent", *options).out
    return yaml.safe_load(printed)["spec"]


def test_manifest_keeps_the_ttl_blocks_and_ignores_the_rest(lgpersist):
    threads = {"strategy": "keep_latest", "default_ttl": MONTH, "sweep_limit": 500}
    items = {"refresh_on_read": False, "default_ttl": 0.5}
    document = {
        "$schema": "https://langgra.ph/schema.json",
        "graphs": {"ttl": "./agent.py:graph"},
        "source": {"kind": "uv"},
        "env": {"API_KEY": "sk-private", "ttl": "1"},
        "a_key_of_the_future": {"x": 1},
        "checkpointer": {"backend": "custom", "path": "a.py:b", "serde": {}, "ttl": threads},
        "store": {"index": {"dims": 3, "embed": "a.py:c"}, "path": "a.py:d", "ttl": items},
    }
    assert spec_of(lgpersist, document) == {
        "checkpointer": {"ttl": threads},
        "store": {"ttl": items},
    }


def test_options_supply_what_a_langgraph_json_cannot_express(lgpersist):
    options = "--clock LastActivity --include-existing-threads --include-existing-items"
    options += " --enforce-default --dry-run-sweeps --secret db --schema chat"
    spec = spec_of(lgpersist, config(MONTH, MONTH), *options.split())
    assert spec["retention"] == {
        "threads": {"clock": "LastActivity", "includeExisting": True},
        "store": {"includeExisting": True, "enforceDefault": True},
        "dryRun": True,
    }
    assert spec["database"]["external"] == {
        "secretRef": {"name": "db", "key": "uri"},
        "schema": "chat",
    }


@pytest.mark.parametrize("name", ["y", "n", "no"])
def test_a_name_that_yaml_would_take_for_a_boolean_is_quoted(lgpersist, name):
    printed = lgpersist("manifest", lgpersist.write(config(MONTH)), "--name", name).out
    assert f"name: {name}\n" not in printed
    assert yaml.safe_load(printed)["metadata"]["name"] == name


def test_a_name_that_kubernetes_would_refuse_is_refused(lgpersist):
    file = lgpersist.write(config(MONTH))
    assert "metadata.name" in lgpersist.refuses("manifest", file, "--name", "My Agent")


def test_a_langgraph_json_with_no_ttl_is_accepted_with_a_warning(lgpersist):
    result = lgpersist("manifest", lgpersist.write(config()), "--name", "agent", "--json")
    assert result.json["spec"] == {}
    assert "nothing expires" in result.err


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('"30d"', 'is "30d"; give minutes as a number (30 days = 43200)'),
        ('"43200"', 'is "43200"; give minutes as a number'),
        ("true", "is true; give minutes as a number"),
        ("NaN", "give minutes as a number"),
        ("0", "is 0; give minutes above zero"),
        ("-5", "is -5; give minutes above zero"),
        ("525600001", "is 525600001; the limit is 525600000 minutes"),
        pytest.param("9" * 5000, "minutes", id="5000 digits"),
        ('1, "default_ttl": 43200', "is given twice"),
    ],
)
@pytest.mark.parametrize("section", ["checkpointer", "store"])
def test_a_bad_ttl_is_refused_by_name_in_both_kinds_of_file(lgpersist, section, written, expected):
    block = f'{{"{section}": {{"ttl": {{"default_ttl": {written}}}}}}}'
    for name, content, prefix in (
        ("a.json", block, ""),
        ("a.yaml", f"{NAMED}spec: {block}", "spec."),
    ):
        message = lgpersist.refuses("apply", lgpersist.write(content, name))
        assert message.startswith(f"{name}: {prefix}{section}.ttl.default_ttl is ")
        assert expected in message


@pytest.mark.parametrize("written", ["043200", "1:30", "0x10", ".nan", "43,200"])
def test_a_number_that_yaml_would_misread_is_refused(lgpersist, written):
    content = f"{NAMED}spec:\n  store:\n    ttl:\n      default_ttl: {written}\n"
    assert "give minutes as a number" in lgpersist.refuses("apply", "-", stdin=content.encode())


MISTAKES = {
    '"checkpoint": {"ttl": {}}': "checkpoint is not a known key; write checkpointer",
    '"Store": {}': "Store is not a known key; write store",
    '"memory": {"ttl": {}}': "memory is not a known key",
    '"ttl": {"default_ttl": 5}': "TTL settings go in checkpointer.ttl or store.ttl",
    '"store": {"tll": {"default_ttl": 5}}': "store.tll is not a known key; write ttl",
    '"store": {"TTL": 5}': "store.TTL is not a known key; write ttl",
    '"store": {"default_ttl": 5}': "TTL settings go in store.ttl",
    '"checkpointer": {"ttl": {}, "strategy": "keep_latest"}': "go in checkpointer.ttl",
    '"store": {"ttl": {"defaultTtl": 5}}': "defaultTtl is not a known key; write default_ttl",
    '"checkpointer": {"ttl": {"stratgy": null}}': "write strategy",
    '"checkpointer": {"ttl": {"strategy": "keep"}}': "should be 'delete' or 'keep_latest'",
    '"checkpointer": {"ttl": 43200}': "checkpointer.ttl is 43200; give a block",
    '"store": {"ttl": {"refresh_on_read": "no"}}': "give true or false",
    '"store": {"ttl": {"sweep_interval_minutes": 1.5}}': "give a whole number of minutes",
    '"store": {"ttl": {}}, "store": {}': "store is given twice",
    '"store": {"ttl": {}, "ttl": {}}': "store.ttl is given twice",
    '"retention": {"dryRun": true}': "retention has no place in a langgraph.json",
    '"dry_run": true': "dry_run has no place in a langgraph.json",
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_a_langgraph_json_is_named(lgpersist, mistake):
    file = lgpersist.write(f'{{"graphs": {{}}, {mistake}}}')
    assert MISTAKES[mistake] in lgpersist.refuses("apply", file)


def test_a_repeated_key_that_is_not_about_ttl_is_ignored(lgpersist):
    content = '{"//": "a", "//": "b", "store": {"ttl": {"default_ttl": 5}}}'
    assert spec_of(lgpersist, content) == {"store": {"ttl": {"default_ttl": 5}}}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (NAMED + "spec: {retention: {dry_run: true}}", "dry_run is not a known key; write dryRun"),
        (NAMED + "sepc: {}", "sepc is not a known key; write spec"),
        (NAMED + "spec: {}\nretention: {dryRun: true}", "retention is not a known key"),
        (NAMED.replace("v1alpha1", "v1") + "spec: {}", "apiVersion is"),
        (NAMED.replace("LangGraph", "Langgraph") + "spec: {}", "kind is"),
        (HEAD + "spec: {}", "metadata is missing"),
        (NAMED + "spec: {}\nspec: {}", "spec is given twice"),
    ],
)
def test_a_mistake_in_a_resource_is_named(lgpersist, content, expected):
    assert expected in lgpersist.refuses("apply", "-", stdin=content.encode())


def test_retention_options_need_a_file(lgpersist):
    assert "FILE" in lgpersist.refuses("report", "--include-existing-threads")
