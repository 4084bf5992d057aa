"""The evaluated model, applied to a file of new samples."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from mlstudio.analyses import data, use_steps
from mlstudio.analyses import prediction_steps as steps
from mlstudio.analyses.step import Step
from mlstudio.core.arrays import Ints
from mlstudio.core.messages import Notice
from mlstudio.core.notices import Action
from mlstudio.figures import predictions as shown
from mlstudio.figures.evaluation import use
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.documents import predicting
from mlstudio.gui.importing.layout_dialog import LayoutDialog
from mlstudio.gui.importing.sample_dialog import SampleDialog
from mlstudio.gui.panel_parts.remedies import balancing, no_outcome
from mlstudio.gui.tasks.notices import NoticeList
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import NO_ROWS, Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow, fits_and
from mlstudio.gui.widgets.controls import Switch, button, label, row, stack, stacked
from mlstudio.project.examples import new_samples_for
from mlstudio.project.project import Project
from mlstudio.readers.fasta import is_fasta_file
from mlstudio.readers.source import Source

_INVITATION = "Apply the model to samples that it has not seen. Choose a file, or drop it here."
_TABLES = (
    (0, "Samples", "The prediction for each new sample."),
    (1, "Confusion matrix", "The predictions against the outcomes in the new file."),
    (2, "Scores", "Sensitivity, specificity and more, on the new file."),
)


class PredictPanel(QWidget):
    samples_chosen = Signal(object)  # Their places in the new file.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._session, self._table = session, 0
        choose = partial(predicting.choose_new_samples, self, session)
        self._choose = Remedy("Choose new samples…", choose)
        self._typed: dict[str, str] = {}
        self._type = Remedy("Type in a sample…", self._type_in)
        self._traced: tuple[Source | None, int] = None, 0  # The sample whose pushes show.
        self._learnt = False
        self._name = label(look="heading")
        sheet = partial(predicting.choose_their_sheet, self, session)
        help = "See and correct how it is read."
        self._layout = button("Its layout…", self._correct_layout, help, "link")
        self._file = row(
            self._name,
            button("Another file…", self._choose.apply, "Predict other samples.", "link"),
            button(self._type.text, self._type_in, "Predict one sample from its values.", "link"),
            button("Its sample sheet…", sheet, "With outcomes, or further features.", "link"),
            self._layout,
            button("Remove", self._remove, "Take these samples out of the project.", "link"),
        )
        self.summary = label(look="heading", wrap=True)
        self.provenance = label(look="muted", wrap=True)
        self.score = label(wrap=True)
        self.notices = NoticeList(self._remedies, most=2)
        self.tables = Switch(_TABLES, self._show_table)
        self.table = ResultTableView(session, "predictions", searchable=True)
        self.table.lines_chosen.connect(self._choose_samples)
        session.selection_changed.connect(lambda: self.table.mark(NO_ROWS))
        self.canvas = Canvas(session)
        self.why = ResultView(session, self.canvas, self._draw_why, fits_and("prediction"))
        self.why.hide()
        parts = self.summary, self.provenance, self.score, self.notices, self.tables, self.table
        content = stacked(*parts, self.why, grow={self.table: 1, self.why: 2})
        self.result = ResultView(session, content, self._draw, fits_and("evaluation", "prediction"))
        stack(self, self._file, self.result, grow=self.result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and Path(urls[0].toLocalFile()).exists() and urls[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        predicting.predict(self._session, Source.of(event.mimeData().urls()[0].toLocalFile()))

    def _draw(self, project: Project, ask: Ask) -> None:
        settings = project.prediction
        self._file.setVisible(settings.file is not None)
        if settings.file:
            self._name.setText(settings.file.name[-40:])
            self._layout.setVisible(not is_fasta_file(settings.file.path))
        if ask(data.roles(project.data)).outcome is None and not project.model.screens:
            raise no_outcome(self, self._session)
        if settings.file is None:
            raise NothingToShow(_INVITATION, self._choose, self._type, *self._example(project))
        predicted, verification = steps.predictions(project, ask), steps.verification(project, ask)
        ask.soon(table := Step(shown.prediction_table, predicted, verification))
        found = ask(predicted)
        if found.other_scale and not settings.any_scale:
            raise NothingToShow(found.other_scale, Remedy("Predict anyway", self._insist))
        verified = ask(verification)
        results = [ask(table)]
        if judged := verified.assessment:
            beta, prevalence = project.evaluation.beta, project.evaluation.prevalence
            results += shown.score_tables(judged, beta, prevalence)
        self.summary.setText(shown.summary(found))
        self.provenance.setText(shown.provenance(found))
        self.score.setText(shown.score_text(judged) if judged else "")
        self.score.setVisible(judged is not None)
        self.notices.set_notices(shown.notices(found, verified))
        self._table *= len(results) > 1
        self.tables.setVisible(len(results) > 1)
        self.tables.set_value(self._table)
        self.table.search.setVisible(not self._table)
        self.table.show_result(results[self._table])
        if len(found.samples) == 1:
            self._traced = settings.file, 0
        self._learnt = bool(found.outcome) and not found.answers.is_marker
        self._show_why()

    def _show_why(self) -> None:
        is_chosen = self._traced[0] == self._session.project.prediction.file
        self.why.setVisible(is_chosen and self._learnt and not self._table)
        self.why.refresh()

    def _draw_why(self, project: Project, ask: Ask) -> None:
        file, line = self._traced
        if file is None or file != project.prediction.file:
            raise NothingToShow("Click a sample to see which features pushed its prediction.")
        names = ask(steps.new_names(project))
        (found,) = ask(use_steps.new_pushes(project, (line,)))
        self.canvas.show_figure(use.push_figure(found, names[line]))

    def _type_in(self) -> None:
        predict = partial(predicting.predict, self._session)
        SampleDialog(self, self._session, self._typed, predict).open()

    def _remedies(self, notice: Notice) -> list[Remedy]:
        return [balancing(self._session)] if Action.BALANCE in notice.about.actions else []

    def _example(self, project: Project) -> list[Remedy]:
        if new := new_samples_for(project.data.source):
            return [Remedy("Use example samples", partial(predicting.predict, self._session, new))]
        return []

    def _choose_samples(self, lines: Ints) -> None:
        if not self._table:
            self.samples_chosen.emit(lines)
            if len(lines) == 1:
                self._traced = self._session.project.prediction.file, int(lines[0])
                self._show_why()

    def _show_table(self, table: int) -> None:
        self._table = table
        self.table.search.clear()
        self.result.refresh()

    def _insist(self) -> None:
        self._session.change("prediction", "Predict anyway", any_scale=True)

    def _remove(self) -> None:
        self._session.change("prediction", "Remove the new samples", file=None, any_scale=False)

    def _correct_layout(self) -> None:
        if new := self._session.project.prediction.file:
            use = partial(predicting.predict, self._session)
            LayoutDialog(self, self._session, new, use).open()
