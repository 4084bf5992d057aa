"""Tab in reading order, with a ring on the control that it reaches.

Qt goes by age, which puts a form that was just rebuilt last.
"""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from mlstudio.gui.widgets.theme import colour

_REASON = Qt.FocusReason
_FOR_A_WHILE = (_REASON.ActiveWindowFocusReason, _REASON.PopupFocusReason)


def move_focus(window: QWidget, forwards: bool) -> bool:
    """Whether there was a control to move to."""
    now: QWidget | None = window.focusWidget()
    children = now.children() if now else []
    rings = [each for each in children if isinstance(each, FocusRing) and not each.isHidden()]
    if now and not rings and not (now.isVisible() and now.isEnabled()):
        # Qt also asks when a control that was clicked goes away. Nothing should light up then.
        window.setFocus()
        return True
    stops = list(_stops(window, now))[:: 1 if forwards else -1]
    if not stops:
        return False
    following = stops[(stops.index(now) + 1) % len(stops)] if now in stops else stops[0]
    for ring in rings:
        ring.close()
    following.setFocus(_REASON.TabFocusReason if forwards else _REASON.BacktabFocusReason)
    FocusRing(following)
    return True


def _stops(widget: QWidget, now: QWidget | None) -> Iterator[QWidget]:
    """`now` keeps its place even if it has just been hidden."""
    # Qt takes Tab away from all but one button of a group.
    grouped = isinstance(widget, QAbstractButton) and widget.group() is not None
    takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None
    if (widget is now and not widget.isWindow()) or (
        (takes_tab or grouped) and widget.isEnabled() and widget.isVisible()
    ):
        yield widget
    parts = (part for part in widget.children() if isinstance(part, QWidget))
    shown = (
        part
        for part in parts
        if not part.isWindow() and (_shows(part) or (now and part.isAncestorOf(now)))
    )
    for part in sorted(shown, key=cmp_to_key(_read_after)):
        yield from _stops(part, now)


def _shows(widget: QWidget) -> bool:
    """Qt parks docks and tab bars that it does not need off the screen."""
    return widget.isVisible() and widget.geometry().right() >= 0 and not widget.property("covered")


def _read_after(one: QWidget, other: QWidget) -> int:
    a, b = one.geometry(), other.geometry()
    abreast = a.top() < b.bottom() and b.top() < a.bottom()
    return a.left() - b.left() if abreast else a.top() - b.top()


class FocusRing(QWidget):
    """Lies over a control until the focus leaves it. Two colours, to show on any ground."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(control.size())
        self.show()
        control.installEventFilter(self)

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(control, QWidget):
            self.resize(control.size())
        if (
            isinstance(event, QFocusEvent)
            and event.lostFocus()
            and event.reason() not in _FOR_A_WHILE
        ):
            self.close()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for name, inset, width in (("paper", 2.5, 1), ("ink", 1, 2)):
            painter.setPen(QPen(colour(name), width))
            ring = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
            painter.drawRoundedRect(ring, 3, 3)
