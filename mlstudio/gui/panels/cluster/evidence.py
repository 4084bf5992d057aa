"""The side of the dock that judges the clusters."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtWidgets import QWidget

from mlstudio.analyses import clustering_steps as steps
from mlstudio.analyses import data
from mlstudio.core.arrays import Ints
from mlstudio.core.clustering.comparison import ColumnGroups, compare
from mlstudio.core.clustering.methods import Iterative
from mlstudio.core.messages import counted
from mlstudio.figures.clustering import evidence as figures
from mlstudio.figures.clustering.evidence import counts_table
from mlstudio.figures.result_table import Column, ResultTable
from mlstudio.figures.views.exploring import Shown, silhouettes
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.export_buttons import table_export_button
from mlstudio.gui.canvas.gestures import Pick, Spot
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.panel_parts.page import Page, Pages
from mlstudio.gui.panels.cluster.shown import change, choose_k, followed, select
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.gui.widgets.column_options import column_options
from mlstudio.gui.widgets.controls import Chooser, Switch, label, stack, stacked, titled
from mlstudio.project.clustering import EVIDENCE_KEYS
from mlstudio.project.project import Project

_TALLEST_LINE = 40


class EvidencePage(Page):
    """Draws only what the panel hands it, so that it never runs ahead of the main picture."""

    shown: Shown | None = None

    def follows(self, project: Project) -> Hashable:
        return followed(project)

    def show_clusters(self, shown: Shown) -> None:
        self.shown = shown
        self.view.refresh()

    @staticmethod
    def applies(shown: Shown) -> bool:
        return True

    def judge(self, project: Project, ask: Ask, shown: Shown) -> None:
        raise NotImplementedError

    def draw(self, project: Project, ask: Ask) -> None:
        shown = self.shown
        if shown and followed(shown.project) == followed(project) and self.applies(shown):
            self.judge(project, ask, shown)


class ComparePage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = Canvas(session, "cross-table")
        self.chooser = Chooser(
            session.setter("clustering.compared", "Change the compared column"), 10
        )
        help = (
            "The adjusted Rand index: 1 when the clusters are the column’s groups, "
            "and near 0 when they are unrelated."
        )
        self._index = label(look="heading", help=help)
        self._drawn: tuple[Shown, ColumnGroups] | None = None
        column = titled("With", self.chooser, "The column to set the clusters against.")
        self._listing: ResultTable | None = None
        self.export = table_export_button(session, "cross-table", lambda: self._listing)
        self.lay_out(self.canvas, column, self._index, self.export)
        self.canvas.clicked.connect(self._select_cell)
        self.canvas.describe = self._describe

    @staticmethod
    def applies(shown: Shown) -> bool:
        return not shown.settings.of_features

    def judge(self, project: Project, ask: Ask, shown: Shown) -> None:
        loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
        column = steps.compared_column(project, loaded, roles)
        self.chooser.offer(column_options(loaded.table, roles, "nothing"), column)
        self._index.clear()
        self._listing = None
        if not column:
            raise NothingToShow("Choose a column to see how its groups fall into the clusters.")
        groups = ask(steps.groups(project, column))
        comparison = compare(shown.clusters.labels, shown.clusters.k, groups)
        if not comparison.counts.any():
            raise NothingToShow(f"“{column}” is empty for all of these samples.")
        self._index.setText(f"Agreement {comparison.adjusted_rand:.2f}")
        self._drawn, self._listing = (shown, groups), counts_table(groups, comparison)
        self.canvas.show_figure(figures.cross_table(groups, comparison))
        # A few groups would stretch into tall blocks. The heading takes two lines' room.
        self.canvas.plot.setMaximumHeight(_TALLEST_LINE * (len(groups.levels) + 2))

    def _inside(self, cell: Spot) -> Ints:
        if not self._drawn or round(cell.y) < 0:
            return np.empty(0, int)
        shown, groups = self._drawn
        in_cluster = shown.clusters.labels == round(cell.x)
        return np.flatnonzero(in_cluster & (groups.codes == round(cell.y)))

    def _describe(self, cell: Spot) -> str:
        there = counted(len(self._inside(cell)), "sample")
        return f"{there} of this group in cluster {round(cell.x) + 1}. Click to select."

    def _select_cell(self, cell: Spot) -> None:
        if self._drawn:
            select(self.session, self._drawn[0].members, self._inside(cell))


class MembersPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = ResultTableView(session, "feature clusters", searchable=True)
        self.lay_out(self.table)
        self._names: tuple[str, ...] = ()
        self._labels: Ints = np.empty(0, int)
        self.table.lines_chosen.connect(self._select)

    @staticmethod
    def applies(shown: Shown) -> bool:
        return shown.settings.of_features

    def judge(self, project: Project, ask: Ask, shown: Shown) -> None:
        names, labels = shown.members.names or (), shown.clusters.labels
        # A selection redraws the dock, and must not scroll the list from under the hand.
        if names != self._names or not np.array_equal(labels, self._labels):
            self._names, self._labels = names, labels
            columns = Column("Feature", names), Column("Cluster", labels + 1)
            self.table.show_result(ResultTable(columns))
        if shown.members.selected is not None:
            self.table.mark(shown.members.selected)

    def _select(self, lines: Ints) -> None:
        if self.shown:
            select(self.session, self.shown.members, lines)


class SilhouettePage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas, self.stability = Canvas(session), Canvas(session)
        self.lay_out(stacked(self.canvas, self.stability))

    def judge(self, project: Project, ask: Ask, shown: Shown) -> None:
        self.canvas.show_figure(silhouettes(project, ask))
        self.stability.show_figure(figures.stability_bars(ask(steps.stability(project))))


class CountPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.elbow, self.silhouettes = Canvas(session), Canvas(session)
        self.most = Chooser(lambda _: self.view.refresh())
        self.most.offer([(n, str(n)) for n in (steps.USUAL_SWEEP, 12, 20, 30)], steps.USUAL_SWEEP)
        most = titled("Try up to", self.most, "The most clusters to try.")
        self.lay_out(stacked(self.elbow, self.silhouettes), most)
        for canvas in (self.elbow, self.silhouettes):
            canvas.picked.connect(self._pick)

    def judge(self, project: Project, ask: Ask, shown: Shown) -> None:
        sweep, k = ask(steps.sweep(project, self.most.value)), shown.clusters.k
        self.elbow.show_figure(figures.elbow(sweep, k, shown.survey.count))
        self.silhouettes.show_figure(figures.silhouette_by_count(sweep, k, shown.survey.count))

    def _pick(self, pick: Pick) -> None:
        if len(pick.indices) == 1:
            choose_k(self.session, int(pick.indices[0]) + 1)


class StartsPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = Canvas(session)
        self.lay_out(self.canvas)
        self.canvas.picked.connect(self._pick)

    @staticmethod
    def applies(shown: Shown) -> bool:
        return isinstance(shown.settings.method, Iterative)

    def judge(self, project: Project, ask: Ask, shown: Shown) -> None:
        tried, history = ask(steps.restarts(project)), shown.clusters.history
        assert history
        current = None if shown.settings.placed else tried.chosen(shown.settings.restart)
        reached = history.frames[-1].objective
        self.canvas.show_figure(figures.restart_ends(tried, current, reached, shown.survey.count))

    def _pick(self, pick: Pick) -> None:
        if len(pick.indices) == 1:
            change(self.session, "Follow another start", restart=int(pick.indices[0]))


_PAGES: dict[str, tuple[type[EvidencePage], str]] = {
    "Compare": (ComparePage, "Set the clusters against any column."),
    "Members": (MembersPage, "List the features with their clusters."),
    "Silhouettes": (
        SilhouettePage,
        "How well each member fits its cluster, and how stable that is.",
    ),
    "Choose k": (CountPage, "Whether there are clusters at all, and how many."),
    "Starts": (StartsPage, "Where each start ended: they can get stuck in local optima."),
}
_KEYS = dict(zip(_PAGES, EVIDENCE_KEYS, strict=True))


class EvidenceTabs(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.pages = Pages(lambda title: _PAGES[title][0](session))
        options = [(_KEYS[title], title, help) for title, (_, help) in _PAGES.items()]
        self._switch = Switch(options, session.setter("clustering.evidence", "Change the view"))
        stack(self, self._switch, self.pages.holder, grow=self.pages.holder, margin=0)

    def show_clusters(self, shown: Shown, *, has_groups: bool) -> None:
        offered = [title for title, (page, _) in _PAGES.items() if page.applies(shown)]
        self._switch.offer([_KEYS[title] for title in offered])
        usual = offered[0] if has_groups or shown.settings.of_features else "Silhouettes"
        title = next((each for each in offered if _KEYS[each] == shown.settings.evidence), usual)
        self._switch.set_value(_KEYS[title])
        self.pages.show(title).show_clusters(shown)
