"""Each link from a page leads to a file of this repository, and to a heading that it has."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    page for glob in ("*.md", "docs/*.md", "clients/*/README.md") for page in ROOT.glob(glob)
)


@cache
def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text())


def links(page):
    for block in tokens(page):
        for token in block.children or ():
            if link := token.attrGet("href") or token.attrGet("src"):
                yield link


def anchors(page):
    """As GitHub makes them from headings."""
    blocks = tokens(page)
    headings = (blocks[at + 1] for at, it in enumerate(blocks) if it.type == "heading_open")
    return {re.sub(r"[^\w -]", "", it.content.lower()).replace(" ", "-") for it in headings}


def is_dead(link, page):
    url = urlsplit(link)
    if url.scheme:
        return False
    target = page.parent / url.path if url.path else page
    return not target.exists() or (url.fragment != "" and url.fragment not in anchors(target))


def test_no_link_is_dead():
    dead = [
        (str(page.relative_to(ROOT)), link)
        for page in PAGES
        for link in links(page)
        if is_dead(link, page)
    ]
    assert dead == []


@pytest.mark.parametrize("link", ["absent.md", "#absent", "docs/runs.md#absent"])
def test_a_dead_link_is_noticed(link):
    assert is_dead(link, ROOT / "README.md")


def test_the_readme_leads_to_every_page():
    linked = {ROOT / urlsplit(link).path for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - linked == set()
