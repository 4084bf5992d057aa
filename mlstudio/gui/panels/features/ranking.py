"""The volcano plot and the table of ranked features."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
from PySide6.QtWidgets import QApplication, QMenu

from mlstudio.analyses import data
from mlstudio.analyses.factors import second_factors
from mlstudio.analyses.ranking_steps import ranking, second
from mlstudio.core.arrays import Bools, Ints
from mlstudio.core.clustering.heat_map import PARAMETERS
from mlstudio.core.evaluation.selection import PICKED, Selection
from mlstudio.core.messages import counted
from mlstudio.core.parameters import fix
from mlstudio.core.statistics.filters import COX, MODEL, tests_for
from mlstudio.export.csv_file import as_text
from mlstudio.figures.ranking import Volcano, annotated, has_ma, ranking_table
from mlstudio.gui.canvas.gestures import Drag, Pick
from mlstudio.gui.panels.features.comparisons import Compared, comparisons
from mlstudio.gui.panels.features.page import RankingDockPage
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import Chooser, Switch, button, literal, titled
from mlstudio.gui.widgets.slider import Slider
from mlstudio.project.project import Project

_PLOTS = (
    ("volcano", "Volcano", "Each feature’s effect against its p."),
    ("ma", "MA", "Each feature’s effect against its average level."),
)


def keep_two(session: Session, first: str, other: str) -> None:
    own = session.project.data.with_roles(positive=None)
    rules = replace(own.rules, compare=(first, other))
    session.edit("Keep two classes", data=replace(own, rules=rules))


class RankingPage(RankingDockPage):
    def __init__(self, session: Session, use: Callable[[Selection], None]) -> None:
        super().__init__(session, "features")
        self.canvas.name = "volcano plot"
        self.volcano: Volcano | None = None
        self.score = Chooser(self._set_score)
        self.against = Chooser(self._set_comparison, 20)
        self._compare = titled("Compare", self.against, "The classes behind the effect and its p.")
        help = "Until then, heat maps, panels and models are of all the classes."
        self._narrow = button("Keep only these two", self._keep_two, help, "link")
        self._narrow.hide()
        self.plot = Switch(_PLOTS, session.setter("ranking.plot", "Change the plot"))
        self.lists = QMenu(self)
        self.lists.aboutToShow.connect(self._offer_lists)
        self._copy = button(
            "Copy names…",
            lambda: self.lists.popup(self._copy.mapToGlobal(self._copy.rect().bottomLeft())),
            "Copy the hits or their background, one name a line, for an enrichment tool.",
            "link",
        )
        self.table.tools.insertWidget(2, self._copy)
        self.top = Slider(self._set_top, 1, 2_000, log=True, whole=True)
        self._use_top = button(
            "Learn from the top",
            lambda: use(Selection(self.score.value, session.project.ranking.top)),
            "Models get the rule, not this list: each fold ranks its own training samples.",
            "primary",
        )
        self._use_selected = button(
            "Learn from the selected",
            lambda: use(Selection(PICKED, names=session.feature_selection)),
            "Models get just these features, and their scores are marked as too optimistic.",
        )
        help = "Show the first selected feature’s values."
        self._plot = button("Plot by group", self._plot_by_group, help, "link")
        help = "Map the selected features, or else the top ones."
        self.lay_out_below(
            titled("Rank by", self.score, "How each feature is judged."),
            self._compare,
            self._narrow,
            self.plot,
            titled("Top", self.top, "How many features the rule keeps."),
            self._use_top,
            self._use_selected,
            self._plot,
            button("Heat map", self._map, help, "link"),
        )
        self.canvas.picked.connect(self._picked)
        self.canvas.dragged.connect(self._dragged)

    def follows(self, project: Project) -> Hashable:
        return project.data, project.ranking, project.evaluation.resampling, project.seed

    def draw(self, project: Project, ask: Ask) -> None:
        settings = project.ranking
        self.top.set_value(settings.top)
        scores = [(each.key, each.title) for each in tests_for(ask(data.roles(project.data)).kind)]
        self.score.offer(scores, settings.score or self.score.value)
        for control in (self._use_top, self._use_selected, self._plot):
            control.setEnabled(False)
        ask.soon(ranking(project))
        self._offer_comparisons(project, ask)
        found, work = ask(ranking(project)), ask(data.table(project.data)).work
        self.score.offer(scores, found.key)
        self._use_top.setText(f"Learn from the top {min(settings.top, len(found.names)):,}")
        self._use_top.setEnabled(True)
        self._plot.setText("Survival curves" if found.key == COX.key else "Plot by group")
        self.notices.set_notices(found.notices)
        self.plot.set_value(settings.plot)
        self.plot.setVisible(has_ma(found))
        self._copy.setVisible(found.fdr is not None)
        before, plot = self.volcano, settings.plot
        if not (before and before.ranking is found and before.plot == plot):
            self.volcano = Volcano(found, plot)
        if not (before and before.ranking is found):
            result = annotated(ranking_table(found, found.statistic), work)
            self.show_features(found.names, result)
        else:
            self.mark(np.flatnonzero(self.table.grid.lines.marked))

    def mark(self, lines: Ints) -> None:
        super().mark(lines)
        self._offer_selected(len(lines))
        if self.volcano:
            self.canvas.show_figure(self.volcano.figure(lines, self.session.project.ranking))

    def _offer_comparisons(self, project: Project, ask: Ask) -> None:
        ask.soon(factors := second_factors(project.data))
        outcome, name = ask(data.dataset(project.data)).outcome, project.ranking.interaction
        if name is None and (guess := second(project)) and (visits := ask(guess)):
            name = visits.name
        options, chosen = comparisons(outcome, ask(factors), project.ranking, name or "")
        self.against.offer(options, chosen)
        self._compare.setVisible(len(options) > 1)
        self._narrow.setVisible(bool(chosen.against))

    def _keep_two(self) -> None:
        keep_two(self.session, self.against.value.first, self.against.value.against)

    def _set_comparison(self, chosen: Compared) -> None:
        score = None if chosen.interaction else self.session.project.ranking.score
        self.session.change("ranking", "Change the comparison", score=score, **chosen._asdict())

    def _set_score(self, key: str) -> None:
        named = self.session.project.ranking.interaction
        kept = None if named and key != MODEL.key else named
        self.session.change("ranking", "Change the score", score=key, interaction=kept)

    def _offer_lists(self) -> None:
        self.lists.clear()
        if volcano := self.volcano:
            for title, own in volcano.lists(self.session.project.ranking).items():
                action = self.lists.addAction(literal(f"{title} ({own.sum():,})"))
                action.setEnabled(bool(own.any()))
                action.triggered.connect(partial(self._copy_names, volcano.ranking.names, own))

    def _copy_names(self, names: tuple[str, ...], own: Bools) -> None:
        QApplication.clipboard().setText("\n".join(map(as_text, compress(names, own))))
        self.session.announced.emit(f"Copied {counted(int(own.sum()), 'name')}.")

    def _dragged(self, drag: Drag) -> None:
        if self.volcano and not drag.first:
            cut = self.volcano.dragged(drag.name, drag.x, drag.y)
            self.session.change("ranking", "Move a cut-off", dragging=drag.dragging, **cut)

    def _offer_selected(self, count: int) -> None:
        self._use_selected.setText(f"Learn from the {f'{count:,} ' if count else ''}selected")
        for control in (self._use_selected, self._plot):
            control.setEnabled(bool(count) and self._use_top.isEnabled())

    def _set_top(self, count: float, dragging: bool) -> None:
        text = "Change the number of features"
        self.session.change("ranking", text, dragging=dragging, top=int(count))

    def _picked(self, pick: Pick) -> None:
        if self.volcano:
            self.select(self.volcano.picked(pick.indices), pick.add)

    def _map(self) -> None:
        session, settings = self.session, self.session.project.heat_map
        which = "selected" if session.feature_selection else "ranked"
        fixed = fix(PARAMETERS, settings.fixed, "features", which)
        fixed = fix(PARAMETERS, fixed, "count", max(session.project.ranking.top, 2))
        session.change("heat_map", "Show a heat map", fixed=fixed)
        session.dock_asked.emit("Heat map")

    def _plot_by_group(self) -> None:
        explore = self.session.project.explore
        features = self.session.feature_selection[0], explore.features[1]
        explore = replace(explore, view="groups", features=features)
        if self.volcano and self.volcano.ranking.key == COX.key:
            explore = replace(explore, view="survival", curves_by=features[0], cut="median")
        self.session.edit(self._plot.text(), explore=explore)
        self.session.dock_asked.emit("Explore")
