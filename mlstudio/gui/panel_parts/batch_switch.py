"""The box that takes batches out of a picture. It shows only where there are some."""

from dataclasses import replace

from mlstudio.analyses import data
from mlstudio.core.settings import parameters_of
from mlstudio.figures.marks import Figure
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import checkbox
from mlstudio.project.data import DataSettings
from mlstudio.project.project import Project


class BatchSwitch:
    def __init__(self, session: Session) -> None:
        toggle = session.setter("data.without_batches", "Change the picture")
        flag = next(each for each in parameters_of(DataSettings) if each.name == "without_batches")
        self.box, self._told = checkbox(flag.title, toggle, flag.help), ""
        self.box.hide()
        # Also while its view has nothing to draw.
        session.changed.connect(lambda: self.box.setChecked(session.project.data.without_batches))

    def follow(self, project: Project, ask: Ask) -> None:
        found, is_on = ask(data.batch_removal(project.data)), project.data.without_batches
        self.box.setVisible(bool(found))
        self.box.setChecked(is_on)
        self._told = found[0].text if found and is_on else ""

    def captioned(self, figure: Figure) -> Figure:
        """So that an exported picture says it too."""
        return replace(figure, caption=f"{self._told} {figure.caption}".strip())
