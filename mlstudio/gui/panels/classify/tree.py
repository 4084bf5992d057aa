"""A decision tree as a drawing and as an outline, linked to its regions."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QTabWidget, QTreeWidget, QTreeWidgetItem

from mlstudio.core.boundary.frame import Frame
from mlstudio.figures.models.boundary import Place, class_colour
from mlstudio.figures.models.tables import ENTROPY, GAIN, branch_table
from mlstudio.figures.models.tree import drawn_tree
from mlstudio.figures.result_table import ResultTable
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.export_buttons import table_export_button
from mlstudio.gui.canvas.gestures import Pick
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import tip
from mlstudio.gui.widgets.theme import colour

_COLUMNS = (
    ("Branch", "Each line narrows down the one above it. Click one to outline its region."),
    ("Predicts", "The commonest class among the samples that get here."),
    ("Right", "The samples of that class, out of all that get here."),
    ("Entropy", ENTROPY),
    ("Gain", GAIN),
)


class TreeView(QTabWidget):
    """The outline holds the current branch, and the drawing follows it."""

    def __init__(self, session: Session, light_up: Callable[[int | None], object]) -> None:
        super().__init__()
        self._light_up = light_up
        self._frame: Frame | None = None
        self.canvas, self.outline = Canvas(session), TreeOutline(session, self._follow)
        self.addTab(self.canvas, "Tree")
        self.addTab(self.outline, "Rules")
        self.setTabPosition(QTabWidget.TabPosition.West)
        self.canvas.picked.connect(self._picked)

    def set_frame(self, frame: Frame | None) -> None:
        self.setVisible(bool(frame and frame.branches))
        if frame is not self._frame:
            self._frame = frame
            self.outline.set_frame(frame)
            self._draw(None)

    def _follow(self, branch: int | None) -> None:
        self._draw(branch)
        self._light_up(branch)

    def _draw(self, current: int | None) -> None:
        if (frame := self._frame) and frame.branches:
            classes = frame.plane.outcome.classes
            self.canvas.show_figure(drawn_tree(frame.branches, classes, current))

    def _picked(self, pick: Pick) -> None:
        self.outline.choose(int(pick.indices[0]) if len(pick.indices) else None)


class TreeOutline(QTreeWidget):
    def __init__(self, session: Session, light_up: Callable[[int | None], object]) -> None:
        super().__init__()
        self._light_up = light_up
        self._frame: Frame | None = None
        self._lines: list[QTreeWidgetItem] = []
        self.setAccessibleName("Decision tree")
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setHeaderLabels([title for title, _ in _COLUMNS])
        for column, (_, help) in enumerate(_COLUMNS):
            self.headerItem().setToolTip(column, tip(help))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column, width in enumerate((90, 85, 60, 65), 1):
            self.setColumnWidth(column, width)
        self.itemSelectionChanged.connect(self._selected)
        corner = QHBoxLayout(self.header())
        corner.setContentsMargins(0, 0, 2, 0)
        corner.addStretch()
        corner.addWidget(table_export_button(session, "tree", self._listing))

    def set_frame(self, frame: Frame | None) -> None:
        self._frame = frame
        self._lines = []
        self.clear()
        if not (frame and frame.branches):
            return
        for branch in frame.branches.branches:
            name = frame.plane.outcome.classes[branch.winner]
            right = f"{branch.right:,} of {branch.count:,}"
            bits = ("" if math.isnan(x) else f"{x:.2f}" for x in (branch.entropy, branch.gain))
            parent = self if branch.parent is None else self._lines[branch.parent]
            line = QTreeWidgetItem(parent, [branch.condition, name, right, *bits])
            line.setData(1, Qt.ItemDataRole.DecorationRole, colour(class_colour(branch.winner)))
            self._lines.append(line)
        self.expandAll()

    def point_at(self, place: Place | None) -> None:
        """Select the leaf whose region holds the place."""
        if not (place and self._frame and self._frame.branches):
            return
        if (cell := self._frame.regions.grid.cell(*place)) is not None:
            self.choose(self._frame.branches.ends[cell])

    def choose(self, branch: int | None) -> None:
        if branch is None:
            self.clearSelection()
        else:
            self.setCurrentItem(self._lines[branch])

    def _listing(self) -> ResultTable | None:
        if not ((frame := self._frame) and frame.branches):
            return None
        return branch_table(frame.branches, frame.plane.outcome.classes)

    def _selected(self) -> None:
        chosen = self.selectedItems()
        self._light_up(self._lines.index(chosen[0]) if chosen else None)
