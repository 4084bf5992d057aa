"""Turns the mouse on a plot into gestures."""

from collections.abc import Callable, Iterator

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainterPath, QPen, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QGraphicsPathItem, QToolTip

from mlstudio.core.arrays import Ints
from mlstudio.figures.lasso import inside
from mlstudio.figures.marks import Points, ReferenceLine
from mlstudio.gui.canvas.gestures import Drag, Spot
from mlstudio.gui.canvas.plot import Plot
from mlstudio.gui.widgets.controls import explained, tip
from mlstudio.gui.widgets.theme import colour

_REACH_PIXELS = 9
_CLICK_PIXELS = 4
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class Pointer(QObject):
    """The left button drags a handle, strokes, lassos or pans, whichever the figure offers first.
    The other buttons pan, and the wheel zooms.
    """

    dragged = Signal(object)  # Drag
    clicked = Signal(object)  # Spot
    hovered = Signal(object)  # Spot, or None on leaving
    words_asked = Signal()  # A double click on an axis.
    picked = Signal(object, bool)  # [(Points, indices)], add

    def __init__(self, plot: Plot, describe: Callable[[Points | None, int, Spot], str]) -> None:
        super().__init__(plot)
        self.strokes = False  # If so, a drag on the background is a `Drag`, and no lasso.
        self._plot, self._describe = plot, describe
        self._path: list[QPointF] = []
        self._held: tuple[str, int] | None = None
        self._panning = False
        self._lasso = QGraphicsPathItem()
        self._lasso.setZValue(1)
        plot.scene().addItem(self._lasso)
        plot.viewport().setMouseTracking(True)
        plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent):
            at, left = event.position(), event.button() == Qt.MouseButton.LeftButton
            is_used = self._plot.figure.strips or self._plot.main.rect.contains(at)
            if kind == QEvent.Type.MouseMove:
                self.move(at)
            elif kind == QEvent.Type.MouseButtonDblClick and not is_used:
                self.words_asked.emit()
            elif kind != QEvent.Type.MouseButtonRelease:
                self.press(at, left=left)
            elif not event.buttons():
                self.release(at, left=left, add=bool(event.modifiers() & _ADDING))
        elif isinstance(event, QWheelEvent):
            if self._zoomable:
                self._plot.zoom_about(event.position(), 0.9985 ** event.angleDelta().y())
            event.setAccepted(self._zoomable)
        elif isinstance(event, QHelpEvent):
            self.name_what_is_at(QPointF(event.pos()))
        else:
            if kind == QEvent.Type.Leave:
                self.hovered.emit(None)
            return False
        return True

    @property
    def _zoomable(self) -> bool:
        return self._plot.figure.x.zoomable or self._plot.figure.y.zoomable

    def press(self, at: QPointF, *, left: bool = True, lassos: bool = True) -> None:
        if self._path:
            return
        self._path = [at]
        self._held = self._handle_at(at) if left else None
        if left and self._held is None and self.strokes and self._plot.main.rect.contains(at):
            self._held = ("", -1)
        self._panning = self._held is None and not (left and lassos and any(self._pickable()))
        self._emit_drag(at, first=True, dragging=True)

    def move(self, at: QPointF) -> None:
        if not self._path:
            self._hover(at)
            return
        self._path.append(at)
        if self._held:
            self._emit_drag(at, first=False, dragging=True)
        elif self._panning and self._zoomable:
            self._plot.pan(self._path[-2], at)
        elif not self._panning:
            outline = QPainterPath()
            outline.addPolygon(QPolygonF(self._path))
            self._lasso.setPen(QPen(colour("accent"), 1.2))
            self._lasso.setBrush(colour("accent", 0.12))
            self._lasso.setPath(outline)

    def release(self, at: QPointF, *, left: bool = True, add: bool = False) -> None:
        if not self._path:
            return
        path, self._path = self._path, []
        self._lasso.setPath(QPainterPath())
        if self._held:
            self._emit_drag(at, first=False, dragging=False)
        elif any((point - path[0]).manhattanLength() > _CLICK_PIXELS for point in path):
            if not self._panning:
                self._pick_inside(path, add)
        elif left:
            self._click(at, add)

    def _hover(self, at: QPointF) -> None:
        shape = Qt.CursorShape.CrossCursor if self.strokes else Qt.CursorShape.ArrowCursor
        self._plot.viewport().setCursor(
            Qt.CursorShape.OpenHandCursor if self._handle_at(at) else shape
        )
        self.hovered.emit(self._spot(at) if self._plot.main.rect.contains(at) else None)

    def _emit_drag(self, at: QPointF, *, first: bool, dragging: bool) -> None:
        if self._held:
            spot = self._spot(self._plot.main.within(at))
            self.dragged.emit(Drag(*self._held, spot.x, spot.y, first, dragging))

    def _click(self, at: QPointF, add: bool) -> None:
        if marks := list(self._pickable()):
            hit, index = self._nearest(marks, at)
            self.picked.emit(
                [(mark, np.array(([index] if mark is hit else []), int)) for mark in marks], add
            )
        self.clicked.emit(self._spot(at))

    def _pick_inside(self, path: list[QPointF], add: bool) -> None:
        outline = np.array([self._plot.main.to_data(point) for point in path])
        found: list[tuple[Points, Ints]] = [
            (mark, inside(outline, np.asarray(mark.x), np.asarray(mark.y)))
            for mark in self._pickable()
        ]
        self.picked.emit(found, add)

    def name_what_is_at(self, at: QPointF) -> None:
        plot = self._plot
        if plot.main.rect.contains(at):
            text = tip(self._describe(*self._nearest(list(self.named()), at), self._spot(at)))
        else:
            is_beside = plot.main.rect.top() <= at.y() <= plot.main.rect.bottom()
            text = explained((plot.figure.y if is_beside else plot.figure.x).label)
        QToolTip.showText(plot.mapToGlobal(at.toPoint()), text, plot)

    def named(self) -> Iterator[Points]:
        return (mark for mark in self._points() if mark.rows is not None or mark.names is not None)

    def _spot(self, at: QPointF) -> Spot:
        for name, layer in self._plot.named_strips().items():
            if layer.rect.contains(at):
                return Spot(*layer.to_data(at), name)
        (x, y), own = self._plot.main.to_data(at), self._plot.figure
        return Spot(10 ** min(x, 300) if own.x.log else x, 10 ** min(y, 300) if own.y.log else y)

    def _points(self) -> Iterator[Points]:
        return (mark for mark in self._plot.figure.marks if isinstance(mark, Points))

    def _pickable(self) -> Iterator[Points]:
        return (m for m in self._points() if m.rows is not None or (m.name and not m.draggable))

    def _handle_at(self, at: QPointF) -> tuple[str, int] | None:
        hit, index = self._nearest([mark for mark in self._points() if mark.draggable], at)
        if hit:
            return hit.name, index
        for mark in self._plot.figure.marks:
            if isinstance(mark, ReferenceLine) and mark.draggable:
                upright = mark.axis == "x"
                pixel = self._plot.main.to_pixels(mark.position, not upright)
                if abs(pixel - (at.x() if upright else at.y())) <= _REACH_PIXELS:
                    return mark.name, 0
        return None

    def _nearest(self, marks: list[Points], at: QPointF) -> tuple[Points | None, int]:
        best: tuple[Points | None, int] = (None, -1)
        reach, layer = float(_REACH_PIXELS), self._plot.main
        for mark in marks:
            near = np.flatnonzero(np.abs(layer.to_pixels(mark.x, 0) - at.x()) <= reach)
            dx = layer.to_pixels(np.asarray(mark.x)[near], 0) - at.x()
            distances = np.hypot(dx, layer.to_pixels(np.asarray(mark.y)[near], 1) - at.y())
            if (distances <= reach).any():
                closest = np.nanargmin(distances)
                best, reach = (mark, int(near[closest])), float(distances[closest])
        return best
