"""Long names in several lines. Qt alone would not break “sp|P02768|ALBU_HUMAN”, but cut it."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

# Where to break: at spaces, failing that after punctuation, and last anywhere.
_PIECES = re.compile(r"\s*\S+\s*"), re.compile(r"[^_|;/-]*[_|;/-]*"), re.compile(".")
_MOST_LETTERS = 400


def in_lines(
    text: str,
    font: QFontMetrics,
    width: int,
    most: int = 4,
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle,
) -> list[str]:
    """The last of `most` lines may be cut."""

    def pieces(part: str, level: int) -> list[str]:
        if level == len(_PIECES) or measure(part.rstrip()) <= width:
            return [part]
        return [each for own in _PIECES[level].findall(part) for each in pieces(own, level + 1)]

    measure, lines = font.horizontalAdvance, [""]
    for part in pieces(text[:_MOST_LETTERS], 0):
        if lines[-1] and len(lines) < most and measure((lines[-1] + part).rstrip()) > width:
            lines.append("")
        lines[-1] += part
    lines[-1] = font.elidedText(lines[-1], cut, width + 1)
    return [line.rstrip() for line in lines]
