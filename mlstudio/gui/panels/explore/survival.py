"""Kaplan–Meier curves by any column. Numbers are split at a cut-off that can be dragged."""

from mlstudio.analyses import data
from mlstudio.analyses.survival_steps import compared
from mlstudio.figures import survival
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Drag
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.panels.explore.page import ExplorePage
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.column_options import column_options
from mlstudio.gui.widgets.controls import Chooser, abreast, stacked, titled
from mlstudio.project.project import Project


class SurvivalPage(ExplorePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.split = Chooser(self._group_by, 16)
        self.cut = Chooser(session.setter("explore.cut", "Change the cut-off"))
        help = (
            "Drag the line below to move it. Any but the median has its p corrected for the search."
        )
        self._cut = titled("Cut at", self.cut, help)
        self.canvas, self.histogram = Canvas(session, "survival curves"), Canvas(session)
        self.histogram.dragged.connect(self._dragged)
        self.table = ResultTableView(session, "median survival")
        below = abreast(self.table, self.histogram, grow={self.table: 3, self.histogram: 2})
        below.setFixedHeight(130)
        groups = titled("Groups", self.split, "Any column, kept cluster or named selection.")
        self.lay_out(stacked(self.canvas, below, grow=self.canvas), groups, self._cut)

    def _group_by(self, name: str) -> None:
        self.session.change("explore", "Change the groups", curves_by=name, cut="median")

    def _dragged(self, drag: Drag) -> None:
        cut = float(f"{drag.x:.4g}")
        self.session.change("explore", "Move the cut-off", dragging=drag.dragging, cut=cut)

    def draw(self, project: Project, ask: Ask) -> None:
        table, roles = ask(data.table(project.data)).table, ask(data.roles(project.data))
        settings = project.explore
        options = column_options(table, roles, "All samples")
        self.split.offer(options, settings.curves_by if settings.curves_by in table else "")
        by_hand = [] if isinstance(settings.cut, str) else [(settings.cut, f"{settings.cut:g}")]
        cuts = [("median", "The median"), ("best", "The best split"), *by_hand]
        self.cut.offer(cuts, settings.cut)
        found = compared(project, ask)
        for widget in (self._cut, self.histogram):
            widget.setVisible(found.cut is not None)
        self.canvas.show_figure(survival.groups_figure(found))
        self.table.show_result(survival.median_table(survival.curves_of(found), found.split.column))
        if found.cut is not None:
            values, column = found.split.values, found.split.column
            self.histogram.show_figure(survival.cut_histogram(values, column, found.cut))
