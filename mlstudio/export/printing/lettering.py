"""Measuring text, and making it fit."""

import re
from functools import lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

LEADING = 1.25
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


def plain(text: str) -> str:
    """On one line, and without the characters that an SVG file cannot hold."""
    return _CONTROLS.sub(" ", text)


@lru_cache(4096)
def width_of(text: str, size: float, bold: bool = False) -> float:
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    return float(text_to_path.get_text_width_height_descent(plain(text), font, ismath=False)[0])


def shortened(text: str, size: float, room: float) -> str:
    """From the middle, since names often differ only at one end."""
    shown, kept = text, min(len(text), 200)
    while kept > 1 and (width := width_of(shown, size)) > room + 0.01:
        kept = max(1, min(kept - 1, int(kept * room / width) + 1))
        shown = f"{text[: (kept + 1) // 2]}…{text[len(text) - kept // 2 :]}"
    return shown


def wrapped(text: str, size: float, room: float, bold: bool = False) -> list[str]:
    """Broken between words, but never within an equation such as “n = 12”."""
    lines: list[str] = []
    for word in filter(None, re.split(r"(?<!=) (?!=)", plain(text))):
        if lines and width_of(f"{lines[-1]} {word}", size, bold) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(shortened(word, size, room))
    return lines
