"""The line at the foot of the window."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QStatusBar

from mlstudio.gui.controls import button
from mlstudio.gui.outside import open_outside
from mlstudio.gui.session import Session

_SHOWN_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._exported = QUrl()
        self._open = button("Open the file", self._show_file, "Show what was saved.", "link")
        self.addPermanentWidget(self._open)
        self._open.hide()
        self.messageChanged.connect(self._open.hide)
        session.announced.connect(lambda text: self.showMessage(text, _SHOWN_MS))
        session.exported.connect(self._offer)

    def _offer(self, path: Path) -> None:
        self.showMessage(f"Saved {path}")
        self._exported = QUrl.fromLocalFile(path)
        self._open.show()

    def _show_file(self) -> None:
        open_outside(self._exported)
