"""Files as people save them, and the limits on them."""

import json

import pytest
import yaml

from langgraph_persistence.cli.input.documents import MAX_BYTES, MAX_DEPTH

CONFIG = """\
{
  "graphs": {"agent": "./agénte.py:graph"},
  "checkpointer": {"ttl": {"default_ttl": 43200, "sweep_interval_minutes": 60}}
}
"""
RESOURCE = """\
apiVersion: langgraph-persistence.dev/v1alpha1
kind: LangGraphPersistence
metadata:
  name: agent  # café
spec:
  checkpointer:
    ttl:
      default_ttl: 43200
      sweep_interval_minutes: 60
"""
NEIGHBOUR = "apiVersion: v1\nkind: ConfigMap\ndata: {since: 2024-13-45, ref: !Sub x, match: =}\n"
SAVED = {
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "as big-endian UTF-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "with CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "indented with tabs": lambda text: text.replace("  ", "\t").encode(),
    "with tabs after colons": lambda text: text.replace(": ", ":\t").encode(),
    "with blank lines first": lambda text: f"\n\n{text}".encode(),
    "with decimal points": lambda text: text.replace(" 60", " 60.0").encode(),
    "with an exponent": lambda text: text.replace("43200", "432e2").encode(),
}


@pytest.fixture
def clean(lgpersist):
    children = lgpersist("render", lgpersist.write(RESOURCE, "clean.yaml")).out
    assert "43200" in children
    return children


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    ("name", "text", "options"),
    [("langgraph.json", CONFIG, ["--name", "agent"]), ("agent.yaml", RESOURCE, [])],
    ids=["config", "resource"],
)
def test_a_file_means_the_same_however_it_was_saved(lgpersist, clean, saved, name, text, options):
    data = SAVED[saved](text)
    assert lgpersist("render", lgpersist.write(data, name), *options).out == clean
    assert lgpersist("render", "-", *options, stdin=data).out == clean


def test_the_resource_is_found_among_other_documents(lgpersist, clean):
    bundle = f"---\n{NEIGHBOUR}---\n# nothing\n---\n{RESOURCE}---\n{NEIGHBOUR}---\n"
    assert lgpersist("render", "-", stdin=bundle.encode()).out == clean


def test_the_resource_is_found_in_a_list_from_kubectl(lgpersist, clean):
    item = yaml.safe_load(RESOURCE) | {"status": {"observedGeneration": -1}}
    item["metadata"] |= {"resourceVersion": "7"}
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": [item]})
    assert lgpersist("render", "-", stdin=listed.encode()).out == clean


def test_a_key_may_override_one_that_it_merges_in(lgpersist, clean):
    merged = RESOURCE.replace("    ttl:\n", "    ttl:\n      <<: {default_ttl: 1}\n")
    assert lgpersist("render", "-", stdin=merged.encode()).out == clean


def test_two_resources_are_rendered_but_not_taken_for_one_policy(lgpersist):
    file = lgpersist.write(f"{RESOURCE}---\n{RESOURCE.replace('agent', 'other')}", "two.yaml")
    names = {each["metadata"]["name"] for each in lgpersist("render", file, "--json").json["items"]}
    assert {"agent-ttl", "other-ttl"} <= names
    assert "holds 2 resources (agent, other)" in lgpersist.refuses("apply", file)


def alias_bomb():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join(["a0: &a0 [x]", *levels])


UNREADABLE = {
    "is empty": ("a.json", " \n"),
    "line 1, column 14: remove the comma": ("a.json", '{"graphs": {}, }'),
    "line 2, column 1: JSON has no comments": ("a.json", "{\n// threads\n}"),
    "save it as UTF-8": ("a.json", CONFIG.encode("cp1252")),
    "is not a langgraph.json": ("package.json", '{"name": "x", "dependencies": {}}'),
    "holds no resource of kind LangGraphPersistence": ("a.yaml", NEIGHBOUR),
    "line 4, column 1: tabs and spaces": ("a.yaml", RESOURCE.replace("  name", "\tname")),
    "holds a no-break space": ("a.yaml", RESOURCE.replace("apiVersion: ", "apiVersion:\xa0")),
    "control character": ("a.yaml", RESOURCE + "\x1b"),
    "does not fit its !! tag": ("a.yaml", "a: !!bool perhaps"),
    "recursive": ("a.yaml", "a: &a [*a]"),
    "larger than the limit of 8 MiB": ("a.json", CONFIG + " " * MAX_BYTES),
    "past the limit of 500,000 keys and values": ("a.yaml", alias_bomb()),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(lgpersist, cause):
    name, content = UNREADABLE[cause]
    message = lgpersist.refuses("apply", lgpersist.write(content, name))
    assert message.startswith(name)
    assert cause in message


def test_a_missing_file_or_a_directory_is_named(lgpersist):
    assert (
        lgpersist.refuses("apply", "no.json") == "no.json can't be read: No such file or directory"
    )
    assert "Is a directory" in lgpersist.refuses("apply", ".")


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_nesting_is_allowed_up_to_the_limit_and_no_further(lgpersist, name):
    def nested(depth):
        return lgpersist.write(f'{{"graphs": {"[" * (depth - 1)}{"]" * (depth - 1)}}}', name)

    lgpersist("manifest", nested(MAX_DEPTH), "--name", "agent")
    assert "deeper than the limit of 100" in lgpersist.refuses("apply", nested(MAX_DEPTH + 1))
    assert "nest" in lgpersist.refuses("apply", nested(1_000_000))
