"""One feature by group with its tests, or all that describes the groups as a table."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from mlstudio.analyses import data, group_steps
from mlstudio.analyses.factors import second_factors
from mlstudio.core.dataset import Grouping
from mlstudio.figures.explore.groups import Tests, by_group, characteristics_table
from mlstudio.figures.samples import PLAIN, Colouring, by_column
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
        dataset = ask(data.dataset(project.data))
        groups = self.group.colouring(project, ask, dataset.rows)
        if is_plot:
            self._plot(project, ask, groups, dataset.subjects)
        else:
            self._split.hide()
            self.table.show_result(characteristics_table(ask(group_steps.characteristics(project))))
        self._content.setCurrentWidget(self.canvas if is_plot else self.table)

    def _plot(
        self, project: Project, ask: Ask, groups: Colouring, subjects: Grouping | None
    ) -> None:
        ask.soon(data.measured(project.data))
        loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
        factors = ask(second_factors(project.data, group_steps.grouped(project)))
        name = project.explore.split if project.explore.split in factors else ""
        self.split.offer((("", "nothing"), *name_options(factors)), name)
        self._split.setVisible(bool(factors))
        ask.soon(tests := group_steps.tests(project, name))
        measured = ask(data.measured(project.data))
        ((column, label),), rows = self._columns(project, measured), measured.rows
        split = by_column(loaded, roles, name, rows) if name else PLAIN
        colouring = self.colour.colouring(project, ask, rows)
        told = Tests(ask(tests), measured.names[column]) if groups.levels else None
        self.canvas.show_figure(
            by_group(measured.x[:, column], label, rows, groups, colouring, split, subjects, told)
        )
