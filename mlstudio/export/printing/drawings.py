"""Each kind of mark on paper."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection

from mlstudio.export.paper import SMALLEST_TEXT
from mlstudio.export.printing.sheet import Sheet, ink, lettering
from mlstudio.figures import raster
from mlstudio.figures.labelling import place_labels
from mlstudio.figures.marks import (
    Area,
    Bars,
    Cells,
    Image,
    Labels,
    Lines,
    Mark,
    Points,
    ReferenceLine,
    Span,
)
from mlstudio.figures.palette import MUTED, Colour, Style
from mlstudio.figures.rulers import Rectangle

# Each marker with the factor that makes it look as large as a circle.
_MARKERS = {
    "circle": ("o", 1.0),
    "triangle": ("^", 1.05),
    "square": ("s", 0.88),
    "diamond": ("D", 0.85),
    "down": ("v", 1.05),
    "plus": ("P", 1.1),
    "cross": ("X", 1.1),
    "star": ("*", 1.4),
}
_THINNEST = 0.3  # Points. A press may lose a thinner line.
_MOST_VECTOR_MARKERS = 5_000  # With more, a drawing program would crawl.
_DENSITY_DPI, _CELL_DPI = 100, 150  # Coarse enough for a lone point or a rare row to be seen.


def marker_look(style: Style, size: float, scale: float) -> dict[str, Any]:
    """`size` is that on screen."""
    marker, factor = _MARKERS[style.marker]
    return {
        "linestyle": "none",
        "marker": marker,
        "markersize": size * scale * factor * 0.9,
        "markerfacecolor": "none" if style.hollow else ink(style.colour),
        "markeredgecolor": ink(style.colour) if style.hollow else "none",
        "markeredgewidth": 0.9 * scale * style.hollow,
    }


def line_look(colour: Colour, width: float, dashed: bool) -> dict[str, Any]:
    return {
        "color": ink(colour),
        "linewidth": max(width, _THINNEST),
        "linestyle": (0, (4, 3)) if dashed else "solid",
    }


class PrintedLayer:
    """One rectangle of a figure, with the marks in it."""

    def __init__(
        self, sheet: Sheet, box: Rectangle, view: tuple[Span, Span], inverted: tuple[bool, bool]
    ) -> None:
        self._sheet, self._box, self._view = sheet, box, view
        x, y = ((s[1], s[0]) if turned else s for s, turned in zip(view, inverted, strict=True))
        self._axes, self._ends = sheet.layer(box, x, y), (x, y)

    def draw(self, marks: Sequence[Mark]) -> None:
        for mark in marks:
            self._draw(mark)
        for artist in self._axes.get_children():  # Equal, so that they stay in the order drawn.
            artist.set_zorder(0)

    def _draw(self, mark: Mark) -> None:
        match mark:
            case Points() if len(mark.x) > raster.MOST_MARKERS:
                colours = [ink(style.colour) for style in mark.styles]
                self._draw(raster.points_image(mark, colours, self._view, self._dots(_DENSITY_DPI)))
            case Points():
                self._markers(mark)
            case Lines():
                self._lines(mark)
            case ReferenceLine():
                at = (mark.position,) * 2
                x, y = (at, self._view[1]) if mark.axis == "x" else (self._view[0], at)
                self._lines(Lines(x, y, mark.colour, width=1, dashed=mark.dashed))
            case Area():
                self._axes.fill(mark.x, mark.y, color=ink(mark.colour), alpha=mark.opacity, lw=0)
            case Bars():
                self._bars(mark)
            case Cells():
                if image := raster.cells_image(mark, self._view, self._dots(_CELL_DPI)):
                    self._draw(image)
            case Image():
                self._axes.imshow(
                    mark.rgba,
                    origin="lower",
                    extent=(*mark.x, *mark.y),
                    aspect="auto",
                    # Resampled here, since viewers would blur an image of one pixel a cell.
                    interpolation="bilinear" if mark.smooth else "nearest",
                )
            case Labels():
                self._labels(mark)

    def _dots(self, dpi: int) -> tuple[int, int]:
        per_point = min(dpi, self._sheet.dpi) / 72
        return max(1, int(self._box.width * per_point)), max(1, int(self._box.height * per_point))

    def _markers(self, mark: Points) -> None:
        x, y, groups = np.asarray(mark.x), np.asarray(mark.y), raster.style_positions(mark)
        for group in np.unique(groups):
            self._axes.plot(
                x[groups == group],
                y[groups == group],
                alpha=mark.opacity,
                rasterized=len(x) > _MOST_VECTOR_MARKERS,
                **marker_look(mark.styles[group], raster.marker_size(mark), self._sheet.scale),
            )

    def _lines(self, mark: Lines) -> None:
        x, y, width = np.asarray(mark.x, float), np.asarray(mark.y, float), mark.width
        if mark.pairs:
            width *= min(1, 40 / np.sqrt(len(x) + 1))  # A large tree's twigs would run together.
            x, y = (np.insert(v.reshape(-1, 2), 2, np.nan, axis=1).ravel() for v in (x, y))
        look = line_look(mark.colour, width * self._sheet.scale, mark.dashed)
        self._axes.plot(x, y, alpha=mark.opacity, **look)

    def _bars(self, mark: Bars) -> None:
        sides = np.array(np.broadcast_arrays(mark.left, mark.right, mark.bottom, mark.top), float)
        bars = PolyCollection(
            list(sides.T[:, [[0, 2], [1, 2], [1, 3], [0, 3]]]),
            facecolors=[ink(colour) for colour in _each(mark.colours, sides.shape[1])],
            edgecolors=ink(mark.outline) if mark.outline else "none",
            linewidths=self._sheet.scale * bool(mark.outline),
            alpha=mark.opacity,
        )
        self._axes.add_collection(bars, autolim=False)

    def _labels(self, mark: Labels) -> None:
        sheet, frame, (across, (bottom, top)) = self._sheet, self._box, self._ends
        size = max(sheet.text_size * mark.scale, min(sheet.text_size, SMALLEST_TEXT))

        def measure(text: str) -> tuple[float, float]:
            widths = list(map(lettering(size, mark.bold).width, text.split("\n")))
            return max(widths) + size * 0.3, len(widths) * size * 1.15

        places = place_labels(mark, (across, (top, bottom)), (frame.width, frame.height), measure)
        sheet.labels_left_out += places.count(None)
        for at in filter(None, places):
            if at.leader:
                x, y = np.add(at.leader, (frame.left, frame.top)).T
                sheet.page.plot(x, y, **line_look(MUTED, _THINNEST, dashed=False))
            left, top = frame.left + at.left + at.width / 2, frame.top + at.top
            colour, weight = mark.colour_of(at.index), "bold" if mark.bold else "normal"
            for number, line in enumerate(mark.texts[at.index].split("\n")):
                middle = top + (number + 0.5) * size * 1.15
                sheet.text(left, middle, line, size, "center", color=colour, weight=weight)


def _each(colours: Colour | Sequence[Colour], count: int) -> Sequence[Colour]:
    return [colours] * count if isinstance(colours, str) else colours
