"""A table of results that can be sorted, searched, copied and exported."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from mlstudio.core.arrays import Ints
from mlstudio.export.table_file import write_result_table
from mlstudio.figures.result_table import ResultTable
from mlstudio.gui.canvas.export_buttons import COPY_HELP, EXPORT_HELP
from mlstudio.gui.documents.saving import export_table
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import abreast, button, search_box, stack
from mlstudio.gui.widgets.grid import GridView


class ResultTableView(QWidget):
    """Connect to `lines_chosen` and call `mark` where the lines are not samples."""

    lines_chosen = Signal(object)

    def __init__(self, session: Session, name: str, *, searchable: bool = False) -> None:
        """`name` ends the name proposed for an exported file."""
        super().__init__()
        self._session, self._name = session, name
        self.result = ResultTable(())
        self.grid = GridView()
        self.grid.drops_alike = True
        self.grid.setAccessibleName(name)
        self.search = search_box("Search by name")
        self.export = button("Export…", self._export, EXPORT_HELP, "link")
        copy, space = button("Copy", self.grid.copy, COPY_HELP, "link"), QWidget()
        tools = abreast(
            self.search, space, copy, self.export, grow=self.search if searchable else space
        )
        self.tools = tools.findChildren(QHBoxLayout)[0]  # Owners may insert controls of their own.
        self.search.setVisible(searchable)
        parts = (tools, self.grid) if searchable else (self.grid, tools)
        stack(self, *parts, grow=self.grid, margin=0)
        self.search.textChanged.connect(self._fill)
        self.grid.lines_chosen.connect(self._chosen)
        session.selection_changed.connect(self._mark_selection)

    def show_result(self, result: ResultTable) -> None:
        if result is not self.result:
            self.result = result
            self._fill()

    def mark(self, lines: Ints) -> None:
        self.grid.mark(lines)

    def _fill(self) -> None:
        wanted = self.search.text()
        self.grid.show_cells(self.result, self.result.matching(wanted) if wanted else None)
        self._mark_selection()

    def _mark_selection(self) -> None:
        if self.result.rows is not None:
            self.grid.mark(np.isin(self.result.rows, self._session.selection, kind="table"))

    def _chosen(self, lines: Ints) -> None:
        if self.result.rows is not None:
            self._session.select(self.result.rows[lines])
        self.lines_chosen.emit(lines)

    def _export(self) -> None:
        export_table(self, self._session, self._name, write_result_table, self.result)
