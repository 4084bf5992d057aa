import re
from html import unescape
from urllib.parse import unquote, urlsplit

import pytest

from mlstudio.about.manual import pages, read_page
from mlstudio.resource_files import SHIPPED

DOCS = SHIPPED / "docs"


def broken_links(path):
    for link in re.findall(r'(?:href|src)="([^"]*)"', read_page("", path).html):
        address = urlsplit(unescape(link))
        if address.scheme == "https":
            continue
        target = (path.parent / unquote(address.path)).resolve() if address.path else path
        # Only docs/ is in the wheel and the bundle.
        if not target.is_file() or (path.parent == DOCS and not target.is_relative_to(DOCS)):
            yield link
        elif address.fragment:
            anchors = [section.anchor for section in read_page("", target).sections]
            yield from [link] * (unquote(address.fragment) not in anchors)


@pytest.mark.parametrize("path", [*SHIPPED.glob("*.md"), *DOCS.glob("*.md")], ids=lambda p: p.name)
def test_every_link_anchor_and_picture_resolves(path):
    assert list(broken_links(path)) == []


def test_a_missing_page_anchor_or_picture_is_noticed(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "# A\n## k-means, `Ward`\n## A\n[1](#k-means-ward) [](a.md#a-1) [](#b) [](b.md) ![](c.png)"
    )
    assert list(broken_links(page)) == ["#b", "b.md", "c.png"]


def test_the_readme_lists_every_page_once():
    assert sorted(page.path for page in pages()) == sorted(DOCS.glob("*.md"))
