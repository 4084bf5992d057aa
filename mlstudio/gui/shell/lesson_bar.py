"""The bar that shows a lesson's text, and takes the real docks through its steps."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QRect, QSettings, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QFrame, QGridLayout, QLabel, QToolBar

from mlstudio.core.messages import InputError
from mlstudio.gui.shell.docks import Docks
from mlstudio.gui.shell.spotlight import Spotlight
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.task_bar import TaskBar
from mlstudio.gui.widgets.controls import button, label, stacked
from mlstudio.project.lessons import SUFFIX

if TYPE_CHECKING:
    from mlstudio.storage.lesson import Lesson

_TRY = "Try: "
_MARGINS = 70  # Pixels, around and between the text and the buttons.


class LessonBar(QToolBar):
    lesson: "Lesson"

    def __init__(self, session: Session, docks: Docks, task_bar: TaskBar) -> None:
        super().__init__(movable=False)
        self.setObjectName("Lesson")
        self.toggleViewAction().setVisible(False)
        self._session, self._docks, self._task_bar = session, docks, task_bar
        self.position = 0
        self.text, self.task = label(wrap=True), label(look="task", wrap=True)
        self.place = label(look="muted")
        self._back = button("Back", lambda: self.turn(-1), "The step before (Page Up).")
        help = "The next step (Page Down)."
        self._next = button("Next", self._go_on, help, "primary")
        self._next.setMinimumWidth(64)
        help = "Leave the lesson, and go back to what was open before it."
        leave = button("Close", session.bring_back, help, "link")
        self._words = words = stacked(self.text, self.task, grow=self.task, gap=1)
        self.task.setAlignment(Qt.AlignmentFlag.AlignTop)
        grid = QGridLayout(frame := QFrame())
        frame.setProperty("look", "notice")
        grid.setContentsMargins(10, 4, 6, 4)
        grid.setVerticalSpacing(2)
        grid.addWidget(words, 0, 0, 3, 1)
        for column, widget in enumerate(buttons := (self._back, self._next, leave), 1):
            grid.addWidget(widget, 0, column)
        self._beside_text = _MARGINS + sum(one.sizeHint().width() for one in buttons)
        grid.addWidget(self.place, 1, 1, 1, 3, Qt.AlignmentFlag.AlignLeft)
        grid.setColumnStretch(0, 1)
        grid.setRowStretch(2, 1)
        self.addWidget(frame)
        self.text.installEventFilter(self)
        self._spotlight, self._is_lit = Spotlight((), ()), False
        # Controls come and go with results, so they are looked at again once the docks have drawn.
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._put_away)
        for signal in (session.changed, session.jobs_changed, session.magnified):
            signal.connect(self._soon.start)
        session.lesson_ended.connect(self._put_away)
        self.hide()

    def choose(self) -> None:
        folder = str(QSettings().value("folder", str(Path.home())))
        name, _ = QFileDialog.getOpenFileName(self, "Open a lesson", folder, f"Lesson (*{SUFFIX})")
        if name:
            QSettings().setValue("folder", str(Path(name).parent))
            self.start(Path(name))

    def start(self, path: Path) -> None:
        from mlstudio.storage.lesson import read_lesson  # It would slow the start.

        self._task_bar.dismiss()
        try:
            self.lesson = read_lesson(path, self._docks.keys())
        except InputError as error:
            self._task_bar.tell(str(error))
        else:
            self._show(0)

    def turn(self, by: int) -> None:
        if self._session.in_lesson and 0 <= self.position + by < len(self.lesson.steps):
            self._show(self.position + by)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._fit_height()
        return False

    def _fit_height(self) -> None:
        """As tall as the longest step needs, so that turning a step never moves the pictures."""

        def height(shown: QLabel, text: str) -> int:
            # Its own width is not yet known when it first shows, and a guess would grow the window.
            width = self.window().width() - self._beside_text
            room, wrap = QRect(0, 0, width, 0), Qt.TextFlag.TextWordWrap
            return shown.fontMetrics().boundingRect(room, wrap, text).height()

        if self._session.in_lesson:
            self.ensurePolished()
            steps = self.lesson.steps
            needed = (height(self.text, s.text) + height(self.task, _TRY + s.task) for s in steps)
            self._words.setFixedHeight(max(needed) + 3)

    def _put_away(self) -> None:
        session, was_lit = self._session, self._is_lit
        self._is_lit = session.in_lesson and session.magnification > 1
        if (self._is_lit or was_lit) and not session.dragging:
            for dock in self._docks.values():
                self._spotlight.shine(dock.widget(), self._is_lit)
            session.put_away.emit()

    @property
    def _is_last(self) -> bool:
        return self.position == len(self.lesson.steps) - 1

    def _go_on(self) -> None:
        if self._is_last:
            self._session.bring_back()
        else:
            self.turn(1)

    def _show(self, position: int) -> None:
        """Whatever was tried before is dropped, so that the text is true of the picture."""
        self.position, step = position, self.lesson.steps[position]
        self._spotlight = Spotlight(re.findall('[“"](.*?)[”"]', step.task), step.hidden)
        self._session.demonstrate(step.project)
        self._docks.show_only(step.docks)
        self.text.setText(step.text)
        self.task.setText(step.task and _TRY + step.task)
        self.place.setText(f"{position + 1} of {len(self.lesson.steps)}")
        self._back.setEnabled(position > 0)
        self._next.setText("Finish" if self._is_last else "Next")
        self._fit_height()
        self.show()
