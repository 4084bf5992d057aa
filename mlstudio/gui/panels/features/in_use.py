"""The rule that the models follow, and how often it chose each feature."""

from functools import partial

from mlstudio.analyses import data
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.core.evaluation.selection import PCA, Selection
from mlstudio.core.notices import NoticeKind
from mlstudio.figures.evaluation.features import chosen_bars, chosen_table
from mlstudio.gui.panels.features.page import RankingDockPage
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.gui.widgets.controls import button, checkbox, label, titled
from mlstudio.gui.widgets.slider import Slider
from mlstudio.project.project import Project

_USUAL_COMPONENTS, _MOST_COMPONENTS = 10, 100


class InUsePage(RankingDockPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "chosen features")
        self._most = _MOST_COMPONENTS
        self.rule = label(look="heading")
        use_all = partial(session.change, "ranking", "Use all features", selection=None)
        self._use_all = button("Use all features", use_all, "Drop the rule.")
        self.use_components = checkbox(
            "Use principal components",
            lambda on: self._set_components(min(_USUAL_COMPONENTS, self._most) * on, False),
            "Models learn from the first components, worked out afresh in each fold.",
        )
        self.components = Slider(self._set_components, 1, self._most, log=True, whole=True)
        self._how_many = titled("How many", self.components, "The number of components.")
        self._show_scores = partial(session.dock_asked.emit, "Evaluation")
        scores = button("See the scores", self._show_scores, "Open the evaluation.", "link")
        self.lay_out_below(self.rule, self._use_all, self.use_components, self._how_many, scores)

    def draw(self, project: Project, ask: Ask) -> None:
        rule = project.ranking.selection
        samples, columns = ask(data.prepared(project.data)).x.shape
        self._most = max(1, min(_MOST_COMPONENTS, samples - 1, columns))
        self.components.set_range(1, self._most)
        components = rule.count if rule and rule.method == PCA else 0
        self.rule.setText(f"Models use {rule.title if rule else 'all features'}.")
        self._use_all.setVisible(rule is not None)
        self.use_components.setChecked(bool(components))
        self._how_many.setVisible(bool(components))
        self.components.set_value(components or _USUAL_COMPONENTS)
        if rule is None:
            raise NothingToShow("To use fewer features, take a rule from Ranking or Best panel.")
        if components:
            raise NothingToShow(
                "Each fold works out the components from its own training samples, and every "
                "feature has a part in them.",
                Remedy("See the scores", self._show_scores),
            )
        found = ask(steps.assessment(steps.with_settings(project, entry=None)))
        if not found.chosen:
            raise NothingToShow("This learner uses no features, so none were chosen.")
        told = [each for each in found.notices if each.spoils or each.kind is NoticeKind.SELECTION]
        self.notices.set_notices(told)
        self.canvas.show_figure(chosen_bars(found.chosen))
        self.show_features([name for name, _ in found.chosen], chosen_table(found.chosen))

    def _set_components(self, count: float, dragging: bool) -> None:
        rule = Selection(PCA, int(count)) if count else None
        text = "Change the number of components"
        self.session.change("ranking", text, dragging=dragging, selection=rule)
