"""Full screen, with large text and markers, and keys to step and play."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow

from mlstudio.gui.session import Session

_MAGNIFICATION = 1.5
# What the room has to read grows. The controls are for the presenter, and leave it the space.
_STYLE_SHEET = """
Plot, Legend, Legend *, Canvas > QLabel { font-size: 12pt; }
SteadyLine, Rates > QLabel, HeadlineView > QLabel { font-size: 12pt; }
LessonBar QLabel { font-size: 14pt; }
"""
_KEYS = "→ and ← step, Space plays, Page Down and Page Up turn a lesson, Esc leaves."


class Presentation(QObject):
    toggled = Signal(bool)

    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._keys = [
            QShortcut(QKeySequence(key), window, act)
            for key, act in (
                (Qt.Key.Key_Right, partial(session.step_asked.emit, 1)),
                (Qt.Key.Key_Left, partial(session.step_asked.emit, -1)),
                (Qt.Key.Key_Space, lambda: session.play_asked.emit()),
            )
        ]
        for key in self._keys:  # At other times they belong to the sliders and buttons.
            key.setEnabled(False)

    @property
    def is_on(self) -> bool:
        return self._session.magnification > 1

    def switch(self, on: bool) -> None:
        if on == self.is_on:
            return
        window, full = self._window, Qt.WindowState.WindowFullScreen
        window.setStyleSheet(_STYLE_SHEET * on)
        window.setWindowState(window.windowState() | full if on else window.windowState() & ~full)
        for key in self._keys:
            key.setEnabled(on)
        self._session.magnify(_MAGNIFICATION if on else 1)
        self._session.announced.emit(_KEYS * on)
        self.toggled.emit(on)
