"""Each column with its type, role, missing count and a small histogram."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QAbstractListModel, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from mlstudio.core.messages import counted
from mlstudio.core.summaries import BINS, ColumnSummaries
from mlstudio.core.table import Kind, Role, Table, number_text
from mlstudio.gui.panels.data.column_dialogs import add_column_actions
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import search_box, stack, tip
from mlstudio.gui.widgets.grid import ROOT, Index
from mlstudio.gui.widgets.theme import colour
from mlstudio.gui.widgets.wrapping import in_lines
from mlstudio.readers.loaded import Loaded, Work
from mlstudio.study.roles import Roles

_ROLE_HELP = {
    Role.OUTCOME: "What is to be predicted.",
    Role.FEATURE: "A measurement to learn from.",
    Role.ID: "Names the samples, and is never learnt from.",
    Role.SUBJECT: "Samples of one subject stay together in cross-validation.",
    Role.BLOCK: "A litter or experiment that holds several classes. Tests compare within it.",
    Role.BATCH: "A run, plate or site. Tests adjust for it, and it is not learnt from.",
    Role.ORDER: "The order in which the samples were run. Tests adjust for a drift with it.",
    Role.COVARIATE: "Such as age. Tests adjust for it, and scores are also given within it.",
    Role.TIME: "How long each sample was followed; or two dates, its start and its end.",
    Role.ANNOTATION: "Describes the samples: good for colouring, not learnt from.",
    Role.IGNORED: "Plays no part.",
}
_ONE_COLUMN_ONLY = (Role.OUTCOME, Role.SUBJECT)
_HISTOGRAM_WIDTH = 48
_PAD = 6


class ColumnModel(QAbstractListModel):
    table: Table
    roles: Roles
    summaries: ColumnSummaries | None
    work: Work

    def __init__(self) -> None:
        super().__init__()
        self.shown: Sequence[int] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = self.shown[index.row()]
        name, its_role = self.table.names[column], self.roles.of_column[column]
        if role == Qt.ItemDataRole.DisplayRole:
            return name
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return f"{its_role}, {self.details(column)}"
        if role == Qt.ItemDataRole.ToolTipRole:
            facts = self.details(column), self._range(column), self._sampled(column)
            lines = name, *self.work.about(name), *facts, _ROLE_HELP[its_role]
            return tip("\n".join(filter(None, lines)))
        return None

    def details(self, column: int) -> str:
        kind = self.table.kinds[column]
        text = str(kind)
        if kind is Kind.CATEGORY:
            is_classes = column == self.roles.outcome and self.roles.classes
            levels = self.roles.classes if is_classes else self.table.levels[column]
            text = counted(len(levels), "category", "categories")
        missing = self.summaries.missing[column] if self.summaries else 0
        return f"{text}, {missing:,} missing" if missing else text

    def _sampled(self, column: int) -> str:
        if not self.summaries or self.table.kinds[column] is Kind.TEXT:
            return ""
        binned = int(self.summaries.histograms[column].sum())
        is_part = binned < self.table.row_count - self.summaries.missing[column]
        return f"The histogram is of {binned:,} evenly spaced samples." if is_part else ""

    def _range(self, column: int) -> str:
        if not self.summaries or column in self.table.levels:
            return ""
        low, high = self.summaries.lowest[column], self.summaries.highest[column]
        return f"from {number_text(low)} to {number_text(high)}" if low <= high else ""


def _name_lines(model: ColumnModel, line: int, font: QFontMetrics, width: int) -> list[str]:
    column = model.shown[line]
    role = font.horizontalAdvance(f"{model.roles.of_column[column]} ▾")
    return in_lines(model.table.names[column], font, width - role - 3 * _PAD)


class _ColumnPainter(QStyledItemDelegate):
    def __init__(self, model: ColumnModel, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._model, self._shade = model, session.class_colour

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, font, cell = self._model, option.fontMetrics, option.rect
        column = model.shown[index.row()]
        role = model.roles.of_column[column]
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, colour("tint"))
        painter.setPen(colour("faint"))
        painter.drawLine(cell.bottomLeft(), cell.bottomRight())
        role_text = f"{role} ▾"
        upper = QRect(cell.left() + _PAD, cell.top() + 3, cell.width() - 2 * _PAD, font.height())
        lines = _name_lines(model, index.row(), font, cell.width())
        lower = upper.translated(0, len(lines) * font.height())
        used = role in (Role.FEATURE, Role.OUTCOME)
        painter.setPen(colour("ink" if used else "muted"))
        for at, line in enumerate(lines):
            painter.drawText(upper.translated(0, at * font.height()), line)
        painter.setPen(colour("muted"))
        room = lower.width() - _HISTOGRAM_WIDTH - _PAD
        painter.drawText(lower, in_lines(model.details(column), font, room, 1)[0])
        painter.setPen(colour("accent" if used else "muted"))
        painter.drawText(upper, Qt.AlignmentFlag.AlignRight, role_text)
        self._paint_histogram(
            painter, column, lower.adjusted(lower.width() - _HISTOGRAM_WIDTH, 1, 0, 0)
        )

    def _paint_histogram(self, painter: QPainter, column: int, place: QRect) -> None:
        model = self._model
        if model.summaries is None or model.table.kinds[column] is Kind.TEXT:
            return
        counts = model.summaries.histograms[column]
        is_classes = column == model.roles.outcome and 0 < len(model.roles.classes) <= BINS
        if is_classes and column not in model.table.levels:
            counts = counts[counts > 0]
        if is_classes:
            counts = counts[model.roles.classes_at(np.arange(len(counts))) >= 0]
        elif model.table.kinds[column] is Kind.CATEGORY:
            counts = counts[counts > 0]
        width = place.width() / max(len(counts), 1)
        for at in np.flatnonzero(counts).tolist():
            height = max(1, place.height() * counts[at] / counts.max())
            bar = QRectF(
                place.left() + at * width, place.bottom() + 1 - height, width - (width > 4), height
            )
            painter.fillRect(bar, colour(self._shade(at)) if is_classes else colour("muted", 0.6))


class _ColumnView(QTableView):
    """A table of one column, since a list view would lay out all 20,000 lines at once."""

    def __init__(self, offer_roles: Callable[[QPoint], None]) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName("Columns")
        self.setTabKeyNavigation(False)
        self._offer_roles = offer_roles
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 8)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(offer_roles)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        index = self.indexAt(at)
        on_role = (
            index.isValid() and at.x() > self.viewport().width() - 90 and not event.modifiers()
        )
        # A click on the role of one of several chosen columns is meant for them all.
        if not (on_role and self.selectionModel().isSelected(index)):
            super().mousePressEvent(event)
        if on_role and event.button() == Qt.MouseButton.LeftButton:
            self._offer_roles(at)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Rows grow for long names as they come into view."""
        model, font = cast(ColumnModel, self.model()), self.fontMetrics()
        top = max(self.rowAt(0), 0)
        for line in range(top, min(top + self.height() // font.height(), model.rowCount())):
            lines = _name_lines(model, line, font, self.columnWidth(0))
            self.setRowHeight(line, (len(lines) + 1) * font.height() + 8)
        super().paintEvent(event)

    def keyboardSearch(self, text: str) -> None:
        """Qt would read every line; the box above searches."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self._offer_roles(self.visualRect(self.currentIndex()).center())
        else:
            super().keyPressEvent(event)


class ColumnList(QWidget):
    def __init__(self, session: Session, set_role: Callable[[list[str], Role], object]) -> None:
        super().__init__()
        self._session, self._set_role = session, set_role
        self.model = ColumnModel()
        self.view = _ColumnView(self._offer_roles)
        self.view.setModel(self.model)
        self.view.setItemDelegate(_ColumnPainter(self.model, self, session))
        self.menu = QMenu(self, toolTipsVisible=True)
        self.search = search_box("Find a column")
        self.search.textChanged.connect(self._filter)
        self._names: tuple[str, ...] = ()
        stack(self, self.search, self.view, grow=self.view, margin=0)

    def show_columns(self, read: Loaded, roles: Roles, summaries: ColumnSummaries | None) -> None:
        table, self.model.work = read.table, read.work
        self.model.table, self.model.roles, self.model.summaries = table, roles, summaries
        if table.names != self._names:
            self._names = table.names
            self.search.clear()
            self._filter()
        self.view.viewport().update()

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        self.model.beginResetModel()
        texts = ("\n".join([name, *self.model.work.about(name)]) for name in self._names)
        matching = (at for at, text in enumerate(texts) if wanted in text.casefold())
        self.model.shown = list(matching) if wanted else range(len(self._names))
        self.model.endResetModel()

    def _offer_roles(self, at: QPoint) -> None:
        spans = self.view.selectionModel().selection()
        columns = [c for span in spans for c in self.model.shown[span.top() : span.bottom() + 1]]  # type: ignore[attr-defined]
        if not columns:
            return
        names = [self._names[column] for column in columns]
        present = {self.model.roles.of_column[column] for column in columns}
        self.menu.clear()
        for role, help in _ROLE_HELP.items():
            action = self.menu.addAction(
                role[0].upper() + role[1:], partial(self._set_role, names, role)
            )
            action.setToolTip(tip(help))
            action.setCheckable(True)
            action.setChecked(present == {role})
            action.setEnabled(len(names) == 1 or role not in _ONE_COLUMN_ONLY)
        self.menu.addSeparator()
        chosen, roles = set(columns), enumerate(self.model.roles.of_column)
        rest = [self._names[at] for at, its in roles if its is Role.FEATURE and at not in chosen]
        if rest and present == {Role.FEATURE}:
            ignore = partial(self._set_role, rest, Role.IGNORED)
            self.menu.addAction("Ignore the other features", ignore)
        add_column_actions(self.menu, self, self._session, names)
        self.menu.popup(self.view.viewport().mapToGlobal(at))
