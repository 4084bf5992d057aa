"""The few features that predict best together: a sparse panel, or a learner's own search."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from mlstudio.analyses import data, evaluation_steps
from mlstudio.analyses.ranking_steps import search
from mlstudio.core.evaluation.panel import Panel
from mlstudio.core.evaluation.selection import PANEL, Selection, searcher
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.outcome import CLASSES, Task
from mlstudio.figures.evaluation.panel import SIZES, panel_table, size_curve
from mlstudio.figures.ranking import error_path, search_table
from mlstudio.gui.canvas.gestures import Pick
from mlstudio.gui.panels.features.page import RankingDockPage
from mlstudio.gui.panels.features.ranking import keep_two
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.gui.widgets.controls import Chooser, button, label, titled
from mlstudio.gui.widgets.slider import Slider
from mlstudio.project.project import Project
from mlstudio.project.ranking import RankingSettings
from mlstudio.study.roles import Roles

_DIRECTIONS = (
    (PANEL, "Sparse panel"),
    ("forward", "Forward selection"),
    ("backward", "Backward elimination"),
)


class SearchPage(RankingDockPage):
    def __init__(self, session: Session, use: Callable[[Selection], None]) -> None:
        super().__init__(session, "feature search")
        self.direction = Chooser(lambda method: self._change(method=method, learner=None))
        self.learner = Chooser(self._choose_learner, 20)
        self.most = Slider(lambda n, drag: self._change(drag, count=int(n)), 1, 40, whole=True)
        self._sizes: tuple[int, ...] = ()  # Of the curve, while it shows a sparse panel.
        self._with = titled("With", self.learner, "The learner whose error guides the search.")
        self.scope = label("")
        how = "By an elastic net, or by adding or removing one feature at a time."
        self.lay_out_below(
            titled("Search", self.direction, how),
            self._with,
            titled("At most", self.most, "The largest number of features to keep."),
            button(
                "Use this panel",
                lambda: use(session.project.ranking.search),
                "Models get the search, not this list: each fold runs it on its training samples.",
                "primary",
            ),
            self.scope,
        )
        self.canvas.picked.connect(self._picked)

    def follows(self, project: Project) -> Hashable:
        own, resampling = project.ranking, project.evaluation.resampling
        asked = own.search, own.first, own.against
        return project.data, asked, project.model, resampling, project.seed

    def draw(self, project: Project, ask: Ask) -> None:
        rule, roles = project.ranking.search, ask(data.roles(project.data))
        is_sparse_only = roles.kind.own_test and rule.method == PANEL
        self.direction.offer(_DIRECTIONS[:1] if is_sparse_only else _DIRECTIONS, rule.method)
        self.most.set_value(rule.count)
        count = len(roles.classes)
        self.scope.setText(f"For all {count} classes. For two, keep only those in Ranking.")
        self.scope.setVisible(roles.kind is CLASSES and count > 2)
        self._with.setVisible(rule.method != PANEL)
        self._ask_which_classes(project.ranking, roles)
        if rule.method == PANEL:
            self._draw_panel(ask(evaluation_steps.panel(project, rule.count)))
            return
        task = Task.CLASSIFICATION if roles.kind is CLASSES else Task.REGRESSION
        learners = [
            (key, each.title)
            for key, each in LEARNERS.items()
            if each.task is task and not each.reads_sequences
        ]
        guide = rule.learner or searcher(None, task is Task.CLASSIFICATION)
        self.learner.offer(learners, guide.key)
        found = ask(search(project))
        self.notices.set_notices(found.notices)
        self.canvas.show_figure(error_path(found))
        self.show_features(found.names, search_table(found))

    def _ask_which_classes(self, own: RankingSettings, roles: Roles) -> None:
        """After two were compared, a panel for all of them would answer another question."""
        first, other = own.first or roles.positive or "", own.against or ""
        if len(roles.classes) > 2 and len({first, other}.intersection(roles.classes)) == 2:
            self.scope.hide()
            compare_all = partial(self.session.change, "ranking", "Compare all", against=None)
            raise NothingToShow(
                f"The ranking compares “{first}” with “{other}”. Which classes is the panel for?",
                Remedy("Only these two", partial(keep_two, self.session, first, other)),
                Remedy("All classes", compare_all),
            )

    def _draw_panel(self, found: Panel) -> None:
        self._sizes = found.sizes
        self.notices.set_notices([each for each in found.with_all.notices if each.spoils])
        self.canvas.show_figure(size_curve(found))
        self.show_features(found.names, panel_table(found))

    def _picked(self, pick: Pick) -> None:
        if pick.name != SIZES:
            self.select(pick.indices, pick.add)
        elif len(pick.indices):
            self._change(count=self._sizes[pick.indices[0]])

    def _choose_learner(self, key: str) -> None:
        """A learner that is set up in Classify or Regress searches with those settings."""
        model = self.session.project.model
        set_up = {choice.key: choice for choice in (model.classifier, model.regressor)}
        self._change(learner=set_up.get(key, LearnerChoice(key)))

    def _change(self, dragging: bool = False, **changes: Any) -> None:
        self.session.change("ranking.search", "Change the search", dragging=dragging, **changes)
