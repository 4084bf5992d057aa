"""Small controls that every dock uses. They call back only for what the user does, and whatever
text they are given stays text.
"""

import html
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListView,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from mlstudio.gui.flow_layout import FlowLayout

_SEARCHABLE_FROM = 40


def tip(text: str) -> str:
    """Qt would read a tooltip that looks like markup as markup."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def literal(text: str) -> str:
    """For buttons and menus, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", look: str = "", *, help: str = "", wrap: bool = False) -> QLabel:
    """`look` is "muted", "heading" or "headline"."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setToolTip(tip(help))
    made.setProperty("look", look)
    return made


def button(text: str, act: Callable[[], object], help: str = "", look: str = "") -> QPushButton:
    """`look` is "primary" or "link"."""
    made = QPushButton(literal(text), autoDefault=False)
    made.setToolTip(tip(help))
    made.setProperty("look", look)
    made.clicked.connect(lambda: act())
    return made


def checkbox(text: str, toggle: Callable[[bool], object], help: str = "") -> QCheckBox:
    made = QCheckBox(literal(text))
    made.setToolTip(tip(help))
    made.clicked.connect(lambda: toggle(made.isChecked()))
    return made


def titled(title: str, control: QWidget, help: str = "") -> QWidget:
    """A control with its name before it."""
    pair = QWidget(toolTip=tip(help))
    control.setAccessibleName(title)
    layout = QHBoxLayout(pair)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(5)
    layout.addWidget(label(title, "muted"))
    layout.addWidget(control, 1)
    return pair


def row(*controls: QWidget) -> QWidget:
    """Side by side, wrapping where the dock is narrow."""
    made = QWidget()
    layout = FlowLayout(made)
    for control in controls:
        layout.addWidget(control)
    return made


def stack(parent: QWidget, *parts: QWidget, grow: QWidget | None, margin: int = 6) -> QWidget:
    """Lay `parts` out downwards in `parent`. `grow` takes the spare room."""
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(5)
    for part in parts:
        layout.addWidget(part, int(part is grow))
    return parent


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Chooser(QComboBox):
    """One of a list of (value, title) options. A long list can be searched by typing."""

    def __init__(self, choose: Callable[[Any], object], characters: int = 0) -> None:
        """It is as wide as `characters`, or else as its longest option."""
        super().__init__()
        self._options: Sequence[tuple[Any, str]] = ()
        self._values: list[Any] = []
        self._titles = QStringListModel(self)
        self.setView(view := QListView(uniformItemSizes=True))
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setModel(self._titles)
        self.setMaxVisibleItems(24)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setMinimumContentsLength(characters)
        policy = QComboBox.SizeAdjustPolicy
        self.setSizeAdjustPolicy(
            policy.AdjustToMinimumContentsLengthWithIcon if characters else policy.AdjustToContents
        )
        self.activated.connect(lambda index: choose(self._values[index]))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: Sequence[tuple[Any, str]], value: Any) -> None:
        if options is not self._options and list(options) != list(self._options):
            self._options, self._values = options, list(map(itemgetter(0), options))
            self._titles.setStringList(list(map(itemgetter(1), options)))
            self._allow_search(len(options) >= _SEARCHABLE_FROM)
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)
        if edit := self.lineEdit():
            edit.setCursorPosition(0)

    def showPopup(self) -> None:
        measure = self.fontMetrics().horizontalAdvance
        longest = max(map(itemgetter(1), self._options), key=len, default="")
        self.view().setMinimumWidth(min(measure(longest) + 40, 520))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a control must not change the analysis.

    def _allow_search(self, allowed: bool) -> None:
        self.setEditable(allowed)
        if completer := self.completer():
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)


class Switch(QWidget):
    """A few (value, title, help) options that all show at once."""

    def __init__(
        self, options: Sequence[tuple[Any, str, str]], choose: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self.buttons: dict[Any, QPushButton] = {}
        group = QButtonGroup(self)
        layout = FlowLayout(self, gap=2)
        for value, title, help in options:
            self.buttons[value] = made = button(title, lambda v=value: choose(v), help)  # type: ignore[misc]
            made.setCheckable(True)
            group.addButton(made)
            layout.addWidget(made)

    def set_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)
