"""The buttons that step, play and rewind a run."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from mlstudio.core.clustering.history import Move
from mlstudio.gui.tasks.playing import Playing
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import abreast, button, label, named

_SLOWEST_MS, _FASTEST_MS, _FILM_MS = 650, 60, 12_000
JOIN = "Join the closest"
_AGAIN = "Step from the start"


class Player(QWidget):
    moved = Signal()

    def __init__(self, session: Session, export: Callable[[], object]) -> None:
        super().__init__()
        self._actions: Sequence[str] = [Move.START]
        self._rewind = button("Rewind", lambda: self._go(0), "Go back to the start.")
        self._back = button("Step back", lambda: self._go(self.frame - 1), "Undo one step.")
        self._step = button(_AGAIN, lambda: self._go(self._next), "Do the next step.", "primary")
        help = "Run the steps one after another."
        self._playing = Playing(session, self, self._step_by, self._interval, help)
        self._play = self._playing.button
        self.track = named(QSlider(Qt.Orientation.Horizontal), "Step", "Move through the run.")
        self.track.setMaximum(0)
        self._place = label(look="muted", help="Each assigning, move or join is one step.")
        self._fit_buttons()
        self.gif = button("GIF…", export, "Save the run as an animated GIF.")
        parts = self._rewind, self._back, self._step, self._play, self.track, self._place, self.gif
        abreast(*parts, grow=self.track, gap=4, within=self)
        self.track.valueChanged.connect(self._follow_track)
        self.track.sliderPressed.connect(self.pause)

    @property
    def frame(self) -> int:
        return self.track.value()

    @property
    def finished(self) -> bool:
        return self._next == 0

    def load(self, actions: Sequence[str], *, finished: bool) -> None:
        self._actions = actions
        with QSignalBlocker(self.track):
            self.track.setMaximum(len(self._actions) - 1)
            self.track.setValue(self.track.maximum() if finished else 0)
        widest = f"Step {len(self._actions)} of {len(self._actions)}"
        self._place.setMinimumWidth(self.fontMetrics().horizontalAdvance(widest) + 2)
        self.pause()

    def pause(self) -> None:
        self._playing.pause()
        self._name_buttons()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_buttons()

    def _fit_buttons(self) -> None:
        """Fixed, so that a button stays under the hand while its name changes."""
        measure = self.fontMetrics().horizontalAdvance
        self._step.setFixedWidth(max(map(measure, (*Move, _AGAIN))) + 30)
        self._play.setFixedWidth(measure("Pause") + 26)

    @property
    def _next(self) -> int:
        return (self.frame + 1) % len(self._actions)

    def _go(self, frame: int) -> None:
        self.pause()
        self.track.setValue(frame)

    def _step_by(self, by: int) -> None:
        self.track.setValue(self._next if by > 0 else self.frame - 1)
        if self.finished:
            self.pause()

    def _interval(self) -> int:
        return min(max(_FILM_MS // len(self._actions), _FASTEST_MS), _SLOWEST_MS)

    def _follow_track(self) -> None:
        self._name_buttons()
        self.moved.emit()

    def _name_buttons(self) -> None:
        self._step.setText(_AGAIN if self.finished else self._actions[self._next])
        self._rewind.setEnabled(self.frame > 0)
        self._back.setEnabled(self.frame > 0)
        self._place.setText(f"Step {self.frame} of {self.track.maximum()}")
