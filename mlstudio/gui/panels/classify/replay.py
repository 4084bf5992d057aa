"""Steps through a model's training."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from mlstudio.core.learners.model import History
from mlstudio.figures.models.wording import moment_title
from mlstudio.gui.tasks.playing import Playing
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import abreast, button, label, named

_PLAYS_FOR_MS = 8_000


class Replay(QWidget):
    """`show(moment)` gets a position among the history's models, or None for the model as kept."""

    def __init__(
        self, session: Session, show: Callable[[int | None], object], export: Callable[[], object]
    ) -> None:
        super().__init__()
        self._show = show
        self._moment: int | None = None
        help = "Watch the training from its start."
        self._playing = Playing(session, self, self._step, self._interval, help)
        self._next = button("", lambda: self._playing.step_by_hand(1), "Go on by one step.")
        help = "The moment of training to show."
        self.track = named(QSlider(Qt.Orientation.Horizontal), "Moment of training", help)
        self.track.valueChanged.connect(self._go_to)
        self.title = label()
        self.title.setMinimumWidth(self.fontMetrics().horizontalAdvance("Epoch 2000 (kept)"))
        gif = button("GIF…", export, "Save the training as an animated GIF.")
        parts = self._playing.button, self._next, self.track, self.title, gif
        abreast(*parts, grow=self.track, within=self)

    def set_history(self, history: History | None, moment: int | None) -> None:
        self.setVisible(history is not None)
        self._moment = moment
        if moment is None:
            self._playing.pause()
        if history:
            self._next.setText(f"{'First' if moment is None else 'Next'} {history.unit}")
            self.title.setText(moment_title(history, moment))
            with QSignalBlocker(self.track):
                self.track.setMaximum(len(history.models))  # The last stop is the model as kept.
                self.track.setValue(len(history.models) if moment is None else moment)

    def _go_to(self, position: int) -> None:
        self._show(position if position < self.track.maximum() else None)

    def _step(self, by: int) -> None:
        onward = 0 if self._moment is None else self._moment + 1
        self._go_to(onward if by > 0 else max(0, self.track.value() - 1))

    def _interval(self) -> int:
        return min(600, _PLAYS_FOR_MS // self.track.maximum())
