"""The manual as data: its pages, their fenced examples, their links and their headings."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
RECIPES = sorted(ROOT.glob("docs/recipes/*.md"))


class Example(NamedTuple):
    language: str
    title: str | None
    """The file that it stands for, from a fence such as ```json title="langgraph.json"."""
    text: str


def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    for token in _tokens(page):
        if token.type == "fence":
            title = re.search(r'title="(.+)"', token.info)
            language = token.info.partition(" ")[0] or "console"
            yield Example(language, title and title[1], token.content)


def commands(example):
    """The lines of a shell example, with continuations joined."""
    text = example.text.replace("\\\n", " ")
    if example.language == "console":
        return re.findall(r"^\$ (.*)", text, re.MULTILINE)
    if example.language == "crontab":
        return re.findall(r"/bin/(lgpersist [^>]*)", text)
    return text.splitlines() if example.language in ("sh", "bash") else []


def links(page):
    for token in _tokens(page):
        for child in token.children or []:
            if target := child.attrs.get("href") or child.attrs.get("src"):
                yield target


def anchors(page):
    """As GitHub makes them."""
    for opening, heading in pairwise(_tokens(page)):
        if opening.type == "heading_open":
            yield re.sub(r"[^\w\- ]", "", heading.content.lower()).replace(" ", "-")
