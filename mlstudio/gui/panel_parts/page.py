"""A dock's pages: controls above a result, and one page showing at a time."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import row, stack, stacked
from mlstudio.project.project import Project

Kind = TypeVar("Kind", bound=QWidget)


class Page(QWidget):
    """A subclass makes its controls, calls `lay_out`, and writes `draw`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def lay_out(self, content: QWidget, *controls: QWidget) -> None:
        self.view = ResultView(self.session, content, self.draw, self.follows)
        stack(self, *([row(*controls)] if controls else []), self.view, grow=self.view, margin=0)

    def follows(self, project: Project) -> Hashable:
        """The settings that call for a new picture."""
        return project

    def draw(self, project: Project, ask: Ask) -> None:
        raise NotImplementedError


class Pages(dict[str, Kind]):
    """Each is built when it is first shown. Hidden ones ask no room of the `holder`."""

    def __init__(self, build: Callable[[str], Kind]) -> None:
        super().__init__()
        self._build, self.holder = build, stacked()
        self.current: Kind | None = None

    def show(self, key: str) -> Kind:
        if key not in self:
            self[key] = self._build(key)
            self.holder.layout().addWidget(self[key])  # type: ignore[union-attr]
        if self.current and self.current is not self[key]:
            self.current.hide()
        self.current = self[key]
        self.current.show()
        return self.current
