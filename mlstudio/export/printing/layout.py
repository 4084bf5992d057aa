"""Shares the page out among the title, legend, strips, axes, plot and caption."""

import math

from mlstudio.core.messages import InputError
from mlstudio.export.paper import MILLIMETRE, SMALLEST_TEXT, Paper
from mlstudio.export.printing.drawings import PrintedLayer
from mlstudio.export.printing.legend import PrintedLegend
from mlstudio.export.printing.sheet import Sheet, lettering
from mlstudio.figures.extent import axis_span
from mlstudio.figures.lettering import LEADING
from mlstudio.figures.marks import Cells, Figure, Strip
from mlstudio.figures.palette import MUTED
from mlstudio.figures.rulers import CUT_SHORT, Arrangement, Rectangle

_MARGIN = 3.0
_LEAST_PLOT = 15.0


class PrintLayout:
    def __init__(self, figure: Figure, paper: Paper) -> None:
        self._figure, self._paper, self._size = figure, paper, (size := paper.text_size)
        self._width = width = paper.width * MILLIMETRE - 2 * _MARGIN
        self._small = max(size * 0.86, min(size, SMALLEST_TEXT))
        self._title = lettering(size, bold=True).wrapped(figure.title, width)
        self._caption = lettering(self._small).wrapped(figure.caption, width)
        self._legend = PrintedLegend(figure.legend, width, size)
        self._home = axis_span(figure.x, figure.marks, "x"), axis_span(figure.y, figure.marks, "y")
        top = _MARGIN + len(self._title) * size * LEADING + self._legend.height + size * 0.6
        foot = (len(self._caption) + 0.4) * self._small * LEADING if self._caption else 0
        self.height = paper.height or paper.tallest  # Millimetres.
        beside, wrapping = width * (0.38 if figure.strips else 0.45), 0.0
        most = min(beside, 0.3 * self.height * MILLIMETRE), beside
        font, strips = lettering(size), list(map(self._thickness, figure.strips))
        for turns_left in reversed(range(1 if paper.height else 4)):
            outer = Rectangle(_MARGIN, top, width, self.height * MILLIMETRE - top - foot - _MARGIN)
            self._inner = inner = Arrangement(figure, self._home, outer, font, most, strips)
            if turns_left:
                if figure.y.names and CUT_SHORT in inner.omissions:  # Each gets two lines.
                    wrapping = 2.6 * font.smallest * (self._home[1][1] - self._home[1][0])
                plot = max(self._suited_height(inner.panes[0].box.width), wrapping)
                suited = top + inner.taken + plot + foot
                self.height = min(math.ceil((suited + _MARGIN) / MILLIMETRE), paper.tallest)
        self.omissions = inner.omissions
        if min(inner.panes[0].box[2:]) <= _LEAST_PLOT:
            raise InputError(
                "This leaves no room for the plot. Make it larger or its text smaller."
            )

    def draw(self, sheet: Sheet) -> None:
        figure = self._figure
        for number, line in enumerate(self._title):
            middle = _MARGIN + (number + 0.5) * self._size * LEADING
            sheet.text(_MARGIN, middle, line, self._size, weight="bold")
        self._legend.draw(sheet, _MARGIN, _MARGIN + len(self._title) * self._size * LEADING)
        for number, line in enumerate(self._caption, -len(self._caption)):
            middle = sheet.height - _MARGIN + (number + 0.5) * self._small * LEADING
            sheet.text(_MARGIN, middle, line, self._small, color=MUTED)
        marks = figure.marks, *(strip.marks for strip in figure.strips)
        for own, pane in zip(marks, self._inner.panes, strict=True):
            PrintedLayer(sheet, *pane).draw(own)
        self._inner.draw_rulers(sheet)

    def _thickness(self, strip: Strip) -> float:
        """Trees give way on a narrow page, but tracks stay as thick as their names."""
        narrow = 1 if strip.across.names else min(1, self._width / self._size / 60)
        return strip.thickness * self._size / 13 * narrow

    def _suited_height(self, width: float) -> float:
        """Of the plot itself."""
        figure, size = self._figure, self._size
        across, up = (high - low for low, high in self._home)
        usual = min(0.75 * width, 20 * size + 0.2 * width)
        if figure.equal_scales:
            return width * min(max(up / across, 0.55), 0.9)
        if figure.y.names is None:
            return width if figure.x.span and figure.x.span == figure.y.span else usual
        if figure.x.names == figure.y.names:
            return width
        if not any(isinstance(mark, Cells) for mark in figure.marks):
            return max(up, 3) * size * (1.7 if up > 6 else 2.8)
        # A line for every row, unless the names would not fit on any page.
        named = up * SMALLEST_TEXT < self._paper.tallest * MILLIMETRE
        return max(up * size, min(usual, up * size * 3)) if named else 1.1 * width
