"""The keyboard on a plot: it moves a cursor, and does there what the mouse would."""

from collections.abc import Callable, Iterator

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent

from mlstudio.core.arrays import Floats
from mlstudio.figures.marks import Points, ReferenceLine
from mlstudio.figures.raster import MOST_MARKERS
from mlstudio.gui.canvas.plot import Plot
from mlstudio.gui.canvas.pointer import Pointer
from mlstudio.gui.widgets.theme import CONTROL

HELP = (
    "Arrows move, Space selects (Shift adds), Enter goes to a centroid or line, "
    f"{CONTROL}+arrows drag, + and − zoom."
)
_KEY, _HELD = Qt.Key, Qt.KeyboardModifier
_ARROWS = {
    _KEY.Key_Left: (-1, 0),
    _KEY.Key_Right: (1, 0),
    _KEY.Key_Up: (0, -1),
    _KEY.Key_Down: (0, 1),
}
_ZOOMS = {_KEY.Key_Plus: 0.8, _KEY.Key_Equal: 0.8, _KEY.Key_Minus: 1.25}
_STEP_PIXELS = 10


class Keys(QObject):
    def __init__(self, plot: Plot, pointer: Pointer, explain: Callable[[], object]) -> None:
        super().__init__(plot)
        self._plot, self._pointer, self._explain = plot, pointer, explain
        self._dragged: QPointF | None = None  # Where a drag has got to.
        self._turn = -1
        plot.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._press(_KEY(event.key()), event.modifiers())
        if kind == QEvent.Type.KeyRelease and isinstance(event, QKeyEvent):
            if _KEY(event.key()) == _KEY.Key_Control:
                self._let_go()
        elif kind == QEvent.Type.FocusIn:
            self._explain()
        elif kind == QEvent.Type.FocusOut:
            self._let_go()
            self._plot.show_cursor(None)
        return False

    def _press(self, key: Qt.Key, held: Qt.KeyboardModifier) -> bool:
        at, add = self._cursor(), bool(held & _HELD.ShiftModifier)
        if key in _ARROWS and held & _HELD.ControlModifier:
            self._drag(at, _ARROWS[key])
            return True
        if self._dragged is not None:
            return False
        if key in _ARROWS:
            self._go(self._neighbour(at, _ARROWS[key]))
            if add:
                self._click(self._cursor(), add)
        elif key == _KEY.Key_Space:
            self._go(at)
            self._click(at, add)
        elif key in (_KEY.Key_Return, _KEY.Key_Enter) and (handles := list(self._handles())):
            self._turn = (self._turn + 1) % len(handles)
            self._go(handles[self._turn])
        elif key in _ZOOMS:
            self._plot.zoom_about(at, _ZOOMS[key])
        else:
            return False
        return True

    def _cursor(self) -> QPointF:
        main, place = self._plot.main, self._plot.key_cursor
        at = main.to_pixel(*place) if place else main.rect.center()
        return at if main.rect.contains(at) else main.rect.center()

    def _go(self, at: QPointF) -> None:
        self._plot.show_cursor(self._plot.main.to_data(at))
        self._pointer.move(at)
        self._pointer.name_what_is_at(at)

    def _click(self, at: QPointF, add: bool) -> None:
        self._pointer.press(at)
        self._pointer.release(at, add=add)

    def _drag(self, at: QPointF, way: tuple[int, int]) -> None:
        """It lasts while Ctrl is held, and so is one step to undo."""
        if self._dragged is None:
            self._pointer.press(at, lassos=False)
        self._dragged = self._stepped(self._dragged or at, way)
        self._pointer.move(self._dragged)
        self._plot.show_cursor(self._plot.main.to_data(self._dragged))

    def _let_go(self) -> None:
        if (at := self._dragged) is not None:
            self._dragged = None
            self._pointer.release(at)

    def _stepped(self, at: QPointF, way: tuple[int, int]) -> QPointF:
        """One cell further where the axis has names, or else a few pixels."""
        main, figure, upright = self._plot.main, self._plot.figure, way[0] == 0
        cell = abs(float(np.diff(main.to_pixels((0, 1), upright))[0]))
        named = (figure.y if upright else figure.x).names is not None
        return main.within(at + QPointF(*way) * (max(cell, 1) if named else _STEP_PIXELS), 1)

    def _neighbour(self, at: QPointF, way: tuple[int, int]) -> QPointF:
        """The nearest point that way; or, where there are none or too many, one step."""
        marks = list(self._pointer.named())
        if not 0 < sum(len(mark.x) for mark in marks) <= MOST_MARKERS:
            return self._stepped(at, way)
        places = np.concatenate([self._in_view(mark) for mark in marks])
        offsets = places - (at.x(), at.y())
        ahead, aside = offsets @ way, np.abs(offsets @ way[::-1])
        costs = np.where(ahead > 1e-6, ahead + 2 * aside, np.inf)
        return QPointF(*places[costs.argmin()]) if np.isfinite(costs).any() else at

    def _in_view(self, mark: Points) -> Floats:
        main, rect = self._plot.main, self._plot.main.rect
        places = np.column_stack([main.to_pixels(mark.x, 0), main.to_pixels(mark.y, 1)])
        inside = (places >= (rect.left(), rect.top())) & (places <= (rect.right(), rect.bottom()))
        return places[inside.all(axis=1)]

    def _handles(self) -> Iterator[QPointF]:
        main = self._plot.main
        for mark in self._plot.figure.marks:
            if isinstance(mark, Points) and mark.draggable:
                yield from (QPointF(*place) for place in self._in_view(mark))
            elif isinstance(mark, ReferenceLine) and mark.draggable:
                x, y = main.to_data(main.rect.center())
                yield main.to_pixel(
                    *((mark.position, y) if mark.axis == "x" else (x, mark.position))
                )
