"""A sortable table over arrays, smooth at a million rows or tens of thousands of columns."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
)

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.messages import counted
from mlstudio.export.csv_file import Column, pasteable
from mlstudio.gui.widgets.controls import explained, tip
from mlstudio.gui.widgets.theme import colour
from mlstudio.gui.widgets.wrapping import in_lines

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
_MOST_COPIED_CELLS = 200_000
_MEASURED_COLUMNS, _MEASURED_CELLS = 60, 1000
_NARROWEST_PROSE, _WIDEST_PROSE, _PADDING = 85, 280, 16
_MOST_LINES = 7
_LEADING = 4  # These columns hold a line's name and its result, such as an effect, p and FDR.
_STABLE_SORT_UP_TO = 100_000  # Beyond this, keeping ties in order would freeze the window.


class GridCells(Protocol):
    @property
    def titles(self) -> Sequence[str]: ...
    def __len__(self) -> int: ...
    def help(self, column: int) -> str: ...
    def is_numeric(self, column: int) -> bool: ...
    def text(self, line: int, column: int) -> str: ...
    def sort_keys(self, column: int) -> Floats: ...
    def exact(self, lines: Ints) -> Mapping[str, Column]: ...


def _folded(title: str) -> str:
    return textwrap.fill(title, 1 + len(title) * 2 // 3, break_long_words=False)


def _is_alike(cells: GridCells, column: int) -> bool:
    if not (column and 1 < len(cells) <= _STABLE_SORT_UP_TO):
        return False
    first = cells.text(0, column)
    return all(cells.text(line, column) == first for line in range(len(cells)))


class GridModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.cells: GridCells | None = None
        self.order: Ints = np.empty(0, int)  # The lines that show, from the top.
        self.marked: Bools = np.empty(0, bool)  # By line.
        self.struck: Bools = np.empty(0, bool)
        self.folds_titles = False

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if self.cells is None else len(self.cells.titles)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        assert self.cells is not None
        if role == _ROLE.DisplayRole:
            return self.cells.text(self.order[index.row()], index.column())
        if role == _ROLE.ToolTipRole:
            return tip(self.data(index))
        if role == _ROLE.TextAlignmentRole:
            return self._alignment(index.column())
        if role == _ROLE.BackgroundRole and self.marked[self.order[index.row()]]:
            return colour("accent", 0.3)
        if role == _ROLE.FontRole and self.struck[self.order[index.row()]]:
            font = QApplication.font()
            font.setStrikeOut(True)
            return font
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if self.cells is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            return f"{self.order[section] + 1:,}" if role == _ROLE.DisplayRole else None
        if role == _ROLE.TextAlignmentRole:
            return self._alignment(section)
        if role == _ROLE.ToolTipRole:
            title = self.cells.titles[section]
            return explained(title, self.cells.help(section) or title)
        title = self.cells.titles[section]
        if role == _ROLE.DisplayRole:
            return _folded(title) if self.folds_titles else title
        return None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        numeric = self.cells is not None and self.cells.is_numeric(column)
        side = Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class _Wrapping(QStyledItemDelegate):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._view = view

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if self._view.wordWrap():
            room = self._view.columnWidth(index.column()) - _PADDING // 2
            lines = in_lines(option.text, option.fontMetrics, room, _MOST_LINES)
            option.text = "\N{LINE SEPARATOR}".join(lines)
            option.features &= ~QStyleOptionViewItem.ViewItemFeature.WrapText


class GridView(QTableView):
    lines_chosen = Signal(object)  # The user's doing: positions in the cells, ascending.
    drops_alike = False  # Whether words that every line repeats give way where room is short.

    def __init__(self, lines: GridModel | None = None) -> None:
        super().__init__(wordWrap=False)
        self.setAlternatingRowColors(True)
        self.lines = lines or GridModel()
        self._visible: Ints | None = None
        # Each column's width: with its title in one line, in two, and with its text wrapped.
        self._needs, self._fitted_to = np.zeros((3, 0), int), self.size()
        self._alike: Bools = np.empty(0, bool)  # The columns that say the same on every line.
        self.setItemDelegate(_Wrapping(self))
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.valueChanged.connect(self._wrap_rows)
        self.lines.modelReset.connect(self._wrap_rows, Qt.ConnectionType.QueuedConnection)
        self.setModel(self.lines)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        rows, columns = self.verticalHeader(), self.horizontalHeader()
        for header in (rows, columns):
            # A header that knows the selection walks through all of it on every paint.
            header.setSelectionModel(QItemSelectionModel(self.lines, header))
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._fit_rows()
        rows.hide()
        rows.setResizeContentsPrecision(0)  # A row is as tall as its cells in view need.
        columns.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        columns.setSortIndicatorShown(True)
        columns.setSortIndicatorClearable(True)
        columns.sortIndicatorChanged.connect(self._reorder)

    def show_cells(self, cells: GridCells, visible: Ints | None = None) -> None:
        """`visible` narrows it to some of the lines."""
        old, self._visible = self.lines.cells, visible
        other_columns = old is None or list(old.titles) != list(cells.titles)
        if other_columns:
            with QSignalBlocker(self.horizontalHeader()):
                self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._reset(cells)
        if cells is not old:
            self._fit_columns(cells, afresh=other_columns)
        if other_columns:
            self.scrollToTop()

    def mark(self, lines: Ints | Bools) -> None:
        """Highlight lines that were chosen here or elsewhere, and bring one into view."""
        self.lines.marked = marked = np.zeros(len(self.lines.marked), bool)
        marked[lines] = True
        if not np.array_equal(np.flatnonzero(marked), self._chosen()):
            with QSignalBlocker(self.selectionModel()):
                self.selectionModel().clearSelection()
            top, shown = self.verticalScrollBar().value(), marked[self.lines.order]
            if shown.any() and not shown[top : top + self.verticalScrollBar().pageStep()].any():
                self.verticalScrollBar().setValue(int(shown.argmax()))
        self.viewport().update()

    def strike_out(self, lines: Ints) -> None:
        self.lines.struck[:] = False
        self.lines.struck[lines] = True
        self.viewport().update()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.viewport().update()
        self.lines_chosen.emit(self._chosen())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy(only_marked=True)
        elif self.state() == self.State.EditingState:
            event.accept()  # The Enter that ends the editing of a cell must not sort.
        elif event.key() == Qt.Key.Key_Escape:
            event.ignore()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._sort_by(max(self.currentIndex().column(), 0))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, text: str) -> None:
        """Qt would read every line, for a letter typed by accident."""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_rows()
            if self.lines.cells is not None:
                self._fit_columns(self.lines.cells, afresh=True)

    def _fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)

    def _sort_by(self, column: int) -> None:
        header, order = self.horizontalHeader(), Qt.SortOrder
        again = (header.sortIndicatorSection(), header.sortIndicatorOrder())
        turned = again == (column, order.AscendingOrder)
        header.setSortIndicator(column, order.DescendingOrder if turned else order.AscendingOrder)
        self.selectionModel().setCurrentIndex(
            self.lines.index(0, column), QItemSelectionModel.SelectionFlag.NoUpdate
        )

    def _chosen(self) -> Ints:
        chosen = np.zeros(len(self.lines.marked), bool)
        for span in self.selectionModel().selection():  # type: ignore[attr-defined]
            chosen[self.lines.order[span.top() : span.bottom() + 1]] = True
        return np.flatnonzero(chosen)

    def _reorder(self) -> None:
        if self.lines.cells is not None:
            self._reset(self.lines.cells)

    def _reset(self, cells: GridCells) -> None:
        order = np.arange(len(cells)) if self._visible is None else self._visible
        header = self.horizontalHeader()
        if 0 <= (column := header.sortIndicatorSection()) < len(cells.titles):
            sign = 1 if header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else -1
            keys = np.fmin(sign * cells.sort_keys(column)[order], np.inf)  # Missing goes last.
            order = order[np.argsort(keys, stable=len(keys) <= _STABLE_SORT_UP_TO)]
        self.lines.beginResetModel()
        if cells is not self.lines.cells:
            self.lines.marked, self.lines.struck = np.zeros((2, len(cells)), bool)
        self.lines.cells, self.lines.order = cells, order
        self.lines.endResetModel()

    def _fit_columns(self, cells: GridCells, *, afresh: bool) -> None:
        """From a few cells only: Qt's own fitting takes minutes on a wide table."""
        measure = self.fontMetrics().horizontalAdvance
        # Stretching walks through every column, and would put numbers far from the rest.
        last = len(cells.titles) - 1
        stretch = 0 <= last < _MEASURED_COLUMNS and not cells.is_numeric(last)
        self.horizontalHeader().setStretchLastSection(stretch)
        # From all along it, since the end of a ranking has other numbers than its start.
        order = self.lines.order
        every = len(order) * min(last + 1, _MEASURED_COLUMNS) // _MEASURED_CELLS + 1
        lines = np.unique(np.r_[order[:8], order[::every], order[-4:]])
        needs = np.zeros((3, min(last + 1, _MEASURED_COLUMNS)), int)
        alike = np.zeros(needs.shape[1], bool)
        for column, title in enumerate(cells.titles[:_MEASURED_COLUMNS]):
            texts = [cells.text(line, column) for line in lines]
            widest = least = max(map(measure, texts), default=0)
            if not cells.is_numeric(column):
                least = min(widest, _NARROWEST_PROSE)
                alike[column] = self.drops_alike and _is_alike(cells, column)
            folded = max(map(measure, _folded(title).split("\n")))
            titles = measure(title) + _PADDING, folded, folded
            needs[:, column] = np.maximum((widest, widest, least), titles) + _PADDING

        # Widths that still suffice stay, since the user may have set them.
        if afresh or (needs > self._needs).any() or (alike != self._alike).any():
            self._needs, self._alike = needs, alike
            self._share_width()

    def _share_width(self) -> None:
        """Where room is short, titles fold and then text wraps. Numbers are never cut."""
        bar = self.verticalScrollBar().sizeHint().width()
        room = self.contentsRect().width() - bar - self.viewportMargins().left()
        dropped = self._alike & (self._needs[1].sum() > room)
        roomy, whole, least = self._needs * ~dropped
        self.lines.folds_titles = roomy.sum() > room and len(roomy) < _MEASURED_COLUMNS
        widths = roomy.clip(max=least.clip(_WIDEST_PROSE)) if roomy.sum() > room else roomy
        if self.lines.folds_titles:
            share = np.clip((room - least.sum()) / max(1, (whole - least).sum()), 0, 1)
            widths = least + (share * (whole - least)).astype(int)
        if least.sum() > 1.5 * room:  # It scrolls in any case, so names need not suffer.
            spare = min(room - least[1:_LEADING].sum(), _WIDEST_PROSE, whole[0])
            widths[0] = max(least[0], spare)
            widths[_LEADING:] = whole[_LEADING:]  # Wrapped, they would make every row tall.
        for column, width in enumerate(widths.tolist()):
            self.setColumnHidden(column, not width)
            self.setColumnWidth(column, width)
        self.lines.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, max(0, len(widths) - 1))
        mode = Qt.TextElideMode  # Eliding would take two lines for one.
        elide = mode.ElideNone if self.lines.folds_titles else mode.ElideRight
        self.horizontalHeader().setTextElideMode(elide)
        self.setWordWrap(bool((widths < whole).any()))
        self._wrap_rows()

    def _wrap_rows(self) -> None:
        """Only those in view: there may be a million."""
        usual, top = self.verticalHeader().defaultSectionSize(), max(0, self.rowAt(0))
        if self.wordWrap() or self.verticalHeader().length() > usual * len(self.lines.order):
            for line in range(top, min(top + self.height() // usual, len(self.lines.order))):
                self.setRowHeight(line, max(self.sizeHintForRow(line) + 3, usual))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitted_to != self.size():  # Scroll bars that come and go resize it too.
            self._fitted_to = self.size()
            self._share_width()

    def copy(self, *, only_marked: bool = False) -> None:
        """The lines in the order shown, as a spreadsheet takes them."""
        if (cells := self.lines.cells) is None:
            return
        order, marked = self.lines.order, self.lines.marked
        lines = order[marked[order]] if only_marked and marked.any() else order
        message = "That is too much to copy. Export it instead."
        if len(lines) * len(cells.titles) <= _MOST_COPIED_CELLS:
            text = pasteable(cells.exact(lines), QLocale().decimalPoint())
            QApplication.clipboard().setText(text)
            message = f"Copied {counted(len(lines), 'row')}."
        QToolTip.showText(self.mapToGlobal(self.rect().center()), message, self)
