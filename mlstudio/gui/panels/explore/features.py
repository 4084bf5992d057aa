"""Features as measured: two or three against each other, or one by group."""

from functools import partial

from mlstudio.analyses import data
from mlstudio.core.preparation.overview import Measured
from mlstudio.figures.explore.space import z_scores
from mlstudio.figures.views import exploring
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.panels.explore.page import ExplorePage, Styling, colour_choice, turn_by_hand
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.column_options import name_options
from mlstudio.gui.widgets.controls import Chooser, checkbox, titled
from mlstudio.project.project import Project


class FeaturePage(ExplorePage):
    def __init__(self, session: Session, axes: int) -> None:
        super().__init__(session)
        self.canvas = Canvas(session)
        self.features = [Chooser(partial(self._choose, axis), 15) for axis in range(axes)]

    def _columns(self, project: Project, measured: Measured) -> list[int]:
        """Each chooser's column in `measured`."""
        columns = exploring.chosen_features(project, measured, len(self.features))
        for chooser, column in zip(self.features, columns, strict=True):
            chooser.offer(name_options(measured.names), measured.names[column])
        return columns

    def _choose(self, axis: int, name: str) -> None:
        settings = self.session.project.explore
        names = [*settings.features, settings.third_feature]
        names[axis] = name
        self.session.change(
            "explore", "Change feature", features=tuple(names[:2]), third_feature=names[2]
        )


class ScatterPage(FeaturePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, axes=2)
        self.styling = Styling(session)
        self.lay_out(
            self.canvas,
            titled("Across", self.features[0], "The feature on the horizontal axis."),
            titled("Up", self.features[1], "The feature on the vertical axis."),
            *self.styling.controls,
        )

    def draw(self, project: Project, ask: Ask) -> None:
        self._columns(project, ask(data.measured(project.data)))
        self.styling.follow(project, ask)
        self.canvas.show_figure(exploring.two_features(project, ask))


class SpacePage(FeaturePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, axes=3)
        self.colour = colour_choice(session)
        axes = (
            titled(title, chooser, "The feature on one of the three axes.")
            for title, chooser in zip(("Across", "Up", "Deep"), self.features, strict=True)
        )
        self.components = checkbox(
            "Components",
            session.setter("explore.with_components", "Draw the components"),
            "Draw the principal components of these three features, each as long as its spread.",
        )
        self.lay_out(self.canvas, *axes, self.colour.control, self.components)
        self._placed: tuple[object, ...] = ()
        self.canvas.pointer.strokes = True
        turn_by_hand(session, self.canvas)

    def draw(self, project: Project, ask: Ask) -> None:
        measured = ask(data.measured(project.data))
        columns = self._columns(project, measured)
        if (measured, columns) != self._placed:  # Not again at every turn of the hand.
            self._placed, self._cloud = (measured, columns), z_scores(measured, columns)
        self.colour.follow(project, ask)
        self.components.setChecked(project.explore.with_components)
        self.canvas.show_figure(exploring.three_features(project, ask, self._cloud))
