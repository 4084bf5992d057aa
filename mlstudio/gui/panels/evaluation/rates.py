"""The scores of the confusion matrix, each with its interval and baseline."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from mlstudio.core.evaluation.operating_point import OperatingPoint
from mlstudio.core.evaluation.schemes import BETA, PREVALENCE
from mlstudio.core.parameters import Fixed
from mlstudio.figures.evaluation import tables, wording
from mlstudio.figures.result_table import ResultTable
from mlstudio.gui.canvas.export_buttons import table_export_button
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import button, label, tip
from mlstudio.gui.widgets.form import Form
from mlstudio.project.evaluation import EvaluationSettings

_ALWAYS_SHOWN = 6
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
_PARAMETERS = (BETA, PREVALENCE)
_HEADINGS = (("95% interval", wording.INTERVAL_HELP), ("Baseline", wording.BASELINE_HELP))


class Rates(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.lines: dict[str, list[QLabel]] = {}
        self.form = Form(self._edit)
        help = "More scores, the beta of F, and predictive values at another prevalence."
        self._more = button("More scores", self._fold, help, "link")
        self._unfolded = True
        grid = QGridLayout(self)
        grid.setContentsMargins(2, 0, 2, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(self._more, 0, 0, _LEFT)
        self._listing: ResultTable | None = None
        self.export = table_export_button(session, "scores", lambda: self._listing)
        grid.addWidget(self.export, 0, 1, _RIGHT)
        for column, (text, meaning) in enumerate(_HEADINGS, 2):
            grid.addWidget(label(text, "muted", help=meaning), 0, column, _RIGHT)
        for line, name in enumerate(wording.RATES, 1):
            self.lines[name] = [label(look=look) for look in ("", "heading", "muted", "muted")]
            for column, cell in enumerate(self.lines[name]):
                cell.setAlignment(_RIGHT if column else _LEFT)
                grid.addWidget(cell, line, column)
        for column, share in enumerate((5, 2, 4, 3)):
            grid.setColumnStretch(column, share)
        grid.addWidget(self.form, len(self.lines) + 1, 0, 1, 4)
        self._fold()

    def show_point(self, point: OperatingPoint, settings: EvaluationSettings) -> None:
        prevalence = (("prevalence", settings.prevalence),) if settings.prevalence else ()
        self.form.set_values(_PARAMETERS, (("beta", settings.beta), *prevalence))
        estimates = tables.rate_estimates(point, settings.beta, settings.prevalence)
        self._listing = result = tables.rate_table(estimates, settings.beta, settings.prevalence)
        positive = point.found.classes[point.found.positive]
        for line, (name, cells) in enumerate(self.lines.items()):
            for column, cell in enumerate(cells):
                cell.setText(result.text(line, column))
                cell.setToolTip(tip(wording.RATES[name][1].replace("{}", positive)))

    def _edit(self, text: str, fixed: Fixed, dragging: bool) -> None:
        values = {"prevalence": None} | dict(fixed)
        self._session.change("evaluation", text, dragging=dragging, **values)

    def _fold(self) -> None:
        self._unfolded = not self._unfolded
        self._more.setText("Fewer scores" if self._unfolded else "More scores")
        self.form.setVisible(self._unfolded)
        for cells in list(self.lines.values())[_ALWAYS_SHOWN:]:
            for cell in cells:
                cell.setVisible(self._unfolded)
