"""The confusion matrix, whose cells select their samples."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mlstudio.core.arrays import Ints
from mlstudio.core.messages import counted
from mlstudio.figures.evaluation.tables import matrix_table
from mlstudio.gui.canvas.export_buttons import table_export_button
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import tip
from mlstudio.gui.widgets.grid import Index
from mlstudio.gui.widgets.theme import colour
from mlstudio.gui.widgets.wrapping import in_lines

_ROLE = Qt.ItemDataRole
_ROOT = QModelIndex()
_MOST_ROWS_SHOWN = 6
_PADDING = 14  # Around a title.
_MISTAKE = "#d55e00"


class _Counts(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.classes: Sequence[str] = ()
        self.counts: Ints = np.zeros((0, 0), int)
        self.titles: tuple[Sequence[str], Sequence[str]] = (), ()  # Of the rows, and the columns.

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
            shade = "accent" if true == called else _MISTAKE
            return colour(shade, 0.08 * bool(count) + 0.4 * share)
        return Qt.AlignmentFlag.AlignCenter if role == _ROLE.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        name, across = self.classes[section], orientation == Qt.Orientation.Horizontal
        if role == _ROLE.DisplayRole:
            return self.titles[across][section]
        meaning = "Called" if across else "Really is"
        return tip(f"{meaning} {name}") if role == _ROLE.ToolTipRole else None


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
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: choose(index.row(), index.column()))
        self.export = table_export_button(
            session, "confusion matrix", lambda: matrix_table(self.cells.classes, self.cells.counts)
        )
        self.export.setParent(self)  # It stands in the corner between the headers.
        self.export.move(2, 2)

    def show_counts(self, classes: Sequence[str], counts: Ints) -> None:
        totals = counts.sum(axis=1)
        if classes == self.cells.classes and np.array_equal(totals, self.cells.counts.sum(axis=1)):
            self.cells.counts = counts
            self.viewport().update()
            return
        self.cells.classes, self.cells.counts = classes, counts
        self._fit()

    def event(self, event: QEvent) -> bool:
        widened = (
            isinstance(event, QResizeEvent) and event.size().width() != event.oldSize().width()
        )
        handled = super().event(event)
        if (widened or event.type() == QEvent.Type.FontChange) and self.cells.classes:
            self._fit()
        return handled

    def _fit(self) -> None:
        font, classes = self.fontMetrics(), self.cells.classes

        def widest(texts: Sequence[str]) -> int:
            return max(font.size(0, text).width() for text in texts) + _PADDING

        def folded(texts: Sequence[str], width: int, most: int) -> list[str]:
            return ["\n".join(in_lines(text, font, width - _PADDING, most)) for text in texts]

        rows, called = [f"Is {name}" for name in classes], "Called" if len(classes) == 2 else "→"
        columns, room = [f"{called} {name}" for name in classes], self.contentsRect().width()
        largest = f"{self.cells.counts.sum(axis=1).max():,}"
        is_tight = widest(rows) + len(classes) * widest([*columns, largest]) > room
        if is_tight and len(classes) == 2:
            rows, columns = (folded(each, room // 3, 4) for each in (rows, columns))
        elif is_tight:
            # Long names are given once, in the rows, and the columns go by their numbers.
            columns = [f"{called} {number}" for number in range(1, len(classes) + 1)]
            room = max(room - len(classes) * widest([*columns, largest]), room // 2)
            rows = folded([f"{n}: {name}" for n, name in enumerate(classes, 1)], room, 2)
        self.cells.beginResetModel()
        self.cells.titles = rows, columns
        self.cells.endResetModel()
        self.verticalHeader().setFixedWidth(max(widest(rows), self.export.sizeHint().width() + 4))
        tallest = max(font.size(0, text).height() for text in rows)
        self._size_cells(widest([*columns, largest]), tallest + 7)

    def _size_cells(self, width: int, height: int) -> None:
        rows, columns, count = self.verticalHeader(), self.horizontalHeader(), self.cells.rowCount()
        rows.setDefaultSectionSize(height)
        columns.setMinimumSectionSize(width)
        scrolls = rows.width() + count * width > self.contentsRect().width()
        bar = self.horizontalScrollBar().sizeHint().height() * (scrolls or count > _MOST_ROWS_SHOWN)
        heading = columns.sizeHint().height()
        self.setFixedHeight(min(count, _MOST_ROWS_SHOWN) * height + heading + bar + 2)
        self.updateGeometries()  # Or wider titles would cover the first column.
