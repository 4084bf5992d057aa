"""Steps through a model's training."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from mlstudio.core.learners.model import History
from mlstudio.figures.models.wording import moment_title
from mlstudio.gui.controls import button, label, tip
from mlstudio.gui.session import Session

_PLAYS_FOR_MS = 8_000


class Replay(QWidget):
    """`show(moment)` gets a position among the history's models, or None for the model as kept."""

    def __init__(
        self, session: Session, show: Callable[[int | None], object], export: Callable[[], object]
    ) -> None:
        super().__init__()
        self._show = show
        self._moment: int | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self._play = button("Play", self._toggle, "Watch the training from its start.")
        self._next = button("", self._step, "Go on by one step.")
        self.track = QSlider(Qt.Orientation.Horizontal)
        self.track.setAccessibleName("Moment of training")
        self.track.setToolTip(tip("The moment of training to show."))
        self.track.valueChanged.connect(self._go_to)
        self.title = label()
        self.title.setMinimumWidth(self.fontMetrics().horizontalAdvance("Epoch 2000 (kept)"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self._play, self._next, self.track, self.title):
            layout.addWidget(widget, int(widget is self.track))
        layout.addWidget(button("GIF…", export, "Save the training as an animated GIF."))
        session.step_asked.connect(self._step_by_key)
        session.play_asked.connect(self._play_by_key)

    def set_history(self, history: History | None, moment: int | None) -> None:
        self.setVisible(history is not None)
        self._moment = moment
        if moment is None:
            self._stop()
        if history:
            self._next.setText(f"{'First' if moment is None else 'Next'} {history.unit}")
            self.title.setText(moment_title(history, moment))
            with QSignalBlocker(self.track):
                self.track.setMaximum(len(history.models))  # The last stop is the model as kept.
                self.track.setValue(len(history.models) if moment is None else moment)

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _go_to(self, position: int) -> None:
        self._show(position if position < self.track.maximum() else None)

    def _advance(self) -> None:
        self._go_to(0 if self._moment is None else self._moment + 1)

    def _step(self) -> None:
        self._stop()
        self._advance()

    def _step_by_key(self, by: int) -> None:
        if self.isVisible() and by > 0:
            self._step()
        elif self.isVisible():
            self._stop()
            self._go_to(max(0, self.track.value() - 1))

    def _play_by_key(self) -> None:
        if self.isVisible():
            self._toggle()

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._stop()
            return
        self._advance()
        self._timer.start(min(600, _PLAYS_FOR_MS // self.track.maximum()))
        self._play.setText("Pause")

    def _stop(self) -> None:
        self._timer.stop()
        self._play.setText("Play")
