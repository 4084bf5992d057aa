"""What the pages of the Explore dock share."""

from collections.abc import Hashable

import numpy as np

from mlstudio.analyses import data, ranking_steps
from mlstudio.figures.views import exploring
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Drag
from mlstudio.gui.panel_parts.page import Page
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.column_options import column_options
from mlstudio.gui.widgets.controls import Chooser, checkbox, titled
from mlstudio.project.project import Project

_DEGREES_ACROSS = 230  # How far a drag over the whole plot turns it.


def turn_by_hand(session: Session, canvas: Canvas) -> None:
    """Let a drag on the canvas change the angles of the 3D views."""
    held = np.zeros(2)

    def turn(drag: Drag) -> None:
        (left, right), _ = canvas.plot.main.view
        hand = np.array([drag.x, -drag.y]) * _DEGREES_ACROSS / (right - left)
        if drag.first:
            held[:] = session.project.explore.angles - hand
        else:
            angles = tuple((held + hand).round(1).tolist())
            session.change("explore", "Turn the picture", dragging=drag.dragging, angles=angles)

    canvas.dragged.connect(turn)


class ExplorePage(Page):
    def follows(self, project: Project) -> Hashable:
        return project.data, project.explore, project.seed, ranking_steps.ranking(project)


class ColumnChoice:
    """A chooser for one of the settings that name a column to style the samples by."""

    def __init__(self, session: Session, setting: str, title: str, help: str) -> None:
        self._setting = setting
        self.chooser = Chooser(session.setter(f"explore.{setting}", f"Change {setting}"), 11)
        self.control = titled(title, self.chooser, help)

    def follow(self, project: Project, ask: Ask) -> None:
        table, roles = ask(data.table(project.data)).table, ask(data.roles(project.data))
        name = exploring.styled_by(project, ask, self._setting)
        self.chooser.offer(column_options(table, roles, "nothing"), name)


def colour_choice(session: Session) -> ColumnChoice:
    return ColumnChoice(session, "colour", "Colour", "Colour the samples by any column.")


class Styling:
    """Colour, shape and ellipses."""

    def __init__(self, session: Session) -> None:
        self.colour = colour_choice(session)
        self.shape = ColumnChoice(session, "shape", "Shape", "Shape the samples by a category.")
        toggle = session.setter("explore.ellipses", "Change ellipses")
        self.ellipses = checkbox("Ellipses", toggle, "Outline about 95% of each colour’s samples.")
        self.controls = (self.colour.control, self.shape.control, self.ellipses)

    def follow(self, project: Project, ask: Ask) -> None:
        self.colour.follow(project, ask)
        self.shape.follow(project, ask)
        self.ellipses.setChecked(project.explore.ellipses)
        some = ask(data.dataset(project.data)).rows[:1]
        self.ellipses.setEnabled(bool(exploring.colouring(project, ask, some).levels))
