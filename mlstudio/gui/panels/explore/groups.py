"""One feature by group with its tests, or all that describes the groups as a table."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from mlstudio.analyses import data, group_steps
from mlstudio.analyses.factors import second_factors
from mlstudio.figures.explore.groups import characteristics_table
from mlstudio.figures.views import exploring
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.panels.explore.features import FeaturePage
from mlstudio.gui.panels.explore.page import ColumnChoice, colour_choice
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.column_options import name_options
from mlstudio.gui.widgets.controls import Chooser, Switch, titled
from mlstudio.project.project import Project

_WAYS = (
    ("plot", "Plot", "One feature, with its tests."),
    ("table", "Table 1", "The characteristics of each group, as a clinical paper lists them."),
)


class GroupPage(FeaturePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, axes=1)
        self.way = Switch(_WAYS, session.setter("explore.groups_as", "Change the view"))
        self.table = ResultTableView(session, "table 1")
        self.group = ColumnChoice(session, "group", "Groups", "The column that forms the groups.")
        self.colour = colour_choice(session)
        self.split = Chooser(session.setter("explore.split", "Change the split"), 9)
        self._split = titled("Split by", self.split, "A second factor, such as sex or time.")
        self._feature = titled("Feature", self.features[0], "The feature to compare.")
        self._content = QStackedWidget()
        self._content.addWidget(self.canvas)
        self._content.addWidget(self.table)
        controls = self.way, self._feature, self.group.control, self._split, self.colour.control
        self.lay_out(self._content, *controls)
        self._followed: tuple[str, ...] = ()
        session.feature_selection_changed.connect(self._follow_selection)

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._follow_selection)  # The page may be shown by an undo.

    def _follow_selection(self) -> None:
        """A feature that was selected anywhere is shown, until another is chosen here."""
        selected = self.session.feature_selection
        if self.isVisible() and selected != self._followed:
            self._followed = selected
            if selected:
                self._choose(0, selected[0])

    def draw(self, project: Project, ask: Ask) -> None:
        is_plot = project.explore.groups_as == "plot"
        self.way.set_value(project.explore.groups_as)
        for control in (self._feature, self.colour.control):
            control.setVisible(is_plot)
        self.group.follow(project, ask)
        if is_plot:
            self._plot(project, ask)
        else:
            self._split.hide()
            self.table.show_result(characteristics_table(ask(group_steps.characteristics(project))))
        self._content.setCurrentWidget(self.canvas if is_plot else self.table)

    def _plot(self, project: Project, ask: Ask) -> None:
        ask.soon(data.measured(project.data))
        factors = ask(second_factors(project.data, group_steps.grouped(project)))
        name = project.explore.split if project.explore.split in factors else ""
        self.split.offer((("", "nothing"), *name_options(factors)), name)
        self._split.setVisible(bool(factors))
        ask.soon(group_steps.tests(project, name))
        self._columns(project, ask(data.measured(project.data)))
        self.colour.follow(project, ask)
        self.canvas.show_figure(exploring.by_group(project, ask))
