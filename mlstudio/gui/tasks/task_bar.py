"""One-off jobs that belong to no dock, such as opening or exporting a file, shown in a bar."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QToolBar, QWidget

from mlstudio.core.messages import InputError
from mlstudio.core.work import Progress
from mlstudio.gui.tasks.faults import show_log
from mlstudio.gui.tasks.notices import RemedyButtons
from mlstudio.gui.tasks.session import OPENING, BackgroundTask, Remedy, Session
from mlstudio.gui.widgets.controls import label, stack
from mlstudio.jobs.states import Done, Failed, Pending

_MOST_MESSAGES = 4
_EDGES = 12  # Pixels, of the toolbar.
SHOW_LOG = Remedy("Show the error log", show_log)


class TaskBar(QToolBar):
    told = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(movable=False)
        self.setObjectName("Messages")
        self._session = session
        self._running: dict[str, tuple[BackgroundTask, _Line]] = {}
        self._between_steps: dict[str, _Line] = {}
        self._lines = stack(QWidget(), grow=None, margin=2)
        self._lines.installEventFilter(self)
        self.addWidget(self._lines)
        self.toggleViewAction().setVisible(False)
        self.hide()
        session.task_asked.connect(self._start)
        session.jobs_changed.connect(self._check)

    @property
    def messages(self) -> list[str]:
        return [line.message.text() for line in self._shown_lines()]

    @property
    def is_exporting(self) -> bool:
        return any(slot != OPENING for slot in self._running)

    def tell(self, message: str, remedies: Sequence[Remedy] = ()) -> None:
        """Show a message until the user closes it."""
        self.told.emit()
        if message not in self.messages:
            for old in self._cautions()[: 1 - _MOST_MESSAGES]:
                self._remove(old)
            line = self._add_line("caution", message)
            offered = [*remedies, Remedy("Close", lambda: None)]
            line.buttons.offer([Remedy(r.text, partial(self._settle, line, r)) for r in offered])

    def offer(self, message: str, remedies: Sequence[Remedy]) -> Callable[[], None]:
        """Show a message that outlasts tasks, until the returned function is called."""
        line = self._add_line("caution", message)
        line.stays = True
        line.buttons.offer(remedies)
        return partial(self._remove, line)

    def tell_fault(self, message: str) -> None:
        self.tell(message, [SHOW_LOG])

    def dismiss(self) -> None:
        """Messages about an earlier attempt would be taken for the next one's."""
        for line in self._cautions():
            self._remove(line)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A toolbar would leave room for the text to wrap, however wide the window is.
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit_height()
        return False

    def _settle(self, line: "_Line", remedy: Remedy) -> None:
        self._remove(line)
        remedy.apply()

    def _fit_height(self) -> None:
        width = self.window().width() - _EDGES
        self._lines.setFixedHeight(max(0, self._lines.heightForWidth(width)))

    def _start(self, task: BackgroundTask) -> None:
        self.dismiss()
        self._end(task.slot)
        if (line := self._between_steps.pop(task.slot, None)) is None:
            line = self._add_line("notice", "")
            line.buttons.offer([self._cancelling(task)])
        line.message.setText(f"{task.text}…")
        self._running[task.slot] = task, line
        self._session.scheduler.retry([task.step])
        self._session.scheduler.want((id(self), task.slot), [task.step])
        self._check()

    def _cancel(self, slot: str) -> None:
        task, _ = self._running[slot]
        self._session.scheduler.cancel([task.step])
        self._end(task.slot)
        self._session.scheduler.retry([task.step])

    def _check(self) -> None:
        for slot, (task, line) in list(self._running.items()):
            if self._running.get(slot) != (task, line):
                continue  # It ended while an earlier one was followed up.
            state = self._session.scheduler.state(task.step)
            if isinstance(state, Pending):
                fraction = state.progress.fraction if state.progress else None
                if state.progress and (fraction is not None or state.progress.forecast):
                    self._show_stage(task, line, state.progress)
                line.bar.setRange(0, 0 if fraction is None else 100)
                line.bar.setValue(round(100 * (fraction or 0)))
                continue
            if task.refused:
                # A new line for each step would swallow a click on Cancel.
                self._between_steps[slot] = self._running.pop(slot)[1]
                self._session.scheduler.want((id(self), slot), ())
            self._end(slot)
            if isinstance(state, Done):
                task.then(state.result)
            elif isinstance(state, Failed) and state.from_input and task.refused:
                task.refused(InputError(state.message))
            elif isinstance(state, Failed) and state.details:
                self.tell_fault(state.message)
            elif isinstance(state, Failed):
                fitting = [each for each in task.remedies if each.when in (None, state.action)]
                self.tell(state.message, fitting)
            if left := self._between_steps.pop(slot, None):
                self._remove(left)

    def _show_stage(self, task: BackgroundTask, line: "_Line", progress: Progress) -> None:
        text = f"{task.text}. {progress.text}… {progress.forecast}".strip()
        if text != line.message.text():
            line.message.setText(text)
            now = [each for each in task.remedies if each.when and each.when is progress.action]
            line.buttons.offer([*now, self._cancelling(task)])

    def _cancelling(self, task: BackgroundTask) -> Remedy:
        return Remedy("Cancel", partial(self._cancel, task.slot))

    def _end(self, slot: str) -> None:
        if slot in self._running:
            self._remove(self._running.pop(slot)[1])
            self._session.scheduler.want((id(self), slot), ())

    def _shown_lines(self) -> list["_Line"]:
        return [line for line in self._lines.findChildren(_Line) if not line.isHidden()]

    def _cautions(self) -> list["_Line"]:
        passing = (line for line in self._shown_lines() if not line.stays)
        return [line for line in passing if line.property("look") == "caution"]

    def _add_line(self, look: str, message: str) -> "_Line":
        line = _Line(look, message)
        self._lines.layout().addWidget(line)  # type: ignore[union-attr]
        line.show()
        self.show()
        return line

    def _remove(self, line: "_Line") -> None:
        line.hide()
        line.deleteLater()
        self.setVisible(bool(self._shown_lines()))


class _Line(QFrame):
    def __init__(self, look: str, message: str) -> None:
        super().__init__()
        self.setProperty("look", look)
        self.stays = False
        self.message = label(message, wrap=True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(200)
        if look != "notice":
            self.bar.hide()
        self.buttons = RemedyButtons()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 3, 4, 3)
        layout.addWidget(self.message, 1)
        layout.addWidget(self.bar)
        layout.addLayout(self.buttons)
