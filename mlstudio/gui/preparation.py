"""The short list of preparation steps, and the buttons that act on notices about the data."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from mlstudio.core.features.preparation import PARAMETERS, Preparation
from mlstudio.core.messages import Notice, counted
from mlstudio.core.parameters import Fixed
from mlstudio.gui.controls import button, label, row, stack
from mlstudio.gui.form import Form
from mlstudio.gui.session import Remedy, Session
from mlstudio.gui.watcher import Ask, Watcher
from mlstudio.project.data import REMEDIES, remedied
from mlstudio.project.project import Project
from mlstudio.readers.samples import RowSet


def remedies(session: Session, notice: Notice) -> Sequence[Remedy]:
    if (text := REMEDIES.get(notice.kind)) is None:
        return ()
    return [Remedy(text, lambda: session.edit(text, data=remedied(session.project.data, notice)))]


class PreparationList(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self._session = session
        self.form = Form(self._edit)
        self._excluded = label()
        self._restore = button("Bring back", self._bring_back, "Use all samples again.", "link")
        note = "The steps run in this order. For scores, they are learnt inside each fold."
        parts = row(self._excluded, self._restore), self.form, label(note, "muted", wrap=True)
        self.setWidget(stack(QWidget(), *parts, spare := QWidget(), grow=spare, margin=2))
        self.setFrameShape(QFrame.Shape.NoFrame)
        Watcher(session, self, self._draw, lambda project: project.data)

    def _draw(self, project: Project, ask: Ask) -> None:
        excluded = len(project.data.excluded)
        self._excluded.setText(f"{counted(excluded, 'sample')} excluded")
        self._restore.setVisible(bool(excluded))
        values = asdict(project.data.preparation).items()
        self.form.set_values(PARAMETERS, tuple(pair for pair in values if pair[1] is not None))

    def _edit(self, text: str, fixed: Fixed, dragging: bool) -> None:
        values: dict[str, Any] = dict(fixed)
        edited = replace(self._session.project.data, preparation=Preparation(**values))
        self._session.edit(text, dragging=dragging, data=edited)

    def _bring_back(self) -> None:
        edited = replace(self._session.project.data, excluded=RowSet())
        self._session.edit("Bring samples back", data=edited)
