"""Lays out and zooms one figure: its main layer, strips and axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsView

from mlstudio.figures.extent import axis_span
from mlstudio.figures.lettering import Lettering
from mlstudio.figures.marks import Axis, Figure, Mark, Span
from mlstudio.figures.palette import INK, MUTED
from mlstudio.figures.rulers import Arrangement, Rectangle
from mlstudio.gui.canvas.drawings import View
from mlstudio.gui.canvas.layer import Layer
from mlstudio.gui.widgets.theme import colour

_MARGIN = 8

_CURSOR = 14  # Half its width, which is enough to go round a centroid.
_DEEPEST_ZOOM = 1e-6


class Plot(pg.GraphicsView):
    zoom_changed = Signal()

    def __init__(self) -> None:
        super().__init__(background=None)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)  # It would outlast a theme.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(120, 70)
        self.figure = Figure((), Axis(hidden=True), Axis(hidden=True))
        self.main = Layer(self)
        self.zoom: View | None = None
        self.key_cursor: tuple[float, float] | None = None
        self._marks: Sequence[Mark] = ()
        self._home: View = ((0, 1), (0, 1))
        self._strips: list[Layer] = []
        self.arrangement: Arrangement | None = None
        self._ready = True

    def show_figure(self, figure: Figure, marks: Sequence[Mark]) -> None:
        """`marks` are the figure's with the selection drawn in."""
        old, self.figure, self._marks = self.figure, figure, marks
        if figure is not old:
            self._home = (
                axis_span(figure.x, figure.marks, "x"),
                axis_span(figure.y, figure.marks, "y"),
            )
        if (figure.subject, figure.x, figure.y) != (old.subject, old.x, old.y):
            self.set_zoom(None)
        else:
            self._arrange()

    def set_zoom(self, view: View | None) -> None:
        self.zoom = view and (self._allowed(view[0], 0), self._allowed(view[1], 1))
        self._arrange()
        self.zoom_changed.emit()

    def zoom_about(self, pixel: QPointF, factor: float) -> None:
        """Over an axis or a strip, only that direction zooms."""
        rect, centre = self.main.rect, self.main.to_data(pixel)
        within = rect.left() <= pixel.x() <= rect.right(), rect.top() <= pixel.y() <= rect.bottom()
        x, y = (
            (at + (low - at) * factor, at + (high - at) * factor) if zooms else (low, high)
            for (low, high), at, zooms in zip(self.main.view, centre, within, strict=True)
        )
        self.set_zoom((x, y))

    def show_cursor(self, place: tuple[float, float] | None) -> None:
        self.key_cursor = place
        self.viewport().update()

    def named_strips(self) -> dict[str, Layer]:
        pairs = zip(self.figure.strips, self._strips, strict=False)
        return {strip.name: layer for strip, layer in pairs if strip.name}

    def pan(self, start: QPointF, end: QPointF) -> None:
        dx, dy = np.subtract(self.main.to_data(start), self.main.to_data(end))
        (left, right), (bottom, top) = self.main.view
        self.set_zoom(((left + dx, right + dx), (bottom + dy, top + dy)))

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # It takes whatever room the controls leave.

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "_ready" in vars(self):  # pyqtgraph calls this while it is being built.
            self._arrange()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._arrange()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_ready" in vars(self):
            for layer in (self.main, *self._strips):
                layer.clear()
            self._arrange()

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect.adjusted(-1, -1, 1, 1), colour("paper"))

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        painter.setFont(self.font())
        if self.arrangement:
            self.arrangement.draw_rulers(_Pen(painter, self.width()))
        if self.key_cursor and self.main.rect.contains(at := self.main.to_pixel(*self.key_cursor)):
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for name, width in (("paper", 4), ("ink", 2)):
                painter.setPen(QPen(colour(name), width))
                painter.drawRect(
                    QRectF(-_CURSOR, -_CURSOR, 2 * _CURSOR, 2 * _CURSOR).translated(at)
                )

    def _allowed(self, span: Span, which: int) -> Span:
        axis, (low, high) = (self.figure.x, self.figure.y)[which], self._home[which]
        if not axis.zoomable:
            return low, high
        width = span[1] - span[0]
        if axis.names is not None:  # There is nothing beyond the first and last name.
            width = min(max(width, 1), high - low)
            start = min(max(span[0], low), high - width)
            return start, start + width
        sensible = _DEEPEST_ZOOM < width / (high - low) < 1 / _DEEPEST_ZOOM
        return span if sensible else self.main.view[which]

    def _arrange(self) -> None:
        if not self.isVisible():
            return
        figure, width, height = self.figure, self.width(), self.height()
        metrics, size = QFontMetricsF(self.font()), self.fontInfo().pixelSize()
        font = Lettering(
            size, 0.75 * size, lambda t: metrics.horizontalAdvance(t) / size, MUTED, 12
        )
        self.arrangement = Arrangement(
            figure,
            self.zoom or self._home,
            Rectangle(4, _MARGIN, width - 6, height - _MARGIN - 4),
            font,
            (
                min(0.28 * height, 16 * size),
                min((0.35 if figure.strips else 0.5) * width, 32 * size),
            ),
            [strip.thickness for strip in figure.strips],
        )
        while len(self._strips) > len(figure.strips):
            self._strips.pop().remove()
        self._strips += [Layer(self) for _ in figure.strips[len(self._strips) :]]
        marks = self._marks, *(strip.marks for strip in figure.strips)
        layers = zip((self.main, *self._strips), marks, self.arrangement.panes, strict=True)
        for layer, own, pane in layers:
            layer.show(own, QRectF(*pane.box), pane.view, pane.inverted)
        self.viewport().update()


@dataclass
class _Pen:
    """Plain text: pyqtgraph's axes read labels as markup, and cannot turn long names."""

    painter: QPainter
    width: float

    def text(self, x: float, y: float, text: str, size: float, align: str, **look: Any) -> None:
        painter, metrics = self.painter, self.painter.fontMetrics()
        painter.save()
        painter.setPen(colour(look.get("color", INK)))
        painter.translate(x, y)
        painter.rotate(-look.get("rotation", 0))
        painter.scale(*[size / painter.fontInfo().pixelSize()] * 2)
        left = -metrics.horizontalAdvance(text) * {"left": 0, "center": 0.5, "right": 1}[align]
        painter.drawText(QPointF(left, (metrics.ascent() - metrics.descent()) / 2), text)
        painter.restore()

    def rule(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.painter.setPen(colour(MUTED))
        self.painter.drawLine(QLineF(x[0], y[0], x[1], y[1]))
