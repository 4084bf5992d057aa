"""The layout preview: the file's cells, what each is taken for, and the table that results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from mlstudio.analyses.source import loaded, previewed
from mlstudio.core.messages import Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Table
from mlstudio.figures.result_table import Column, ResultTable
from mlstudio.gui.importing.layout_form import LayoutForm
from mlstudio.gui.tasks.notices import NoticeList
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.step_dialog import StepDialog
from mlstudio.gui.widgets.controls import abreast, button, label, stacked, tip
from mlstudio.gui.widgets.grid import GridView
from mlstudio.gui.widgets.theme import colour
from mlstudio.jobs.states import Done, Failed, State
from mlstudio.readers.layout.parts import LONG, Corrections, Layout
from mlstudio.readers.preview import Preview, Use, as_read
from mlstudio.readers.source import Source

_KEY = "Names are bold, annotations are tinted, and what is left out is struck through."


class LayoutDialog(StepDialog):
    def __init__(
        self, parent: QWidget, session: Session, source: Source, use: Callable[[Source], object]
    ) -> None:
        super().__init__(parent, session, f"Layout of {source.name}")
        self.source = source
        self._found: Layout | None = None
        self._offers: Mapping[str, Sequence[str]] = {}
        self.form = LayoutForm(self._correct)
        self.cells = _FileCells()
        self.result_grid = GridView()
        self.result_grid.setAccessibleName("The table as understood")
        self._title, self.summary = label(look="heading"), label(look="heading")
        self.problem = NoticeList()
        self._use = button(
            "Use this layout", lambda: self.finish(lambda: use(self.source)), look="primary"
        )
        again = button("Guess again", self._guess_again, "Drop every correction.")

        seen = self._title, self.cells, label(_KEY, "muted")
        read = self.summary, self.problem, self.result_grid
        views = stacked(*seen, *read, grow={self.cells: 3, self.result_grid: 2})
        both = abreast(self.form, views, grow=views)
        self.lay_out(both, grow=both, left=[again], right=self._use)
        self.resize(1100, 660)
        self._show(source)

    def _correct(self, part: str, value: object) -> None:
        if part == "sheet":  # Another sheet has a layout of its own.
            self._show(replace(self.source, corrections=Corrections(sheet=str(value))))
        elif part == "table":
            whole = Corrections(self.source.corrections.sheet, self.source.corrections.encoding)
            self._show(replace(self.source, corrections=whole).corrected(table=value))
        elif part == "turned":  # What was said of another shape no longer holds.
            shape, turned = (None, value) if isinstance(value, bool) else (value, None)
            parts = dict.fromkeys(("sample_columns", "feature_column", "values", "not_samples"))
            self._show(self.source.corrected(shape=shape, turned=turned, **parts))
        else:
            source, found = self.source, self._found
            if found and found.table:
                source = source.corrected(table=found.table)
            if found and found.shape == LONG:
                source = source.corrected(shape=LONG, feature_column=found.feature_column)
            self._show(source.corrected(**{part: value}))

    def _guess_again(self) -> None:
        self._show(replace(self.source, corrections=Corrections(self.source.corrections.sheet)))

    def _show(self, source: Source) -> None:
        self.source = source
        self.ask(previewed(source.alone()), loaded(source.alone()))

    def show_states(self, *states: State) -> None:
        seen, read = states
        layout = read.result.layout if isinstance(read, Done) else None
        footer_rows = layout.footer_rows if layout else self.source.corrections.footer_rows or 0
        if isinstance(read, Done):
            self._offers = read.result.offers
        if isinstance(seen, Done | Failed):
            preview = seen.result if isinstance(seen, Done) else Preview()
            preview = as_read(preview, layout, self.source.corrections)
            self._found = preview.layout
            self._title.setText(f"The file ({preview.format})" if preview.format else "The file")
            self.form.show_preview(preview, self._offers)
            self.form.show_count("footer_rows", footer_rows)
            self.form.setEnabled(preview.format not in ("FCS", "FASTA"))
            self.cells.show_preview(preview, footer_rows)
        self._use.setEnabled(not isinstance(read, Failed))
        self.problem.set_notices(
            [Notice(NoticeKind.PROBLEM, read.message)] if isinstance(read, Failed) else []
        )
        self.result_grid.setEnabled(isinstance(read, Done))
        if isinstance(read, Done):
            table = read.result.table
            size = f"{counted(table.row_count, 'sample')} and {counted(len(table.names), 'column')}"
            first = _first_cells(table)
            is_part = (len(first), len(first.columns)) != table.values.shape
            self.summary.setText(
                f"Understood as {size}" + ("; the first are shown" if is_part else "")
            )
            self.result_grid.show_cells(first)
        elif isinstance(read, Failed):
            self.summary.setText("Not understood yet")
            self.result_grid.show_cells(ResultTable(()))
        else:
            self.summary.setText("Reading…")


def _first_cells(table: Table) -> ResultTable:
    rows = range(min(table.row_count, 50))
    columns = []
    for column, (name, kind) in enumerate(zip(table.names[:40], table.kinds, strict=False)):
        words = [table.text(row, column) for row in rows] if column in table.levels else None
        cells = words or table.values[: len(rows), column]
        columns.append(Column(name, cells, f"{name}: read as {kind}", format=".10g"))
    return ResultTable(tuple(columns))


class _FileCells(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The file’s cells")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self._shown: tuple[Preview, int] | None = None

    def show_preview(self, preview: Preview, footer_rows: int) -> None:
        if self._shown == (preview, footer_rows):
            return
        is_new = self._shown is None or self._shown[0].sheet != preview.sheet
        self._shown = preview, footer_rows
        filled = [row for row in preview.rows if any(row.cells) and row.cells[0][:1] != "!"]
        footer = {row.line for row in filled[max(0, len(filled) - footer_rows) :]}
        self.clear()
        self.setRowCount(len(preview.rows))
        self.setColumnCount(max((len(row.cells) for row in preview.rows), default=0))
        self.setVerticalHeaderLabels([f"{row.line:,}" for row in preview.rows])
        for place, row in enumerate(preview.rows):
            for column, text in enumerate(row.cells):
                use = Use.NONE if row.line in footer else row.use
                of_column = preview.columns[column] if column < len(preview.columns) else Use.NONE
                if use is Use.DATA or of_column is Use.NONE:
                    use = of_column
                if text:
                    self.setItem(place, column, self._item(text, use))
        self._fit_columns(preview)
        if is_new:
            top = next((i for i, row in enumerate(preview.rows) if row.use is not Use.NONE), 0)
            self.updateGeometries()
            self.verticalScrollBar().setValue(max(0, top - 4))

    def _fit_columns(self, preview: Preview) -> None:
        """To the names and the data. A title runs on across the empty cells beside it."""
        self.clearSpans()
        for place, row in enumerate(preview.rows):
            if row.use is Use.NONE and not any(row.cells[1:]) and self.columnCount() > 1:
                self.setSpan(place, 0, 1, self.columnCount())
        measure = self.fontMetrics().horizontalAdvance
        used = [row.cells for row in preview.rows if row.use is not Use.NONE][:10]
        for column, texts in enumerate(zip_longest(*used, fillvalue="")):
            self.setColumnWidth(column, min(round(1.2 * max(map(measure, texts))) + 16, 200))

    def _item(self, text: str, use: Use) -> QTableWidgetItem:
        item, font = QTableWidgetItem(text), self.font()
        item.setToolTip(tip(text))
        font.setBold(use is Use.NAME)
        font.setStrikeOut(use is Use.NONE)
        item.setFont(font)
        if use is Use.NONE:
            item.setForeground(colour("muted"))
        elif use is not Use.DATA:
            item.setBackground(colour("accent", 0.2) if use is Use.NAME else colour("caution"))
        return item
