"""Principal components: the samples, the scree plot and the loadings."""

from functools import partial

import numpy as np

from mlstudio.analyses import data, explore
from mlstudio.figures.explore import components as figures
from mlstudio.figures.views import exploring
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.export_buttons import table_export_button
from mlstudio.gui.canvas.gestures import Spot
from mlstudio.gui.panel_parts.batch_switch import BatchSwitch
from mlstudio.gui.panels.explore.page import ExplorePage, Styling, turn_by_hand
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.gui.widgets.controls import Chooser, row, split, stacked, titled
from mlstudio.project.project import Project

_FIGURES = ("PCA", "scree plot", "loadings")
_WAYS = (("samples", "Samples"), ("biplot", "Biplot"), ("3d", "3D"))


class PcaPage(ExplorePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas, self.scree, self.loadings = (Canvas(session, name) for name in _FIGURES)
        self.styling, self.batches = Styling(session), BatchSwitch(session)
        self.way = Chooser(session.setter("explore.pca_as", "Change the view"))
        self.axes = [Chooser(partial(self._choose_axis, axis)) for axis in (0, 1)]
        self.loadings_of = Chooser(session.setter("explore.loadings_of", "Change loadings"))
        self._pair = 0, 1
        self._listing = partial(figures.component_table, "feature", (), np.empty((0, 0)))
        help = "The loadings: the features that weigh most in a component."
        export = table_export_button(session, "loadings", lambda: self._listing())
        weighed = row(titled("Top features of", self.loadings_of, help), export)
        side = stacked(self.scree, weighed, self.loadings, grow=self.loadings)
        side.setAccessibleName("Components")
        self.scree.setMinimumHeight(190)
        self.lay_out(
            split({self.canvas: 71, side: 29}),
            titled("Show", self.way, "A biplot adds the features; 3D can be turned by dragging."),
            titled("Across", self.axes[0], "The component on the horizontal axis."),
            titled("Up", self.axes[1], "The component on the vertical axis."),
            *self.styling.controls,
            self.batches.box,
        )
        turn_by_hand(session, self.canvas)
        self.loadings.clicked.connect(self._select_feature)

    def draw(self, project: Project, ask: Ask) -> None:
        settings = project.explore
        self.way.offer(_WAYS, settings.pca_as)
        ask.soon(step := explore.components(project.data))
        prepared = ask(data.prepared(project.data))
        self.styling.follow(project, ask)
        self.batches.follow(project, ask)
        pca = ask(step)
        in_space = settings.pca_as == "3d"
        if pca.count < 2 + in_space:
            self._refuse(pca.count)
        self._pair = pair = exploring.component_pair(project, pca)
        weighed = min(settings.loadings_of, pca.count - 1)
        options = [(component, f"PC{component + 1}") for component in range(pca.count)]
        choosers = *self.axes, self.loadings_of
        for chooser, component in zip(choosers, (*pair, weighed), strict=True):
            chooser.offer(options, component)
            chooser.setEnabled(not in_space or chooser is self.loadings_of)
        self.canvas.pointer.strokes = in_space
        self.canvas.show_figure(exploring.pca(project, ask))
        self.scree.show_figure(exploring.scree(project, ask))
        self.loadings.show_figure(exploring.loadings(project, ask))
        self._listing = partial(figures.component_table, "feature", prepared.names, pca.loadings)

    def _refuse(self, count: int) -> None:
        show = partial(self.session.change, "explore", "Change the view")
        if count == 2:
            flat = Remedy("Show them flat", partial(show, pca_as="samples"))
            raise NothingToShow("These data have only two components.", flat)
        message = "These data vary in one direction only, so there is no plane to draw."
        raise NothingToShow(
            message, Remedy("Show one feature by group", partial(show, view="groups"))
        )

    def _choose_axis(self, axis: int, component: int) -> None:
        pair = [chooser.value for chooser in self.axes]
        if pair[1 - axis] == component:  # Choosing the other axis's component swaps the two.
            pair[1 - axis] = self._pair[axis]
        self.session.change("explore", "Change components", components=tuple(pair))

    def _select_feature(self, spot: Spot) -> None:
        names = self.loadings.figure.y.names or ()
        if 0 <= round(spot.y) < len(names):
            self.session.select_features([names[round(spot.y)]])
