"""What the import dialogs share."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QDialog, QPushButton, QWidget

from mlstudio.analyses.step import Step
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import abreast, button, stack
from mlstudio.gui.widgets.tab_order import move_focus
from mlstudio.jobs.states import State


class StepDialog(QDialog):
    """A dialog that shows the results of steps. Unlike a dock, it needs no open project."""

    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session = session
        self._steps: list[Step[Any]] = []
        self._states: list[State] = []
        session.jobs_changed.connect(self._check)
        self.finished.connect(self._release)

    def ask(self, *steps: Step[Any]) -> None:
        """`show_states` is called with their states now and whenever one changes."""
        self._steps, self._states = list(steps), []
        self.session.scheduler.retry(self._steps)
        self.session.scheduler.want(id(self), self._steps)
        self._check()

    def show_states(self, *states: State) -> None:
        raise NotImplementedError

    def lay_out(
        self, *parts: QWidget, grow: QWidget, left: Sequence[QWidget], right: QPushButton
    ) -> None:
        """The parts, above a line of buttons."""
        cancel = button("Cancel", self.reject)
        buttons = abreast(*left, space := QWidget(), cancel, right, grow=space)
        self._main_button = right
        stack(self, *parts, buttons, grow=grow, margin=12)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter presses the main button, unless it ends the typing in a box or a cell."""
        focus = self.focusWidget()
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif isinstance(focus, QPushButton):
            focus.click()
        elif focus is None or isinstance(focus, QComboBox):
            self._main_button.click()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def finish(self, act: Callable[[], object]) -> None:
        act()  # First, so that the results are never unwanted in between.
        self.accept()

    def _check(self) -> None:
        states = [self.session.scheduler.state(step) for step in self._steps]
        if states and list(map(type, states)) != list(map(type, self._states)):
            self._states = states
            self.show_states(*states)

    def _release(self) -> None:
        self._steps = []
        self.session.scheduler.want(id(self), ())
