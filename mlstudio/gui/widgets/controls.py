"""Small controls that every dock uses. They call back only for what the user does, and whatever
text they are given stays text.
"""

import html
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QStringListModel, Qt, QTimer
from PySide6.QtGui import QEnterEvent, QFocusEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QCompleter,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QVBoxLayout,
    QWhatsThis,
    QWidget,
)

from mlstudio.about.glossary import glossary, hard_words
from mlstudio.gui.widgets.flow_layout import FlowLayout

Options = Sequence[tuple[Any, str]]
Growing = QWidget | Mapping[QWidget, int] | None  # What takes the spare room, or each one's share.
Control = TypeVar("Control", bound=QWidget)
WHOLE = "whole"  # A widget's property: its parts are one control, to be shown or put away together.
_SEARCHABLE_FROM = 40
_MOST_LISTED = 1000


def tip(text: str) -> str:
    """Qt would read a tooltip that looks like markup as markup."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def explained(text: str, help: str = "") -> str:
    """A tooltip: `help`, and then what the glossary says of the hard words in `text`."""
    meanings = (f"{word}: {glossary()[word]}" for word in hard_words(text))
    return tip("\n\n".join(filter(None, (help, *meanings))))


def literal(text: str) -> str:
    """For buttons and menus, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


class _Label(QLabel):
    """A click explains its hard words, unless it lies on something that takes clicks itself."""

    def _hard_words(self) -> list[str]:
        is_free = self.cursor().shape() != Qt.CursorShape.PointingHandCursor
        return hard_words(self.text()) if is_free else []

    def enterEvent(self, event: QEnterEvent) -> None:
        if self._hard_words():
            self.setCursor(Qt.CursorShape.WhatsThisCursor)
        elif self.cursor().shape() == Qt.CursorShape.WhatsThisCursor:
            self.unsetCursor()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (words := self._hard_words()):
            super().mousePressEvent(event)
            return
        text = "".join(f"<p><b>{word}.</b> {html.escape(glossary()[word])}</p>" for word in words)
        QWhatsThis.showText(event.globalPosition().toPoint(), text, self)


def label(text: str = "", look: str = "", *, help: str = "", wrap: bool = False) -> QLabel:
    """`look` is "muted", "heading" or "headline"."""
    made = _Label(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setToolTip(tip(help))
    made.setProperty("look", look)
    return made


class SteadyLine(QLabel):
    """For text that changes as the hand moves, and so must never resize the picture."""

    def __init__(self, look: str = "", help: str = "", lines: int = 1) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=lines > 1)
        self._lines = lines
        if lines > 1:
            self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setToolTip(tip(help))
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._fit_font()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_font()

    def _fit_font(self) -> None:
        self.setFixedHeight(self._lines * self.fontMetrics().height() + 2)


def button(text: str, act: Callable[[], object], help: str = "", look: str = "") -> QPushButton:
    """`look` is "primary" or "link"."""
    made = QPushButton(literal(text), autoDefault=False)
    made.setToolTip(help and explained(text, help))
    made.setProperty("look", look)
    made.clicked.connect(lambda: act())
    return made


def checkbox(text: str, toggle: Callable[[bool], object], help: str = "") -> QCheckBox:
    made = QCheckBox(literal(text))
    made.setToolTip(explained(text, help))
    made.clicked.connect(lambda: toggle(made.isChecked()))
    return made


def named(control: Control, name: str, help: str = "") -> Control:
    """For a control that shows no title."""
    control.setAccessibleName(name)
    control.setToolTip(tip(help))
    return control


def search_box(purpose: str) -> QLineEdit:
    return named(QLineEdit(placeholderText=purpose, clearButtonEnabled=True), purpose)


def titled(title: str, control: QWidget, help: str = "") -> QWidget:
    """A control with its name before it."""
    control.setAccessibleName(title)
    pair = QWidget(toolTip=tip(help))
    pair.setProperty(WHOLE, True)
    return abreast(label(title, "muted"), control, grow=control, within=pair)


def row(*controls: QWidget) -> QWidget:
    """Side by side, wrapping where the dock is narrow."""
    made = QWidget()
    layout = FlowLayout(made)
    for control in controls:
        layout.addWidget(control)
    return made


def stack(
    parent: QWidget, *parts: QWidget, grow: Growing = None, margin: int = 6, gap: int = 5
) -> QWidget:
    """Lay `parts` out downwards in `parent`."""
    _fill(QVBoxLayout(parent), parts, grow, margin, gap)
    return parent


def stacked(*parts: QWidget, grow: Growing = None, gap: int = 5) -> QWidget:
    return stack(QWidget(), *parts, grow=grow, margin=0, gap=gap)


def abreast(
    *parts: QWidget, grow: Growing = None, gap: int = 5, within: QWidget | None = None
) -> QWidget:
    """In one line that never wraps."""
    _fill(QHBoxLayout(made := within or QWidget()), parts, grow, 0, gap)
    return made


def _fill(
    layout: QBoxLayout, parts: Sequence[QWidget], grow: Growing, margin: int, gap: int
) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        layout.addWidget(part, grow.get(part, 0) if isinstance(grow, Mapping) else part is grow)


def split(shares: Mapping[QWidget, int], *, downwards: bool = False) -> QSplitter:
    """With handles between them. The shares are percentages."""
    made = QSplitter(Qt.Orientation.Vertical if downwards else Qt.Orientation.Horizontal)
    made.setChildrenCollapsible(False)
    for part in shares:
        made.addWidget(part)
    made.setSizes([100 * share for share in shares.values()])
    return made


def keep_room(widget: QWidget) -> None:
    """Also while it is hidden, so that nothing moves when it appears."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def opened_by(opener: QAbstractButton | None, folded: QWidget) -> None:
    """Tells Find which button brings up something that is out of sight."""
    folded.setProperty("opener", opener)


class _Titles(QStringListModel):
    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return explained(super().data(index))
        return super().data(index, role)


class Chooser(QComboBox):
    """One of a list of (value, title) options. A long list can be searched by typing."""

    def __init__(self, choose: Callable[[Any], object], characters: int = 0) -> None:
        """It is as wide as `characters`, or else as its longest option."""
        super().__init__()
        self._choose = choose
        self._options: Options = ()
        self._offered: Any = None
        self._listed: Options = ()
        self._found: Options = ()
        self._titles, self._found_titles = _Titles(self), QStringListModel(self)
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
        self.activated.connect(self._activate)

    @property
    def value(self) -> Any:
        at = self.currentIndex()
        return self._listed[at][0] if 0 <= at < len(self._listed) else None

    def offer(self, options: Options, value: Any) -> None:
        if options is not self._options or self._place_of(value) < 0:
            self._options = options
            self._list(value)
        self._offered, place, edit = value, self._place_of(value), self.lineEdit()
        if edit and edit.isModified() and place == self.currentIndex():
            return  # A result may arrive while a name is being typed.
        self.setCurrentIndex(place)
        if edit:
            edit.setCursorPosition(0)

    def take(self, title: str) -> None:
        """As if the user had chosen it."""
        if (at := self.findText(title)) >= 0:
            self.setCurrentIndex(at)
            self.activated.emit(at)

    def showPopup(self) -> None:
        longest = max(self._titles.stringList(), key=len, default="")
        self.view().setMinimumWidth(min(self.fontMetrics().horizontalAdvance(longest) + 40, 520))
        super().showPopup()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.MouseFocusReason and (edit := self.lineEdit()):
            # After the click, so that typing replaces it.
            QTimer.singleShot(0, edit, edit.selectAll)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._drop_typed()
        super().focusOutEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a control must not change the analysis.

    def _place_of(self, value: Any) -> int:
        return next((at for at, option in enumerate(self._listed) if option[0] == value), -1)

    def _list(self, value: Any) -> None:
        """Of a very long list, only the start and the chosen option: Qt would copy them all."""
        listed = list(self._options[:_MOST_LISTED])
        if all(option[0] != value for option in listed):
            listed += islice((option for option in self._options if option[0] == value), 1)
        titles = [title for _, title in listed]
        if rest := len(self._options) - len(listed):
            titles.append(f"Type to find {rest:,} more…")
        self._listed = listed
        if titles != self._titles.stringList():
            self._titles.setStringList(titles)
        if (searchable := len(listed) >= _SEARCHABLE_FROM) != self.isEditable():
            self._allow_search(searchable)

    def _activate(self, index: int) -> None:
        if index < len(self._listed):
            self._choose(self._listed[index][0])
        else:
            self.setCurrentIndex(self._place_of(self._offered))
            self.clearEditText()

    def _allow_search(self, allowed: bool) -> None:
        self.setEditable(allowed)
        if edit := self.lineEdit():
            completer = QCompleter(self._found_titles, edit)
            completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
            # Queued, since the box first takes the title as its text.
            completer.activated.connect(self._take_found, Qt.ConnectionType.QueuedConnection)
            edit.setCompleter(completer)
            edit.textEdited.connect(self._search)
            edit.returnPressed.connect(lambda: self._take_found(edit.text()))

    def _search(self, text: str) -> None:
        wanted = text.strip().casefold()
        found = (option for option in self._options if wanted in option[1].casefold())
        self._found = list(islice(found, _MOST_LISTED))
        self._found_titles.setStringList([title for _, title in self._found])

    def _take_found(self, title: str) -> None:
        """A whole name in any case, or the only one that was found."""
        found, self._found = self._found, ()
        exact = [option for option in found if option[1] == title]
        alike = [option for option in found if option[1].casefold() == title.strip().casefold()]
        self._drop_typed()
        if len(taken := exact or alike or found) == 1:
            self._choose(taken[0][0])

    def _drop_typed(self) -> None:
        """Or Qt would choose it as well."""
        self.setEditText(self.itemText(self.currentIndex()))


class GroupedChooser(Chooser):
    """Opens as a menu with a branch for each group. Options of no group stand at its top."""

    def __init__(
        self, choose: Callable[[Any], object], group_of: Callable[[Any], str], characters: int = 0
    ) -> None:
        super().__init__(choose, characters)
        self._group_of, self.menu = group_of, QMenu(self)

    def showPopup(self) -> None:
        self.menu.deleteLater()
        self.menu = QMenu(self)
        groups = [self._group_of(value) for value, _ in self._listed]
        for group in dict.fromkeys(sorted(groups, key=bool)):
            branch = self.menu.addMenu(literal(group)) if group else self.menu
            branch.setToolTipsVisible(True)
            for at in (at for at, its in enumerate(groups) if its == group):
                title = self.itemText(at)
                action = branch.addAction(literal(title), partial(self.take, title))
                action.setToolTip(explained(title))
                action.setCheckable(at == self.currentIndex())
                action.setChecked(True)
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.hidePopup()  # Or the box would stay pressed.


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
            self.buttons[value] = made = button(title, partial(choose, value), help)
            made.setCheckable(True)
            group.addButton(made)
            layout.addWidget(made)

    def set_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)

    def offer(self, values: Container[Any]) -> None:
        """Show only these."""
        for value, made in self.buttons.items():
            made.setVisible(value in values)
