"""The confusion matrix, whose cells select their samples."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from mlstudio.core.arrays import Ints
from mlstudio.core.messages import counted
from mlstudio.figures.evaluation.tables import matrix_listing
from mlstudio.gui.controls import tip
from mlstudio.gui.export_buttons import listing_button
from mlstudio.gui.grid import Index
from mlstudio.gui.session import Session
from mlstudio.gui.theme import colour

_ROLE = Qt.ItemDataRole
_ROOT = QModelIndex()
_MOST_ROWS_SHOWN = 6
_LONGEST_NAME = 14
_MISTAKE = "#d55e00"


class _Counts(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.classes: Sequence[str] = ()
        self.counts: Ints = np.zeros((0, 0), int)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.classes)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.classes)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        true, called = index.row(), index.column()
        count = int(self.counts[true, called])
        if role == _ROLE.DisplayRole:
            return f"{count:,}"
        if role == _ROLE.ToolTipRole:
            cell = f"“{self.classes[true]}” called “{self.classes[called]}”"
            return tip(f"{counted(count, 'sample')} of {cell}. Click to select them.")
        if role == _ROLE.BackgroundRole:
            share = count / max(1, self.counts[true].sum())
            return colour(
                "accent" if true == called else _MISTAKE, 0.08 * bool(count) + 0.4 * share
            )
        return Qt.AlignmentFlag.AlignCenter if role == _ROLE.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        name, across = self.classes[section], orientation == Qt.Orientation.Horizontal
        if role == _ROLE.DisplayRole:
            short = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
            return (
                f"Is {short}"
                if not across
                else f"Called {short}"
                if len(self.classes) == 2
                else f"→ {short}"
            )
        return (
            tip(f"{'Called' if across else 'Really is'} {name}")
            if role == _ROLE.ToolTipRole
            else None
        )


class Matrix(QTableView):
    def __init__(self, session: Session, choose: Callable[[int, int], object]) -> None:
        """`choose` gets the true and the predicted class of a cell."""
        super().__init__()
        self.setAccessibleName("Confusion matrix")
        self.setTabKeyNavigation(False)
        self.cells = _Counts()
        self.setModel(self.cells)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setCornerButtonEnabled(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        rows, columns = self.verticalHeader(), self.horizontalHeader()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 7)
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        columns.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("000,000") + 4)
        columns.setTextElideMode(Qt.TextElideMode.ElideRight)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: choose(index.row(), index.column()))
        self.export = listing_button(
            session,
            "confusion matrix",
            lambda: matrix_listing(self.cells.classes, self.cells.counts),
        )
        self.export.setParent(self)  # It stands in the corner between the headers.
        self.export.move(2, 2)

    def show_counts(self, classes: Sequence[str], counts: Ints) -> None:
        if classes == self.cells.classes:
            self.cells.counts = counts
            self.viewport().update()
            return
        self.cells.beginResetModel()
        self.cells.classes, self.cells.counts = classes, counts
        self.cells.endResetModel()
        rows = min(len(classes), _MOST_ROWS_SHOWN) * self.verticalHeader().defaultSectionSize()
        bar = self.horizontalScrollBar().sizeHint().height() * (len(classes) > 5)
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + bar + 2)
