"""The welcome page's offer of work that a killed window left unsaved."""

import time

from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from mlstudio.gui.autosave import Autosave, Leftover
from mlstudio.gui.controls import button, label, stack
from mlstudio.gui.opening import open_project
from mlstudio.gui.session import Session

_MOST_OFFERED = 3


class Recovery(QWidget):
    def __init__(self, session: Session, autosave: Autosave) -> None:
        super().__init__()
        self._session, self._autosave = session, autosave
        offers = list(map(self._offer, autosave.leftovers()[:_MOST_OFFERED]))
        stack(self, *offers, grow=None, margin=0)
        if not offers:
            self.hide()

    def _offer(self, leftover: Leftover) -> QFrame:
        def recover() -> None:
            if self._autosave.claim(leftover.folder) and leftover.folder.exists():
                open_project(self._session, leftover.folder, is_leftover=True)
            else:
                self._session.cautioned.emit("Another window has recovered that work.")
                card.hide()

        def discard() -> None:
            self._autosave.discard(leftover.folder)
            card.hide()

        card = QFrame()
        card.setProperty("look", "caution")
        when = time.strftime("%d %B at %H:%M", time.localtime(leftover.changed)).lstrip("0")
        text = f"Your work on “{leftover.name}” was not saved when ML Studio stopped, on {when}."
        line = QHBoxLayout(card)
        line.addWidget(label(text, wrap=True), 1)
        line.addWidget(button("Recover", recover, "Open it as it was.", "primary"))
        line.addWidget(button("Discard", discard, "Delete the unsaved changes for good."))
        return card
