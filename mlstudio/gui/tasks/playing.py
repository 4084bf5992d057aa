"""What every stepped view has: a Play button with its clock, and the presenter's keys."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import WHOLE, button


class Playing(QObject):
    """`step(by)` moves the view on by 1 or back by -1, every `interval()` ms while it plays."""

    def __init__(
        self,
        session: Session,
        view: QWidget,
        step: Callable[[int], object],
        interval: Callable[[], int],
        help: str,
    ) -> None:
        super().__init__(view)
        self._view, self._step, self._interval = view, step, interval
        self.button = button("Play", self._toggle, help)
        self._timer = QTimer(self)
        self._timer.timeout.connect(lambda: step(1))
        view.setProperty(WHOLE, True)
        view.installEventFilter(self)
        session.step_asked.connect(self.step_by_hand)
        session.play_asked.connect(self._toggle)

    def pause(self) -> None:
        self._timer.stop()
        self.button.setText("Play")

    def step_by_hand(self, by: int) -> None:
        if self._view.isVisible():
            self.pause()
            self._step(by)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            self.pause()
        return False

    def _toggle(self) -> None:
        if self._timer.isActive():
            self.pause()
        elif self._view.isVisible():
            self._timer.start(self._interval())
            self.button.setText("Pause")
            self._step(1)
