"""The selected sample's sequence and its fold."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mlstudio.analyses import data, prediction_steps
from mlstudio.analyses.source import fold_drawing
from mlstudio.core.arrays import Ints
from mlstudio.core.messages import counted
from mlstudio.core.sequences.folding import CREDIT, LONGEST_FOLDED
from mlstudio.figures.fold import fold_figure
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import NO_ROWS, Session
from mlstudio.gui.tasks.watcher import Ask, NothingToShow
from mlstudio.gui.widgets.controls import SteadyLine, abreast, button, stack, tip
from mlstudio.project.project import Project
from mlstudio.readers.source import Source

_MOST_SHOWN = 10_000  # Letters.


class SequenceView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._turn = session, 0
        self._new_file: Source | None = None
        self._new_lines = NO_ROWS
        self.title = SteadyLine("heading")
        self._next = button("Next", self._show_next, "Show the next selected sample.", "link")
        self.letters = QPlainTextEdit(readOnly=True)
        self.letters.setAccessibleName("The sequence")
        self.letters.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        # Unwrapped, so that each bracket stands under its letter.
        self.letters.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.letters.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.letters.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.letters.document().setDocumentMargin(2)
        bar = self.letters.horizontalScrollBar().sizeHint().height()
        self.letters.setFixedHeight(2 * self.letters.fontMetrics().lineSpacing() + bar + 12)
        self.canvas = Canvas(session, "fold")
        self.canvas.setToolTip(tip(CREDIT))
        self.view = ResultView(session, self.canvas, self._draw, _what_folds_follow)
        heading = abreast(self.title, self._next, grow=self.title)
        stack(self, heading, self.letters, self.view, grow=self.view, margin=3)
        session.selection_changed.connect(self._show_first)

    def show_new_samples(self, lines: Ints) -> None:
        """They stand in for the selection until it changes, or the file of new samples does."""
        self._new_file, self._new_lines = self._session.project.prediction.file, lines
        self._turn = 0
        self.view.refresh()

    def _show_first(self) -> None:
        self._turn, self._new_lines = 0, NO_ROWS
        self.view.refresh()

    def _show_next(self) -> None:
        self._turn += 1
        self.view.refresh()

    def _draw(self, project: Project, ask: Ask) -> None:
        # The list that was clicked may still have been that of an earlier file.
        lines, file = self._new_lines, project.prediction.file
        is_new = bool(len(lines) and file and file == self._new_file)
        table = prediction_steps.new_table(project) if is_new else data.table(project.data)
        sequences = ask(table).sequences
        selection = lines[lines < ask(table).table.row_count] if is_new else self._session.selection
        ask(data.roles(project.data))  # They hold the names.
        new_names = ask(prediction_steps.new_names(project)) if is_new else None
        self._next.setVisible(len(selection) > 1)
        for part in (self.title, self.letters):
            part.setVisible(bool(sequences and len(selection)))
        if not (sequences and len(selection)):
            raise NothingToShow("Click a sample in any view to see its sequence and fold.")
        turn = self._turn % len(selection)
        row = int(selection[turn])
        letters = sequences.letters[row]
        among = f" ({turn + 1:,} of {len(selection):,})" if len(selection) > 1 else ""
        name = self._session.sample_name(row) if new_names is None else new_names[row]
        self.title.setText(f"“{name}”{among}: {counted(len(letters), 'letter')}")
        self.letters.setPlainText(
            letters[:_MOST_SHOWN] + ("…" if len(letters) > _MOST_SHOWN else "")
        )
        if not 0 < len(letters) <= LONGEST_FOLDED:
            raise NothingToShow(f"Only sequences of 1 to {LONGEST_FOLDED:,} letters are folded.")
        drawing = ask.live(fold_drawing(letters))
        if drawing.sequence == letters:
            self.letters.setPlainText(f"{letters}\n{drawing.structure}")
            self.canvas.show_figure(fold_figure(drawing))


def _what_folds_follow(project: Project) -> object:
    return project.data, project.prediction.file
