"""A slider with its number beside it, which can also be typed."""

import math
import re
from collections.abc import Callable

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from mlstudio.gui.widgets.controls import abreast

_STEPS = 400
_THOUSANDS = re.compile(r",(?=\d{3}\b)")


class _Track(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QWidget):
    """`move(value, dragging)` is called as it moves, and once more when the hand lets go."""

    def __init__(
        self,
        move: Callable[[float, bool], object],
        low: float = 0,
        high: float = 1,
        *,
        log: bool = False,
        whole: bool = False,
    ) -> None:
        super().__init__()
        self._move, self._log, self._whole = move, log, whole
        self._value, self._shown = low, ""
        self.track = _Track(Qt.Orientation.Horizontal)
        self.track.setMinimumWidth(90)
        self.box = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self._fit_box()
        self.set_range(low, high)
        abreast(self.track, self.box, grow=self.track, gap=4, within=self)
        self.setFocusProxy(self.track)
        self.track.valueChanged.connect(self._slid)
        self.track.sliderReleased.connect(lambda: self._move(self._value, False))
        self.box.editingFinished.connect(self._typed)

    def setAccessibleName(self, name: str) -> None:
        for part in (self.track, self.box):
            part.setAccessibleName(name)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_box()

    def set_range(self, low: float, high: float) -> None:
        self._low, self._high = low, high
        self._stepwise = self._whole and (not self._log or high - low <= 30)
        with QSignalBlocker(self.track):
            self.track.setRange(0, int(high - low) if self._stepwise else _STEPS)
        self.track.setPageStep(max(1, self.track.maximum() // 10))

    def set_value(self, value: float | None, *, automatic: bool = False) -> None:
        """An `automatic` value is one that the user has not set; None is one not yet known."""
        text = "auto" if value is None else f"{value:.0f}" if self._whole else f"{value:.4g}"
        self.box.setPlaceholderText(text)
        self._shown = "" if automatic or value is None else text
        if not self.box.isModified():  # A result may arrive while a number is being typed.
            self.box.setText(self._shown)
        if self.track.isSliderDown():
            return
        self._value = self._value_at(self.track.maximum() // 2) if value is None else value
        # Rounding can give neighbouring positions one value; moving back would trap the arrow keys.
        if self._value_at(self.track.value()) != self._value:
            with QSignalBlocker(self.track):
                self.track.setValue(self._position_of(self._value))

    def _fit_box(self) -> None:
        digits = "0" * (4 if self._whole else 6)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance(digits) + 12)

    def _ends(self) -> tuple[Callable[[float], float], float, float]:
        warp = math.log if self._log and not self._stepwise else float
        return warp, warp(self._low), warp(self._high)

    def _position_of(self, value: float) -> int:
        warp, low, high = self._ends()
        within = min(max(value, self._low), self._high)
        return round(self.track.maximum() * (warp(within) - low) / (high - low or 1))

    def _value_at(self, position: int) -> float:
        warp, low, high = self._ends()
        value = low + (high - low) * position / max(self.track.maximum(), 1)
        if warp is math.log:
            value = float(f"{math.exp(value):.3g}")
        elif high > low:
            value = round(value, 3 - math.floor(math.log10(high - low)))
        return min(max(round(value) if self._whole else value, self._low), self._high)

    def _slid(self, position: int) -> None:
        self._value = self._value_at(position)
        self._move(self._value, self.track.isSliderDown())

    def _typed(self) -> None:
        if not self.box.isModified():
            return
        self.box.setModified(False)
        text = _THOUSANDS.sub("", self.box.text()) if self._whole else self.box.text()
        try:
            typed = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            typed = math.nan
        if math.isnan(typed):
            self.box.setText(self._shown)
            return
        typed = min(max(typed, self._low), self._high)
        self.set_value(round(typed) if self._whole else typed)
        self._move(self._value, False)
