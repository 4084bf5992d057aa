"""One kind of drawing for each kind of mark. Each updates its pyqtgraph items in place."""

from functools import lru_cache
from operator import is_not
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from mlstudio.figures import raster
from mlstudio.figures.labelling import place_labels
from mlstudio.figures.marks import (
    Area,
    Bars,
    Cells,
    Image,
    Labels,
    Lines,
    Points,
    ReferenceLine,
    Span,
)
from mlstudio.figures.palette import Style
from mlstudio.gui.widgets.theme import Theme, colour, current_theme, fine_colour

View = tuple[Span, Span]
_DENSITY_CELL_PIXELS = 2
# Thick smooth lines cost thirty times more, which shows on a large dendrogram.
_MOST_SMOOTH_POINTS = 4000
# Each symbol with the factor that makes it look as large as a circle.
_SYMBOLS = {
    "circle": ("o", 1.0),
    "triangle": ("t1", 1.1),
    "square": ("s", 0.88),
    "diamond": ("d", 1.25),
    "down": ("t", 1.1),
    "plus": ("+", 1.2),
    "cross": ("x", 1.2),
    "star": ("star", 1.35),
}


class Drawing:
    follows_view = False  # It must be made again after a zoom or a resize.

    def __init__(self, box: pg.ViewBox, depth: int) -> None:
        self._box, self._depth = box, depth
        self._items: list[QGraphicsItem] = []

    def show(self, mark: Any, view: View) -> None:
        raise NotImplementedError

    def remove(self) -> None:
        self._keep(0)

    def _item(self, position: int, kind: type) -> Any:
        if position == len(self._items):
            self._items.append(item := kind())
            item.setZValue(self._depth)
            self._box.addItem(item, ignoreBounds=True)
        return self._items[position]

    def _keep(self, count: int) -> None:
        while len(self._items) > count:
            self._box.removeItem(self._items.pop())

    def _pixels(self, per_cell: float = 1) -> tuple[int, int]:
        size = self._box.size() / per_cell
        return max(1, int(size.width())), max(1, int(size.height()))


class MarkerDrawing(Drawing):
    """One item per style: far quicker than a brush per point."""

    def show(self, mark: Points, view: View) -> None:
        x, y = np.asarray(mark.x, float), np.asarray(mark.y, float)
        groups = raster.style_positions(mark)
        present = np.unique(groups)
        for position, group in enumerate(present):
            chosen = (groups == group) & np.isfinite(x) & np.isfinite(y)
            look = marker_look(mark.styles[group], raster.marker_size(mark), mark.opacity)
            self._item(position, pg.ScatterPlotItem).setData(x[chosen], y[chosen], **look)
        self._keep(len(present))


class _ImageItem(pg.ImageItem):
    smooth = False

    def __init__(self) -> None:
        super().__init__(axisOrder="row-major")

    def paint(self, painter: QPainter, *rest: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.smooth)
        super().paint(painter, *rest)


class ImageDrawing(Drawing):
    def show(self, mark: Any, view: View) -> None:
        if (image := self._image(mark, view)) is None:
            self._keep(0)
            return
        item = self._item(0, _ImageItem)
        item.smooth = image.smooth
        item.setImage(np.ascontiguousarray(image.rgba), autoLevels=False)
        item.setRect(
            QRectF(image.x[0], image.y[0], image.x[1] - image.x[0], image.y[1] - image.y[0])
        )
        item.setOpacity(min(1, mark.opacity / 0.85) if isinstance(mark, Points) else 1)

    def _image(self, mark: Any, view: View) -> Image | None:
        return mark


class DensityDrawing(ImageDrawing):
    follows_view = True

    _arrays: tuple[object, ...] = (None, None, None)
    _look: object = None

    def _image(self, mark: Points, view: View) -> Image:
        """Kept, since a selection only fades it."""
        names = [fine_colour(style.colour).name() for style in mark.styles]
        arrays = mark.x, mark.y, mark.groups
        look = names, view, self._pixels(_DENSITY_CELL_PIXELS)
        if look != self._look or any(map(is_not, arrays, self._arrays)):
            self._arrays, self._look, self._kept = arrays, look, raster.points_image(mark, *look)
        return self._kept


class CellDrawing(ImageDrawing):
    follows_view = True

    def _image(self, mark: Cells, view: View) -> Image | None:
        return raster.cells_image(mark, view, self._pixels())


class LineDrawing(Drawing):
    def show(self, mark: Lines, view: View) -> None:
        smooth = len(mark.x) <= _MOST_SMOOTH_POINTS
        # This kind of pen counts device pixels, which are smaller on a dense screen.
        width = mark.width * self._box.getViewWidget().devicePixelRatioF() if smooth else 1
        pen = pg.mkPen(fine_colour(mark.colour, mark.opacity), width=width)
        pen.setStyle(Qt.PenStyle.DashLine if mark.dashed else Qt.PenStyle.SolidLine)
        self._item(0, pg.PlotCurveItem).setData(
            np.asarray(mark.x, float),
            np.asarray(mark.y, float),
            pen=pen,
            antialias=smooth,
            connect="pairs" if mark.pairs else "finite",
        )


class RuleDrawing(LineDrawing):
    follows_view = True

    def show(self, mark: ReferenceLine, view: View) -> None:  # type: ignore[override]
        at = (mark.position, mark.position)
        x, y = (at, view[1]) if mark.axis == "x" else (view[0], at)
        width = 2 if mark.draggable else 1
        super().show(Lines(x, y, mark.colour, width=width, dashed=mark.dashed), view)


class AreaDrawing(Drawing):
    def show(self, mark: Area, view: View) -> None:
        item = self._item(0, QGraphicsPathItem)
        item.setPath(pg.arrayToQPath(np.asarray(mark.x, float), np.asarray(mark.y, float)))
        item.setPen(pg.mkPen(None))
        item.setBrush(colour(mark.colour, mark.opacity))


class _BarItem(pg.BarGraphItem):
    def __init__(self) -> None:
        super().__init__(x0=[0], x1=[0], y0=[0], y1=[0])


class BarDrawing(Drawing):
    def show(self, mark: Bars, view: View) -> None:
        sides = np.array(np.broadcast_arrays(mark.left, mark.right, mark.bottom, mark.top), float)
        colours = np.broadcast_to(np.array(mark.colours, str), sides.shape[1])
        distinct = np.unique(colours)
        pen = pg.mkPen(colour(mark.outline) if mark.outline else None)
        for position, name in enumerate(distinct):
            x0, x1, y0, y1 = sides[:, colours == name]
            self._item(position, _BarItem).setOpts(
                x0=x0, x1=x1, y0=y0, y1=y1, pen=pen, brush=colour(str(name), mark.opacity)
            )
        self._keep(len(distinct))


class _LabelItem(pg.GraphicsObject):
    """Plain text at a fixed size on screen. pyqtgraph's own text item takes one label each."""

    def __init__(self) -> None:
        super().__init__()
        self._mark, self._bounds = Labels((), (), ()), QRectF()

    def set_labels(self, mark: Labels, view: View) -> None:
        self.prepareGeometryChange()
        (left, right), (bottom, top) = view
        self._mark, self._bounds = mark, QRectF(left, bottom, right - left, top - bottom)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *rest: Any) -> None:
        mark, to_screen = self._mark, painter.transform()
        frame = to_screen.mapRect(self._bounds)
        painter.resetTransform()
        painter.translate(frame.topLeft())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        font = self.getViewWidget().font()
        font.setPointSizeF(font.pointSizeF() * mark.scale)
        font.setBold(mark.bold)
        painter.setFont(font)
        metrics, edges = painter.fontMetrics(), self._bounds

        def measure(text: str) -> tuple[float, float]:
            size = metrics.size(0, text)
            return size.width() + 6, size.height() + 2

        x, y = (edges.left(), edges.right()), (edges.top(), edges.bottom())
        ends = (x if to_screen.m11() > 0 else x[::-1]), (y if to_screen.m22() > 0 else y[::-1])
        for at in filter(None, place_labels(mark, ends, (frame.width(), frame.height()), measure)):
            if at.leader:
                painter.setPen(colour("muted", 0.7))
                painter.drawLine(*(QPointF(*end) for end in at.leader))
            painter.setPen(colour(mark.colour_of(at.index)))
            place = QRectF(at.left, at.top, at.width, at.height)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, mark.texts[at.index])


class LabelDrawing(Drawing):
    follows_view = True

    def show(self, mark: Labels, view: View) -> None:
        self._item(0, _LabelItem).set_labels(mark, view)


_DRAWINGS: dict[type, type[Drawing]] = {
    Points: MarkerDrawing,
    Lines: LineDrawing,
    ReferenceLine: RuleDrawing,
    Area: AreaDrawing,
    Bars: BarDrawing,
    Image: ImageDrawing,
    Cells: CellDrawing,
    Labels: LabelDrawing,
}


def drawing_for(mark: object) -> type[Drawing]:
    dense = isinstance(mark, Points) and len(mark.x) > raster.MOST_MARKERS
    return DensityDrawing if dense else _DRAWINGS[type(mark)]


def marker_look(style: Style, size: float, opacity: float = 1.0) -> dict[str, Any]:
    return _look(style, size, opacity, current_theme())


@lru_cache(maxsize=2048)
def _look(style: Style, size: float, opacity: float, theme: Theme) -> dict[str, Any]:
    """Kept, since pyqtgraph draws and stores a marker again for each new pen or brush."""
    symbol, factor = _SYMBOLS[style.marker]
    shade = fine_colour(style.colour, opacity)
    pen: QPen = pg.mkPen(None)
    if style.hollow:
        pen = pg.mkPen(shade, width=1.2)
    elif size >= 11:  # Large markers are handles, which must stand out from the points.
        pen = pg.mkPen(colour("paper" if style.colour == "ink" else "ink", opacity), width=1.4)
    brush = pg.mkBrush(None if style.hollow else shade)
    return {"symbol": symbol, "size": size * factor, "pen": pen, "brush": brush}


def paint_marker(painter: QPainter, centre: QPointF, style: Style, size: float) -> None:
    painter.save()
    painter.translate(centre)
    drawSymbol(painter, **marker_look(style, size))
    painter.restore()
