"""The figure to report, with its interval, baseline and verdict."""

from PySide6.QtWidgets import QWidget

from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.questions import under_each_answer
from mlstudio.core.evaluation import calls
from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.figures.evaluation import wording
from mlstudio.figures.evaluation.tables import confounder_words, either_way
from mlstudio.gui.panel_parts.evaluating import the_model, the_settings
from mlstudio.gui.panel_parts.remedies import balancing
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, Watcher
from mlstudio.gui.widgets.controls import button, label, row, stack, tip
from mlstudio.jobs.states import Done, Pending
from mlstudio.project.project import Project


class HeadlineView(QWidget):
    """The view below tells of progress and failure; this only never shows an old figure as new."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.figure = label(look="headline")
        help = f"{wording.INTERVAL_HELP} Baseline: {wording.BASELINE_HELP.lower()}"
        self.uncertainty = label(help=help)
        self.verdict = VerdictView(session)
        self.provenance = label(look="muted", wrap=True)
        self.beside = label(wrap=True, help="What else could explain the score, or change it.")
        self.beside.hide()
        self._parts = (self.beside, self.figure, self.uncertainty, self.provenance)
        score = row(self.figure, self.uncertainty)
        stack(self, score, self.verdict, self.beside, self.provenance, margin=0, gap=1)
        self._watcher = Watcher(session, self, self._draw, the_model)
        self._watcher.status_changed.connect(self._follow_status)

    def _draw(self, project: Project, ask: Ask) -> None:
        found = ask(steps.assessment(project))
        self.figure.setText(wording.headline(found))
        self.figure.setToolTip(tip(found.kind.help))
        self.uncertainty.setText(wording.uncertainty(found))
        tuned = f". The inner folds chose: {wording.settled_on(found)}" if found.tuned else ""
        remark = wording.pooling_remark(found) or wording.typical_error(found)
        self.provenance.setText(f"{wording.provenance(found)}{tuned}. {remark}".strip())
        self.beside.hide()
        # The verdict has the figures of a single one.
        unsaid = [each for each in found.confounders if f"“{each.column}”" not in found.verdict]
        supposed = either_way(under_each_answer(project, found, ask))
        self.beside.setText(text := supposed or confounder_words(unsaid))
        self.beside.setVisible(bool(text))

    def _follow_status(self) -> None:
        status = self._watcher.status
        self.setEnabled(isinstance(status, Done))
        if not isinstance(status, Done | Pending):
            for part in self._parts:
                part.clear()


class VerdictView(QWidget):
    """Unlike the figure, it follows the threshold."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, balance = session, balancing(session)
        help = "Drawn from the 95% interval, and from the calls at the threshold."
        self.sentence = label(look="heading", wrap=True, help=help)
        self._balance = row(button(balance.text, balance.apply, look="link"))
        self._balance.hide()
        stack(self, self.sentence, self._balance, margin=0, gap=0)
        self._watcher = Watcher(session, self, self._draw, the_settings)
        self._watcher.status_changed.connect(self._follow_status)

    def _draw(self, project: Project, ask: Ask) -> None:
        if self._session.dragging:
            return  # One more line would move the slider from under the hand.
        found = ask(steps.assessment(project))
        point = steps.operating_point(project, ask) if isinstance(found, ClassAssessment) else None
        self.sentence.setText(calls.verdict(found, point))
        advice = "".join(notice.text for notice in calls.advice(point)) if point else ""
        self._balance.setToolTip(tip(advice))
        self._balance.setVisible(bool(advice))

    def _follow_status(self) -> None:
        status = self._watcher.status
        self.setEnabled(isinstance(status, Done))
        if not isinstance(status, Done | Pending):
            self.sentence.clear()
            self._balance.hide()
