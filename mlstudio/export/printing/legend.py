"""The legend, in lines of its own above the plot, where it covers no data."""

from collections.abc import Sequence

import numpy as np

from mlstudio.export.printing.drawings import line_look, marker_look
from mlstudio.export.printing.sheet import Sheet, ink, lettering
from mlstudio.figures.marks import ColourScale, Key, legend_groups
from mlstudio.figures.palette import gradient, rgb
from mlstudio.figures.ticks import round_ticks

Entry = Key | ColourScale
# In multiples of the text's size.
_LINE, _SCALE_LINE, _GAP, _BAR, _MARKER, _STROKE = 1.4, 2.4, 1.0, 10.0, 1.2, 2.0


class PrintedLegend:
    def __init__(self, entries: Sequence[Entry], room: float, size: float) -> None:
        self._room, self._size, self._font = room, size, lettering(size)
        self._lines: list[list[tuple[float, Entry]]] = []
        end = room
        for group in legend_groups(entries):
            # A column's keys share a line with another's only if all of them fit there.
            if end + sum(self._width(entry) + size * _GAP for entry in group) > room:
                end = room
            for entry in group:
                if end + (width := self._width(entry)) > room:
                    self._lines.append([])
                    end = 0
                self._lines[-1].append((end, entry))
                end += width + size * _GAP
            end += size * _GAP

    @property
    def height(self) -> float:
        return sum(map(self._line_height, self._lines))

    def draw(self, sheet: Sheet, left: float, top: float) -> None:
        for line in self._lines:
            middle = top + self._size * _LINE / 2
            for start, entry in line:
                if isinstance(entry, Key):
                    self._draw_key(sheet, entry, left + start, middle)
                else:
                    self._draw_scale(sheet, entry, left + start, middle)
            top += self._line_height(line)

    def _line_height(self, line: list[tuple[float, Entry]]) -> float:
        has_scale = any(isinstance(entry, ColourScale) for _, entry in line)
        return self._size * (_SCALE_LINE if has_scale else _LINE)

    def _swatch(self, entry: Entry) -> float:
        if isinstance(entry, ColourScale):
            return self._size * (_BAR + 2 * _GAP)
        stroke = entry.shape in ("line", "dashes")
        return self._size * (_STROKE if stroke else _MARKER) * (entry.style is not None)

    def _text(self, entry: Entry) -> str:
        text = entry.title if isinstance(entry, ColourScale) else entry.text
        shown = self._font.shortened(text, self._room - self._swatch(entry) - self._size)
        return shown + (":" if _is_heading(entry) else "")

    def _width(self, entry: Entry) -> float:
        return self._swatch(entry) + self._font.width(self._text(entry))

    def _draw_key(self, sheet: Sheet, key: Key, x: float, y: float) -> None:
        size = self._size
        sheet.text(x + self._swatch(key), y, self._text(key), size)
        if key.style is None:
            return
        if key.shape == "marker":
            sheet.page.plot(x + size * 0.4, y, **marker_look(key.style, 8, sheet.scale))
        elif key.shape == "patch":
            ends, half = (x, x + size * 0.85), size * 0.42
            sheet.page.fill_between(ends, y - half, y + half, color=ink(key.style.colour), lw=0)
        else:
            look = line_look(key.style.colour, 1.8 * sheet.scale, key.shape == "dashes")
            sheet.page.plot((x, x + size * (_STROKE - 0.4)), (y, y), **look)

    def _draw_scale(self, sheet: Sheet, scale: ColourScale, x: float, y: float) -> None:
        size, title = self._size, self._text(scale)
        sheet.text(x, y, title, size)
        left, length, bottom = (
            x + self._font.width(title) + size * _GAP,
            size * _BAR,
            y + size * 0.4,
        )
        extent = (left, left + length, bottom, y - size * 0.4)
        shades = rgb(gradient(scale.stops, 255))[None]
        sheet.page.imshow(shades, extent=extent, aspect="auto", interpolation="nearest")
        low, high = scale.span
        marked = round_ticks(scale.span, 5) if high > low else [(low, f"{low:g}")]
        widest = max(0.85 * self._font.width(text) for _, text in marked)
        for value, text in marked[:: 1 + int((widest + 2) * len(marked) / length)]:
            at = float(np.interp(value, (low, high), extent[:2]))
            sheet.rule((at, at), (bottom, bottom + size * 0.2))
            sheet.text(at, bottom + size * 0.8, text, size * 0.85, "center")


def _is_heading(entry: Entry) -> bool:
    return isinstance(entry, Key) and entry.style is None
