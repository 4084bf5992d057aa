"""The legend, in lines of its own above the plot, where it covers no data."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QLinearGradient, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from mlstudio.core.messages import counted
from mlstudio.figures.marks import ColourScale, Key, legend_groups
from mlstudio.gui.canvas.drawings import paint_marker
from mlstudio.gui.widgets.controls import clear, label, tip
from mlstudio.gui.widgets.flow_layout import FlowLayout
from mlstudio.gui.widgets.theme import colour, fine_colour

_MOST_KEYS = 24  # Of one column, with its heading.
_WIDEST_TEXT = 360
_SWATCH = 18
_BAR = 90


class Legend(QWidget):
    def __init__(self, choose: Callable[[Key, bool], object]) -> None:
        """`choose` is told of a click on an entry, and whether it adds to the selection."""
        super().__init__()
        self._choose = choose
        self._entries: tuple[Key | ColourScale, ...] = ()
        self._layout = FlowLayout(self, gap=9, line_gap=0)
        self.hide()

    def set_entries(self, entries: tuple[Key | ColourScale, ...]) -> None:
        if entries == self._entries:
            return
        self._entries = entries
        clear(self._layout)
        for group in legend_groups(entries):
            rest = [key for key in group[_MOST_KEYS:] if isinstance(key, Key) and key.classes]
            for entry in group:
                if entry not in rest:
                    self._layout.addWidget(
                        _Swatch(entry, self._choose) if isinstance(entry, Key) else _Scale(entry)
                    )
            if rest:
                others = counted(sum(key.classes for key in rest), "other")
                names = "\n".join(key.text for key in rest)
                self._layout.addWidget(label(f"and {others}", "muted", help=names))
        self.setVisible(bool(entries))


class _Swatch(QAbstractButton):
    def __init__(self, key: Key, choose: Callable[[Key, bool], object]) -> None:
        help = key.text + ("\nClick to select these samples." if key.groups else "")
        super().__init__()
        self.setToolTip(tip(help))
        self.setAccessibleName(key.text)
        self._key = key
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if key.groups else Qt.FocusPolicy.NoFocus)
        if key.groups:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.clicked.connect(lambda: choose(key, bool(QApplication.keyboardModifiers())))
        self._text = key.text if key.style else f"{key.text}:"
        self._indent = _SWATCH if key.style else 0

    def sizeHint(self) -> QSize:
        font = self.fontMetrics()
        width = min(font.horizontalAdvance(self._text) + 2, _WIDEST_TEXT)
        return QSize(self._indent + width, font.height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, key, middle = QPainter(self), self._key, self.height() / 2
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if key.style and key.shape == "marker":
            paint_marker(painter, QPointF(8, middle), key.style, 9)
        elif key.style and key.shape == "patch":
            painter.fillRect(QRectF(3, middle - 5, 11, 11), colour(key.style.colour))
        elif key.style:
            pen = QPen(fine_colour(key.style.colour), 1.8)
            pen.setDashPattern([2, 2] if key.shape == "dashes" else [])
            painter.setPen(pen)
            painter.drawLine(QPointF(1, middle), QPointF(14, middle))
        place = self.rect().adjusted(self._indent, 0, 0, 0)
        text = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, place.width())
        painter.setPen(colour("ink" if key.style else "muted"))
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)


class _Scale(QWidget):
    def __init__(self, scale: ColourScale) -> None:
        super().__init__(toolTip=tip(scale.title), accessibleName=scale.title)
        self._stops = scale.stops
        title = self.fontMetrics().elidedText(
            scale.title, Qt.TextElideMode.ElideRight, _WIDEST_TEXT
        )
        low, high = (f"{end:,.0f}" if 1e3 <= abs(end) < 1e7 else f"{end:.3g}" for end in scale.span)
        low, high = (end.replace("-", "−") for end in (low, high))
        self._before, self._after = f"{title}:  {low} ", f" {high}"

    def sizeHint(self) -> QSize:
        font = self.fontMetrics()
        return QSize(
            font.horizontalAdvance(self._before + self._after) + _BAR + 2, font.height() + 2
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, start = QPainter(self), self.fontMetrics().horizontalAdvance(self._before)
        shades = QLinearGradient(start, 0, start + _BAR, 0)
        for position, stop in enumerate(self._stops):
            shades.setColorAt(position / (len(self._stops) - 1), colour(stop))
        painter.fillRect(QRectF(start, self.height() / 2 - 5, _BAR, 10), shades)
        painter.setPen(colour("muted"))
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.drawText(self.rect(), middle, self._before)
        painter.drawText(self.rect().adjusted(start + _BAR, 0, 0, 0), middle, self._after)
