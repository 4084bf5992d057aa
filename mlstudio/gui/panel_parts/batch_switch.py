"""The box that takes batches out of a picture. It shows only where there are some."""

from mlstudio.analyses import data
from mlstudio.core.settings import parameters_of
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import checkbox
from mlstudio.project.data import DataSettings
from mlstudio.project.project import Project


class BatchSwitch:
    def __init__(self, session: Session) -> None:
        toggle = session.setter("data.without_batches", "Change the picture")
        flag = next(each for each in parameters_of(DataSettings) if each.name == "without_batches")
        self.box = checkbox(flag.title, toggle, flag.help)
        self.box.hide()
        # Also while its view has nothing to draw.
        session.changed.connect(lambda: self.box.setChecked(session.project.data.without_batches))

    def follow(self, project: Project, ask: Ask) -> None:
        self.box.setVisible(bool(ask(data.batch_removal(project.data))))
        self.box.setChecked(project.data.without_batches)
