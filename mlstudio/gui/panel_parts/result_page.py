"""A view made of a figure, a table or both."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses import use_steps
from mlstudio.core.evaluation.verdict import spoilt
from mlstudio.figures.evaluation import use
from mlstudio.figures.marks import Figure
from mlstudio.figures.result_table import ResultTable
from mlstudio.figures.views.judging import Parts
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.documents.predicting import save_calculator
from mlstudio.gui.panel_parts.evaluating import the_settings
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask
from mlstudio.gui.widgets.controls import button, label, stack, stacked
from mlstudio.project.project import Project

_WIDE = 1150


class ResultPage(QWidget):
    """Shows what `parts` returns, below its `controls`."""

    def __init__(
        self,
        session: Session,
        name: str,
        parts: Callable[[Project, Ask], Parts],
        *controls: QWidget,
        follows: Callable[[Project], Hashable] = the_settings,
    ) -> None:
        """`name` ends the name proposed for an exported table."""
        super().__init__()
        self._session, self._parts = session, parts
        self.canvas, self.table = Canvas(session), ResultTableView(session, name)
        self.canvas.complete = self._with_cautions
        self.table.grid.verticalHeader().sectionResized.connect(self._fit_table)
        self.note = label(look="muted", wrap=True)
        drawn = stacked(self.canvas, self.note, grow=self.canvas)
        self._content = stacked(drawn, self.table, grow={drawn: 1, self.table: 1})
        self.result = ResultView(session, self._content, self._draw, follows)
        stack(self, *controls, self.result, grow=self.result, margin=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_table()

    def _with_cautions(self, figure: Figure) -> Figure:
        found = self._session.result(steps.assessment(self._session.project))
        words = figure.caption, self.note.text(), spoilt(found.notices) if found else ""
        return replace(figure, caption=" ".join(filter(None, words)))

    def _draw(self, project: Project, ask: Ask) -> None:
        parts = self._parts(project, ask)
        for widget, kind, show in (
            (self.canvas, Figure, self.canvas.show_figure),
            (self.table, ResultTable, self.table.show_result),
            (self.note, str, self.note.setText),
        ):
            part = next((part for part in parts if isinstance(part, kind)), None)
            widget.setVisible(part is not None)
            if part is not None:
                show(part)  # type: ignore[arg-type]
        self._fit_table()

    def _fit_table(self) -> None:
        """A short table leaves the room to the picture, and on a wide page stands beside it."""
        needed = self.table.grid.verticalHeader().length() + 6 * self.fontMetrics().height()
        layout, ways, has_picture = (
            self._content.layout(),
            QBoxLayout.Direction,
            not self.canvas.isHidden(),
        )
        assert isinstance(layout, QBoxLayout)
        is_beside = has_picture and self.width() >= _WIDE
        layout.setDirection(ways.LeftToRight if is_beside else ways.TopToBottom)
        layout.setStretch(0, int(has_picture))
        self.table.setMaximumHeight(
            needed if has_picture and not is_beside else self.maximumHeight()
        )


def led_by_words(page: ResultPage) -> ResultPage:
    """Its sentence is the result, and no footnote."""
    page.note.setProperty("look", "")
    return page


def equation_page(session: Session) -> ResultPage:
    def parts(project: Project, ask: Ask) -> Parts:
        found = ask(use_steps.equation(project))
        words = use.equation_text(found), " ".join(use.equation_notes(found))
        return "\n".join(words), use.equation_table(found)

    page = ResultPage(session, "equation", parts)
    help = "A spreadsheet that predicts by live formulas, without ML Studio."
    save = button("Save as a calculator…", partial(save_calculator, page, session), help, "link")
    page.table.tools.insertWidget(0, save)
    return led_by_words(page)
