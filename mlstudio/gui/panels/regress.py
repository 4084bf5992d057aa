"""The Regress dock: the scored model, a live curve on one feature, or Cox's model."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from mlstudio.analyses import data, sketch_steps
from mlstudio.analyses import model_steps as steps
from mlstudio.analyses.step import Step
from mlstudio.core.boundary.plane import Plane
from mlstudio.core.boundary.playground import against_outcome
from mlstudio.core.learners.catalogue import LEARNERS, values_of
from mlstudio.core.outcome import QUANTITY, SURVIVAL
from mlstudio.figures.evaluation.errors import error_curve, predicted_against_observed
from mlstudio.figures.marks import Figure
from mlstudio.figures.models.curve import fitted_curve, in_play
from mlstudio.figures.models.wording import choice_title, curve_facts, left_out
from mlstudio.figures.views import judging
from mlstudio.figures.views.judging import Parts
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.panel_parts.evaluating import has_equation
from mlstudio.gui.panel_parts.learner_controls import LearnerControls, scope_text
from mlstudio.gui.panel_parts.page import Pages
from mlstudio.gui.panel_parts.remedies import outcome_remedy
from mlstudio.gui.panel_parts.result_page import ResultPage, equation_page
from mlstudio.gui.panel_parts.sketch import SketchBar
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow, fits_and
from mlstudio.gui.widgets.column_options import name_options
from mlstudio.gui.widgets.controls import (
    Chooser,
    SteadyLine,
    Switch,
    abreast,
    label,
    row,
    stack,
    stacked,
    titled,
)
from mlstudio.project.project import Project

_LOWER_HEIGHT = 215
_REFITS = (2, 3, 5, 10, 20)
_SCORES, _CURVE, _EQUATION = "scores", "boundary", "equation"  # As the settings name the pages.
_PAGES = (
    (_SCORES, "Residuals", "The model that is scored: how far off it is for each held-out sample."),
    (_CURVE, "Curve", "The learner on one feature, refitted as you move its sliders."),
    (_EQUATION, "Equation", "The formula of the model that is scored, and a calculator."),
)


def _hazard_ratios(project: Project, ask: Ask) -> Parts:
    judging.standing(project, ask)
    return judging.coefficients(project, ask)[:1]


class CoxPage(QWidget):
    """The risk groups follow the threshold and the horizon of the Evaluation dock."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.learner = LearnerControls(session, SURVIVAL.dock_learner)
        groups = ResultPage(session, "risk groups", judging.risk_groups)
        follows = fits_and("evaluation.resampling", "data.references")
        ratios = ResultPage(session, "hazard ratios", _hazard_ratios, follows=follows)
        self.groups, self.ratios = groups.canvas, ratios.canvas
        self.groups.name, self.ratios.name = "risk groups", "hazard ratios"
        stack(self, self.learner.form, groups, ratios, grow={groups: 1, ratios: 1})


class RegressPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # Made first, so that it hides the pages of another kind of outcome before they draw.
        view = ResultView(session, content := QWidget(), self._show_page, steps.pictured)
        stack(self, view, margin=0)
        self.mode, self.scored = Switch(_PAGES, self._turn_to), Pages(self._scored_page)
        self.learner = LearnerControls(session, "regressor")
        self.feature = Chooser(session.setter("model.curve_feature", "Change feature"), 16)
        self.refits = Chooser(session.setter("model.refits", "Change the refits"))
        self.canvas, self.errors, self.agreement = (Canvas(session) for _ in range(3))
        for canvas in (self.canvas, self.errors, self.agreement):
            canvas.complete = self._with_scope
        self.facts = SteadyLine(help="The fit to the very samples that it was made from.")
        self._scope = label(look="muted", wrap=True)
        self.sketch = SketchBar(session, "Regress", self.canvas)
        self._left_out: list[str] = []
        drawn = partial(ResultView, session, follows=steps.pictured)
        picture = drawn(stacked(self.canvas, self.facts, grow=self.canvas), self._draw)
        errors = drawn(self.errors, self._draw_errors)
        agreement = drawn(self.agreement, self._draw_agreement)
        self._lower = abreast(errors, agreement, grow={errors: 3, agreement: 2})
        self._lower.setAccessibleName("Errors")
        agreement.setAccessibleName("Agreement")
        self._fit_lower()
        session.magnified.connect(self._fit_lower)
        feature = titled("Feature", self.feature, "The one feature that the curve is fitted on.")
        help = "Deal the samples into parts and fit a curve to each, to see how much is chance."
        refits = titled("Refits", self.refits, help)
        controls = row(self.mode, self.learner.control, feature, refits, self.sketch.switch)
        curve, scored = stacked(self.sketch, self._scope, picture, grow=picture), self.scored.holder
        self._of_curve = curve, feature, refits, self.sketch.switch
        parts = controls, curve, scored, self.learner.form, self._lower
        self._numbers = stack(QWidget(), *parts, grow={curve: 1, scored: 1})
        self.cox = CoxPage(session)
        stack(content, self._numbers, self.cox, margin=0)
        for part in (self._numbers, self.cox, self._lower):
            part.hide()

    def _show_page(self, project: Project, ask: Ask) -> None:
        model, roles = project.model, ask(data.roles(project.data))
        self.cox.setVisible(roles.kind is SURVIVAL)
        if roles.kind is not QUANTITY:
            self._numbers.hide()
            if roles.kind is not SURVIVAL:
                raise self._why_not(project, ask)
            self.cox.learner.show(project)
            return
        self.learner.show(project)
        pages = {_SCORES, _CURVE, *([_EQUATION] if has_equation(project, roles) else [])}
        playing, is_drawn = self.sketch.follow(project), model.curve_feature or model.refits > 1
        page = _CURVE if is_drawn or self._tells_errors(project, ask) else _SCORES
        page = _CURVE if playing else model.picture if model.picture in pages else page
        self.mode.offer(pages)
        self.mode.set_value(page)
        for part in self._of_curve:
            part.setVisible(page == _CURVE)
        self.scored.holder.setVisible(page != _CURVE)
        if page != _CURVE:
            self.scored.show(page)
        self._lower.setVisible(page == _CURVE and self._tells_errors(project, ask))
        self._numbers.show()

    def _tells_errors(self, project: Project, ask: Ask) -> bool:
        """Those of a one-feature model are not to stand beside those of the scored one."""
        is_alone = project.model.playground.dock == "Regress" or self._session.in_lesson
        return is_alone or len(ask(steps.drawn(project)).names) == 1

    def _turn_to(self, page: str) -> None:
        playground = self._session.project.model.playground
        if page != _CURVE and playground.dock == "Regress":
            playground = replace(playground, dock="")
        self._session.change("model", "Change the picture", picture=page, playground=playground)

    def _scored_page(self, page: str) -> ResultPage:
        if page == _EQUATION:
            return equation_page(self._session)
        return ResultPage(self._session, "residuals", judging.residuals)

    def _fit_lower(self) -> None:
        self._lower.setFixedHeight(round(_LOWER_HEIGHT * self._session.magnification**0.5))

    def _line(self, project: Project, ask: Ask) -> Step[Plane]:
        drawn, wanted = ask(steps.drawn(project)), project.model.curve_feature
        name = wanted if wanted and wanted in drawn.names else ask(steps.closest_feature(project))
        self.feature.offer(name_options(drawn.names), name)
        return steps.plane(project, (name,))

    def _with_scope(self, figure: Figure) -> Figure:
        title = choice_title(self._session.project.model.regressor)
        words = f"A model fitted on “{self.feature.value}” alone.", *self._left_out, figure.caption
        return replace(figure, title=title, caption=" ".join(words).strip())

    def _why_not(self, project: Project, ask: Ask) -> NothingToShow:
        bring_up, wanted = self._session.dock_asked.emit, "Regression predicts a number"
        choose = outcome_remedy(self, self._session)
        if (at := ask(data.roles(project.data)).outcome) is not None:
            outcome = ask(data.table(project.data)).table.names[at]
            text = f"{wanted}, but “{outcome}” holds classes. Choose another outcome, or classify."
            return NothingToShow(text, choose, Remedy("Classify", partial(bring_up, "Classify")))
        return NothingToShow(f"{wanted}, and there is no outcome yet.", choose)

    def _draw(self, project: Project, ask: Ask) -> None:
        counts = sorted({1, *_REFITS, project.model.refits})
        self.refits.offer([(n, str(n) if n > 1 else "None") for n in counts], project.model.refits)
        line = self._line(project, ask)
        self._scope.setText(scope_text(project, ask, ask(line)))
        self._left_out = left_out(ask(line))
        self._scope.setVisible(not (playing := self.sketch.follow(project)))
        self.sketch.own = against_outcome(ask(line)) if playing else None
        curve = ask.live((sketch_steps.curve if playing else steps.curve)(project, line))
        figure, facts = fitted_curve(curve), curve_facts(curve, self._tells_errors(project, ask))
        if playing:
            figure, more = in_play(self.sketch.steadied(figure), curve, self.sketch.points)
            facts += more
        self.canvas.show_figure(figure)
        self.facts.setText(facts)

    def _learnt_from(self, project: Project, ask: Ask) -> Step[Plane]:
        line = self._line(project, ask)
        is_sketched = project.model.playground.dock == "Regress"
        return sketch_steps.line(project, line) if is_sketched else line

    def _draw_errors(self, project: Project, ask: Ask) -> None:
        errors = ask(steps.curve_errors(project, self._learnt_from(project, ask)))
        choice = project.model.regressor
        now = values_of(choice)[LEARNERS[choice.key].complexity]
        self.errors.show_figure(error_curve(errors, now))

    def _draw_agreement(self, project: Project, ask: Ask) -> None:
        found = ask(steps.curve_assessment(project, self._learnt_from(project, ask)))
        self.agreement.show_figure(predicted_against_observed(found))
