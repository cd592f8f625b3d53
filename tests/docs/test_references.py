"""What the manual points at exists, and what exists is in the manual."""

import re

import pytest
import typer

from langgraph_persistence.cli import main
from langgraph_persistence.cli.input import documents
from langgraph_persistence.cli.output import summaries
from langgraph_persistence.spec import erasure, inventory, reports, ttl
from tests.docs import manual
from tests.docs.manual import PAGES, RECIPES, ROOT

each_page = pytest.mark.parametrize("page", PAGES + RECIPES, ids=lambda page: page.name)
CLI_PAGE = (ROOT / "docs/cli.md").read_text(encoding="utf-8")


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for link in manual.links(page):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in set(manual.anchors(target)), link


@each_page
def test_make_targets_exist(page):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    named = re.findall(r"(?:^|`)make ([a-z][\w-]*)", page.read_text(), re.MULTILINE)
    assert set(named) <= set(targets)


def test_the_readme_lists_every_page():
    linked = {(ROOT / link.partition("#")[0]) for link in manual.links(ROOT / "README.md")}
    assert set(PAGES[1:]) <= linked


@pytest.mark.parametrize(
    "model",
    [
        reports.Problem,
        reports.ApplyReport,
        reports.SweepReport,
        inventory.Inventory,
        inventory.ThreadHoldings,
        inventory.Bucket,
        inventory.LargeThread,
        summaries.ThreadTTLReport,
        summaries.ThreadDeleteReport,
        erasure.Receipt,
        summaries.UninstallReport,
    ],
)
def test_every_json_key_is_documented(model):
    documented = set(re.findall(r'[`"](\w+)[`"]', CLI_PAGE.partition("## JSON output")[2]))
    assert {field.alias for field in model.model_fields.values()} <= documented


def test_every_command_and_variable_is_documented():
    def walk(command, path):
        for name, inner in getattr(command, "commands", {}).items():
            yield from walk(inner, [*path, name])
        yield " ".join(path)
        yield from (parameter.envvar for parameter in command.params if parameter.envvar)

    for name in walk(typer.main.get_command(main.app), []):
        assert f"`{name}" in CLI_PAGE


def test_the_documented_limits_are_the_real_ones():
    assert f"| {documents.MAX_BYTES // 2**20} MiB |" in CLI_PAGE
    assert f"| {documents.MAX_DEPTH} levels |" in CLI_PAGE
    assert f"| {documents.MAX_YAML_VALUES:,} |" in CLI_PAGE
    assert f"| {ttl.MAX_MINUTES:,} minutes" in CLI_PAGE
