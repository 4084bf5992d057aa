"""Curves, one slider, the matrix and its rates, all moving together with no refit."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from mlstudio.analyses import data
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.schemes import REQUIRING, Rule
from mlstudio.figures import survival
from mlstudio.figures.evaluation import curves, wording
from mlstudio.figures.marks import Figure
from mlstudio.figures.views import judging
from mlstudio.figures.views.judging import standing
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.gestures import Drag
from mlstudio.gui.panel_parts.evaluating import move_threshold, the_settings, use_rule
from mlstudio.gui.panel_parts.remedies import no_outcome
from mlstudio.gui.panels.evaluation.matrix import Matrix
from mlstudio.gui.panels.evaluation.rates import Rates
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import (
    Chooser,
    SteadyLine,
    abreast,
    label,
    named,
    stack,
    stacked,
    tip,
    titled,
)
from mlstudio.gui.widgets.slider import Slider
from mlstudio.project.project import Project

_RULES = (
    (Rule.BALANCED, "Classes alike"),
    (Rule.OWN, "Learner’s own"),
    (Rule.YOUDEN, "Youden’s index"),
    (Rule.BEST_F, "Best F score"),
    (Rule.SENSITIVITY, "Set sensitivity"),
    (Rule.SPECIFICITY, "Set specificity"),
    (Rule.BY_HAND, "By hand"),
)
_OF_SURVIVAL = ((Rule.BALANCED, "Median risk"), *_RULES[2:])
_USUALLY_REQUIRED = 0.9
_TALLER_BY, _WIDE = 20, 1150


class ThresholdView(QWidget):
    def __init__(self, session: Session, kinds: Sequence[str]) -> None:
        """`kinds` name the figures that stand side by side."""
        super().__init__()
        self._session = session
        self.point: OperatingPoint | None = None
        self.canvases = {kind: Canvas(session) for kind in kinds}
        for canvas in self.canvases.values():
            canvas.setMinimumHeight(140)
            canvas.dragged.connect(self._dragged)
            canvas.complete = self._with_summary
        self.slider = Slider(self._move)
        self.rule = Chooser(self._choose_rule)
        help = (
            "How to choose the threshold. The learner’s own favours the larger class. The "
            "others are chosen inside each fold, and the slider shows the median."
        )
        named(self.rule, "Threshold preset", help)
        self.required = Slider(self._require, 0.5, 1)
        help = "The rate to reach in each fold’s training samples."
        self._required = titled("Aim for", self.required, help)
        self._slider = titled("Threshold", self.slider)
        self.origin = SteadyLine("muted", lines=2)
        self.matrix, self.rates = Matrix(session, self._select), Rates(session)
        self._plots = plots = abreast(
            *self.canvases.values(), grow=dict.fromkeys(self.canvases.values(), 1)
        )
        controls = abreast(self._slider, self.rule, grow=self._slider)
        self.horizon = Slider(self._look_ahead)
        help = "The time by which the event is predicted, in the unit of the follow-up."
        self._horizon = titled("Horizon", self.horizon, help)
        self._area = label(help="Those censored earlier are made up for by the others.", wrap=True)
        self._is_survival = survival.CALIBRATION in kinds
        self._rules = _OF_SURVIVAL if self._is_survival else _RULES
        for part in (self._horizon, self._area):
            part.setHidden(not self._is_survival)
        parts = (self._area, controls, self._required, self.origin, self.matrix, self.rates)
        self._counts = named(stacked(*parts), "Calls")
        self._counts.layout().addStretch()  # type: ignore[union-attr]
        self._content = content = abreast(plots, self._counts, grow={plots: 2})
        self.result = ResultView(session, content, self._draw, the_settings)
        stack(self, self._horizon, self.result, grow=self.result, margin=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A ROC curve is read as a square, so in a wide dock the counts stand beside it."""
        layout, wide = self._content.layout(), self.width() >= _WIDE
        assert isinstance(layout, QBoxLayout)
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        layout.setDirection(across if wide else down)
        layout.setStretch(1, int(wide))
        self._plots.setMaximumHeight(
            self.height() if wide else self.width() // len(self.canvases) + _TALLER_BY
        )

    def _draw(self, project: Project, ask: Ask) -> None:
        settings, threshold = project.evaluation, project.evaluation.threshold
        self._offer(threshold.rule)
        self._required.setVisible(threshold.rule in REQUIRING)
        self.required.set_value(threshold.value)
        if ask(data.roles(project.data)).outcome is None:
            raise no_outcome(self, self._session)
        follow_ups = abs(standing(project, ask).observed)
        if self._is_survival:  # Before the result, so that a horizon that fails can be put right.
            self.horizon.set_range(follow_ups.max() / 100, follow_ups.max())
            self.horizon.set_value(ask(steps.horizon(project)))
        self.point = point = steps.operating_point(project, ask)
        found = point.found
        self._offer(point.rule)
        self._area.setText(survival.horizon_words(point) if self._is_survival else "")
        self.slider.set_range(*curves.threshold_span(found))
        self.slider.set_value(point.threshold)
        side, positive = found.direction or "higher", found.classes[found.positive]
        self._slider.setToolTip(tip(f"Samples that score this or {side} are called “{positive}”."))
        self.origin.setText(wording.threshold_origin(point))
        self.origin.setToolTip(tip(self.origin.text()))
        for kind, canvas in self.canvases.items():
            canvas.show_figure(judging.threshold_figure(kind, point, settings))
        # A code such as 1 says nothing without its column.
        names = [f"{found.outcome} = {c}" if c.isdigit() else c for c in found.classes]
        self.matrix.show_counts(names if len(names) == 2 else found.classes, point.counts)
        self.rates.show_point(point, settings)

    def _offer(self, rule: Rule) -> None:
        self.rule.offer(self._rules, rule if rule in dict(self._rules) else Rule.BALANCED)

    def _look_ahead(self, time: float, dragging: bool) -> None:
        horizon = time if time > 0 else None
        self._session.change("evaluation", "Move the horizon", dragging=dragging, horizon=horizon)

    def _with_summary(self, figure: Figure) -> Figure:
        return replace(figure, caption=wording.summary(self.point.found)) if self.point else figure

    def _move(self, value: float, dragging: bool) -> None:
        if self.point:
            move_threshold(self._session, self.point.found, value, dragging)

    def _dragged(self, drag: Drag) -> None:
        if drag.name == curves.THRESHOLD:
            self._move(drag.x, drag.dragging)
        elif self.point:
            near = curves.threshold_near(drag.name, self.point.found, drag.x, drag.y)
            self._move(near, drag.dragging)

    def _choose_rule(self, rule: Rule) -> None:
        if rule is Rule.BY_HAND and self.point:
            self._move(self.point.threshold, False)
        else:
            required = _USUALLY_REQUIRED * (rule in REQUIRING)
            use_rule(self._session, "Choose a threshold", rule, required)

    def _require(self, value: float, dragging: bool) -> None:
        rule = self._session.project.evaluation.threshold.rule
        use_rule(self._session, "Change the required rate", rule, float(value), dragging=dragging)

    def _select(self, true: int, called: int) -> None:
        if not self.point:
            return
        if self.point.found.rows.min() < 0:
            self._session.announced.emit("These samples are in the test file, not in the table.")
        else:
            self._session.select(self.point.rows_in(true, called))
