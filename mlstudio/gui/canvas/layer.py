"""One rectangle of a plot with the marks in it."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from mlstudio.core.arrays import Floats
from mlstudio.figures.marks import Mark, Numbers
from mlstudio.gui.canvas.drawings import Drawing, View, drawing_for


class Layer:
    def __init__(self, plot: pg.GraphicsView) -> None:
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        plot.scene().addItem(self.box)
        self.rect = QRectF(0, 0, 1, 1)
        self.view: View = ((0, 1), (0, 1))
        self._inverted = (False, False)
        self._shown: list[tuple[Mark, Drawing]] = []

    def show(
        self, marks: Sequence[Mark], rect: QRectF, view: View, inverted: tuple[bool, bool]
    ) -> None:
        """Only what differs from the last call is made again."""
        moved = (rect, view, inverted) != (self.rect, self.view, self._inverted)
        if moved or not self._shown:
            self.rect, self.view, self._inverted = rect, view, inverted
            self.box.setGeometry(rect)
            self.box.invertX(inverted[0])
            self.box.invertY(inverted[1])
            self.box.setRange(xRange=view[0], yRange=view[1], padding=0)
        before, self._shown = dict(enumerate(self._shown)), []
        for depth, mark in enumerate(marks):
            kind = drawing_for(mark)
            if depth in before and type(before[depth][1]) is kind:
                old, drawing = before.pop(depth)
                if (moved and drawing.follows_view) or not _same(old, mark):
                    drawing.show(mark, view)
            else:
                (drawing := kind(self.box, depth)).show(mark, view)
            self._shown.append((mark, drawing))
        for _, drawing in before.values():
            drawing.remove()

    def clear(self) -> None:
        self.show((), self.rect, self.view, self._inverted)

    def remove(self) -> None:
        self.clear()
        self.box.scene().removeItem(self.box)

    def to_pixels(self, values: Numbers | float, axis: int) -> Floats:
        (low, high), (start, end) = self.view[axis], self._edges(axis)
        return start + (np.asarray(values, float) - low) * ((end - start) / (high - low))

    def to_pixel(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.to_pixels(x, 0)), float(self.to_pixels(y, 1)))

    def to_data(self, pixel: QPointF) -> tuple[float, float]:
        return self._from_pixel(pixel.x(), 0), self._from_pixel(pixel.y(), 1)

    def within(self, pixel: QPointF, margin: float = 0) -> QPointF:
        """The nearest place that is inside it."""
        rect = self.rect.adjusted(margin, margin, -margin, -margin)
        x = min(max(pixel.x(), rect.left()), rect.right())
        return QPointF(x, min(max(pixel.y(), rect.top()), rect.bottom()))

    def _from_pixel(self, pixel: float, axis: int) -> float:
        (low, high), (start, end) = self.view[axis], self._edges(axis)
        return low + (pixel - start) * (high - low) / (end - start)

    def _edges(self, axis: int) -> tuple[float, float]:
        """The pixels of the axis's low and high ends."""
        rect = self.rect
        edges = (rect.bottom(), rect.top()) if axis else (rect.left(), rect.right())
        return edges[::-1] if self._inverted[axis] else edges


def _same(one: Mark, other: Mark) -> bool:
    for field in fields(one):
        a, b = getattr(one, field.name), getattr(other, field.name)
        if a is b:
            continue
        if field.name == "clear_of" or isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
            if not np.array_equal(a, b):
                return False
        elif a != b:
            return False
    return True
