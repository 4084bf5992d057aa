"""The hard words, read from the manual's glossary."""

import re
from functools import cache

from mlstudio.resource_files import SHIPPED


@cache
def glossary() -> dict[str, str]:
    text = (SHIPPED / "docs" / "glossary.md").read_text("utf-8")
    return dict(re.findall(r"^\| \*\*(.+?)\*\* \| (.+?) \|$", text, re.MULTILINE))


def hard_words(text: str) -> list[str]:
    """Those in a text, also in the plural. “Fold change” is one word, and no fold."""
    found = {each.casefold() for each in _any_word().findall(text)}
    return [word for word in glossary() if word.casefold() in found]


@cache
def _any_word() -> re.Pattern[str]:
    longest_first = sorted(glossary(), key=len, reverse=True)
    return re.compile(rf"\b({'|'.join(map(re.escape, longest_first))})s?\b", re.IGNORECASE)
