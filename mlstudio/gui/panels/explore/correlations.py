"""Correlations between features, with the redundant ones marked."""

from mlstudio.analyses import explore
from mlstudio.core.messages import counted
from mlstudio.core.projection.correlation import Correlations, redundant
from mlstudio.core.table import Role
from mlstudio.figures.explore import correlations as figures
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Spot
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.panels.explore.page import ExplorePage
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import button, split, titled
from mlstudio.gui.widgets.slider import Slider
from mlstudio.project.project import Project


class CorrelationPage(ExplorePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = Canvas(session, "correlations")
        self.table = ResultTableView(session, "redundant features")
        self.least = Slider(session.setter("explore.redundant_from", "Change redundancy"), 0.5, 1)
        help = "Give the redundant features the role “ignored”."
        self.leave_out = button("", self._leave_out, help)
        self._found: Correlations | None = None
        self._redundant: list[str] = []
        content = split({self.canvas: 65, self.table: 35})
        help = (
            "A feature is redundant when its correlation with a kept one is at least this strong."
        )
        self.lay_out(content, titled("Redundant from |r|", self.least, help), self.leave_out)
        self.canvas.describe = self._describe
        self.canvas.clicked.connect(self._show_pair)

    def draw(self, project: Project, ask: Ask) -> None:
        self.least.set_value(project.explore.redundant_from)
        self.leave_out.hide()
        self._found = found = ask(explore.feature_correlations(project.data))
        repeats = redundant(found, project.explore.redundant_from)
        self._redundant = [found.names[repeat.feature] for repeat in repeats]
        self.leave_out.setText(f"Leave out {counted(len(repeats), 'redundant feature')}")
        self.leave_out.setVisible(bool(repeats))
        self.table.setVisible(bool(repeats))
        self.canvas.show_figure(figures.matrix(found, repeats))
        self.table.show_result(figures.redundancy_table(found, repeats))

    def _pair_at(self, spot: Spot) -> tuple[str, str, float] | None:
        column, line, found = round(spot.x), round(spot.y), self._found
        if found and 0 <= min(column, line) <= max(column, line) < len(found.names):
            return found.names[column], found.names[line], found.r[line, column]
        return None

    def _describe(self, spot: Spot) -> str:
        pair = self._pair_at(spot)
        return "{}\n{}\nr = {:.2f}".format(*pair) if pair else ""

    def _show_pair(self, spot: Spot) -> None:
        if pair := self._pair_at(spot):
            self.session.change(
                "explore", "Show a pair of features", view="scatter", features=pair[:2]
            )

    def _leave_out(self) -> None:
        edited = self.session.project.data.with_role(self._redundant, Role.IGNORED)
        self.session.edit("Leave out redundant features", data=edited)
