"""Features as measured: two or three against each other, or one by group."""

from dataclasses import replace
from functools import partial

from mlstudio.analyses import data
from mlstudio.core.messages import counted
from mlstudio.core.preparation.overview import Measured
from mlstudio.figures.explore.scatter import scatter
from mlstudio.figures.explore.space import turned, z_scores
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.panels.explore.page import ExplorePage, Styling, colour_choice, turn_by_hand
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.gui.widgets.column_options import name_options
from mlstudio.gui.widgets.controls import Chooser, checkbox, titled
from mlstudio.project.project import Project


class FeaturePage(ExplorePage):
    def __init__(self, session: Session, axes: int) -> None:
        super().__init__(session)
        self.canvas = Canvas(session)
        self.features = [Chooser(partial(self._choose, axis), 15) for axis in range(axes)]

    def _columns(self, project: Project, measured: Measured) -> list[tuple[int, str]]:
        """Each chooser's column in `measured`, with its axis label."""
        names, found = measured.names, []
        if len(names) < len(self.features):
            raise NothingToShow("There are too few numeric features for this view.")
        for axis, chooser in enumerate(self.features):
            wanted = (*project.explore.features, project.explore.third_feature)[axis]
            name = wanted if wanted in names else names[axis]
            chooser.offer(name_options(names), name)
            found.append((names.index(name), measured.preparation.axis_label(name)))
        return found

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
        measured = ask(data.measured(project.data))
        (across, x_label), (up, y_label) = self._columns(project, measured)
        colouring, outlined = self.styling.colourings(project, ask, measured.rows)
        x, y = measured.x[:, across], measured.x[:, up]
        self.canvas.show_figure(
            scatter(x, y, measured.rows, (x_label, y_label), colouring, ellipses=outlined)
        )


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
        self.canvas.set_strokes(True)
        turn_by_hand(session, self.canvas)

    def draw(self, project: Project, ask: Ask) -> None:
        measured = ask(data.measured(project.data))
        columns, labels = zip(*self._columns(project, measured), strict=True)
        if (measured, columns) != self._placed:  # Not again at every turn of the hand.
            self._placed, self._cloud = (measured, columns), z_scores(measured, columns)
        places, rows = self._cloud
        if not len(rows):
            raise NothingToShow("No sample has all three of these features. Choose others.")
        colouring = self.colour.colouring(project, ask, rows)
        self.components.setChecked(drawn := project.explore.with_components)
        angles = project.explore.angles
        figure = turned(places, labels, rows, colouring, angles, with_components=drawn)
        caption = f"Each axis is in z-scores. {figure.caption}"
        if lacking := len(measured.rows) - len(rows):
            caption += f" {counted(lacking, 'sample lacks', 'samples lack')} a value here."
        self.canvas.show_figure(replace(figure, caption=caption))
