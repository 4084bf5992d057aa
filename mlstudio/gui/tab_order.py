"""Tab in reading order. Qt goes by age, which puts a form that was just rebuilt last."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def move_focus(window: QWidget, forwards: bool) -> bool:
    """Whether there was a control to move to."""
    stops, now = list(_stops(window)), window.focusWidget()
    if not forwards:
        stops.reverse()
    if not stops:
        return False
    following = stops[(stops.index(now) + 1) % len(stops)] if now in stops else stops[0]
    reason = Qt.FocusReason
    following.setFocus(reason.TabFocusReason if forwards else reason.BacktabFocusReason)
    return True


def _stops(widget: QWidget) -> Iterator[QWidget]:
    takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None
    if (takes_tab and widget.isEnabled()) or widget is widget.window().focusWidget():
        yield widget
    parts = (part for part in widget.children() if isinstance(part, QWidget))
    shown = (part for part in parts if part.isVisible() and not part.isWindow())
    for part in sorted(shown, key=cmp_to_key(_read_after)):
        yield from _stops(part)


def _read_after(one: QWidget, other: QWidget) -> int:
    a, b = one.geometry(), other.geometry()
    abreast = a.top() < b.bottom() and b.top() < a.bottom()
    return a.left() - b.left() if abreast else a.top() - b.top()
