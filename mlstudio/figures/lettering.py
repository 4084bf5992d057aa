"""Making text fit, on screen and on paper alike."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mlstudio.figures.palette import INK, Colour

LEADING = 1.25


@dataclass(frozen=True)
class Lettering:
    size: float
    smallest: float
    measure: Callable[[str], float]  # The width of a text at a size of 1.
    colour: Colour = INK  # Of ticks.
    step: float = 0.1  # Numbers get room in steps of this, so that a live plot does not jitter.

    def width(self, text: str) -> float:
        return self.size * self.measure(text)

    def shortened(self, text: str, room: float) -> str:
        """From the middle, since names often differ only at one end."""
        shown, kept = text, min(len(text), 200)
        while kept > 1 and (width := self.width(shown)) > room + 0.01:
            kept = max(1, min(kept - 1, int(kept * room / width) + 1))
            shown = f"{text[: (kept + 1) // 2]}…{text[len(text) - kept // 2 :]}"
        return shown

    def wrapped(self, text: str, room: float, most: int = 1000) -> list[str]:
        """Broken between words, but not within “n = 12”; and a long name at its separators."""
        lines: list[str] = []
        for word in filter(None, re.split(r"(?<!=)[\x00- ](?!=)", text)):
            parts = re.split(r"(?<=[-_;,/|:])(?=.)", word) if self.width(word) > room else [word]
            for part in (f" {parts[0]}", *parts[1:]):
                if lines and (len(lines) == most or self.width(lines[-1] + part) <= room):
                    lines[-1] += part
                else:
                    lines.append(part.lstrip())
        return [self.shortened(line, room) for line in lines]
