"""While a lesson is presented, whatever its step does not use is put away."""

from collections.abc import Collection, Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QSlider,
    QSplitter,
    QTabBar,
    QWidget,
)

from mlstudio.gui.canvas.legend import Legend
from mlstudio.gui.tasks.result_view import Cover
from mlstudio.gui.widgets.controls import WHOLE, Switch
from mlstudio.gui.widgets.slider import Slider

# The first two say what the picture is of, and the presenter's keys work the third.
_ALWAYS = {"Learner", "Method", "Play", "Reset zoom"}
_CONTROLS = QAbstractButton, QComboBox, QLineEdit, QSlider, Slider, Switch
_LEFT_ALONE = QAbstractItemView, Cover, Legend


class _Box(QWidget):
    """Hidden in a part's place, it holds the part, which its dock can still show and hide."""

    def __init__(self, part: QWidget) -> None:
        super().__init__()
        # A part may also be hidden just because it is too new to have been shown.
        on_purpose = part.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)
        self.part, was_hidden = part, part.isHidden() and on_purpose
        if _swap(part, self):
            self.hide()
            part.setParent(self)
            part.setHidden(was_hidden)

    def unpack(self) -> None:
        was_hidden = self.part.isHidden()
        if _swap(self, self.part):  # Or else its form has been rebuilt.
            self.part.setHidden(was_hidden)
        self.setParent(None)


class Spotlight:
    def __init__(self, named: Collection[str], hidden: Collection[str]) -> None:
        """`named` are the controls to keep, and `hidden` the side pictures to put away."""
        self._named, self._hidden = _ALWAYS.union(named), hidden
        self._used: set[QWidget] = set()  # A button may change its name once it is pressed.

    def shine(self, dock: QWidget, on: bool) -> None:
        spare = list(self._spare(dock)) if on else []
        for box in dock.findChildren(_Box):
            if box.part not in spare:
                box.unpack()
        for part in spare:
            if not isinstance(part.parent(), _Box):
                _Box(part)
        for tabs in dock.findChildren(QTabBar):  # They are in no layout.
            tabs.setHidden(on and self._named.isdisjoint(map(tabs.tabText, range(tabs.count()))))

    def _spare(self, parent: QWidget) -> Iterator[QWidget]:
        for part in parent.children():
            if not isinstance(part, QWidget) or isinstance(part, _LEFT_ALONE):
                continue
            # A form's titles go with its controls.
            is_whole = part.property(WHOLE) or isinstance(part.layout(), QFormLayout)
            if part.accessibleName() in self._hidden:
                yield part
            elif not (is_whole or isinstance(part, _CONTROLS)):
                yield from self._spare(part)
            elif part in self._used or not self._named.isdisjoint(_names(part)):
                self._used.add(part)
            else:
                yield part


def _names(control: QWidget) -> Iterator[str]:
    for part in (control, *control.findChildren(QWidget)):
        yield part.accessibleName()
        if isinstance(part, QAbstractButton):
            yield part.text()
        if isinstance(part, QComboBox):
            yield from map(part.itemText, range(part.count()))


def _swap(old: QWidget, new: QWidget) -> bool:
    if isinstance(parent := old.parentWidget(), QSplitter):
        parent.replaceWidget(parent.indexOf(old), new)
    elif not (parent and (layout := parent.layout()) and layout.replaceWidget(old, new)):
        return False
    new.setParent(parent)  # Qt has done so, but PySide would still take it for Python's to delete.
    return True
