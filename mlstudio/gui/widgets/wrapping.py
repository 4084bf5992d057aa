"""Long names in several lines. Qt alone would not break “sp|P02768|ALBU_HUMAN”, but cut it."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

_PIECES = re.compile(r"[(\[“]?[^\W_]+[^\w(\[“]*_*|.")
_MOST_LETTERS = 400


def in_lines(text: str, font: QFontMetrics, width: int, most: int = 4) -> list[str]:
    """Broken after spaces and punctuation if it can be. The last of `most` lines may be cut."""
    measure, lines = font.horizontalAdvance, [""]
    if len(text) <= _MOST_LETTERS and measure(text) <= width:
        return [text]
    for piece in _PIECES.findall(text[:_MOST_LETTERS]):
        for part in piece if measure(piece.rstrip()) > width else [piece]:
            if lines[-1] and len(lines) < most and measure((lines[-1] + part).rstrip()) > width:
                lines.append("")
            lines[-1] += part
    lines[-1] = font.elidedText(lines[-1], Qt.TextElideMode.ElideMiddle, width + 1)
    return [line.rstrip() for line in lines]
