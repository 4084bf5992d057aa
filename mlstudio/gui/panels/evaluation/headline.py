"""The figure to report, with its interval, baseline and verdict."""

from PySide6.QtWidgets import QWidget

from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.figures.evaluation import wording
from mlstudio.gui.controls import label, row, stack, tip
from mlstudio.gui.panels.evaluation.editing import the_model
from mlstudio.gui.session import Session
from mlstudio.gui.watcher import Ask, Watcher
from mlstudio.jobs.states import Done, Pending
from mlstudio.project import evaluation_steps as steps
from mlstudio.project.project import Project


class HeadlineView(QWidget):
    """The view below tells of progress and failure; this only never shows an old figure as new."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.figure = label(look="headline")
        self.uncertainty = label(
            help=f"{wording.INTERVAL_HELP} Baseline: {wording.BASELINE_HELP.lower()}"
        )
        self.verdict = label(look="heading", wrap=True, help="Drawn from the 95% interval.")
        self.provenance = label(look="muted", wrap=True)
        self._parts = (self.figure, self.uncertainty, self.verdict, self.provenance)
        stack(
            self,
            row(self.figure, self.uncertainty),
            self.verdict,
            self.provenance,
            grow=None,
            margin=0,
        )
        self.layout().setSpacing(1)  # type: ignore[union-attr]
        self._watcher = Watcher(session, self, self._draw, the_model)
        self._watcher.status_changed.connect(self._follow_status)

    def _draw(self, project: Project, ask: Ask) -> None:
        found = ask(steps.assessment(project))
        self.figure.setText(wording.headline(found))
        meaning = wording.AUC_HELP if isinstance(found, ClassAssessment) else wording.MSE_HELP
        self.figure.setToolTip(tip(meaning))
        self.uncertainty.setText(wording.uncertainty(found))
        self.verdict.setText(found.verdict)
        tuned = f". The inner folds chose: {wording.settled_on(found)}" if found.tuned else ""
        remark = wording.pooling_remark(found) or wording.typical_error(found)
        self.provenance.setText(f"{wording.provenance(found)}{tuned}. {remark}".strip())

    def _follow_status(self) -> None:
        status = self._watcher.status
        self.setEnabled(isinstance(status, Done))
        if not isinstance(status, Done | Pending):
            for part in self._parts:
                part.clear()
