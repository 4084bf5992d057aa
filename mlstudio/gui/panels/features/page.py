"""What the pages of the Features dock share: a picture beside a table of features."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mlstudio.core.arrays import Ints
from mlstudio.figures.marks import Figure
from mlstudio.figures.result_table import ResultTable
from mlstudio.gui.canvas.canvas import Canvas
from mlstudio.gui.canvas.table_view import ResultTableView
from mlstudio.gui.panel_parts.page import Page
from mlstudio.gui.panel_parts.remedies import remedies
from mlstudio.gui.tasks.notices import NoticeList
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import split, stacked


class RankingDockPage(Page):
    """The table's lines are features, linked to the features selected in every other view."""

    def __init__(self, session: Session, export_name: str) -> None:
        super().__init__(session)
        self.canvas = Canvas(session)
        self.table = ResultTableView(session, export_name, searchable=True)
        self.notices = NoticeList(partial(remedies, session), most=2)
        self._names: Sequence[str] = ()
        self.canvas.complete = self._with_notices
        self.table.lines_chosen.connect(self.select)
        session.feature_selection_changed.connect(self._selection_changed)

    def lay_out_below(self, *controls: QWidget) -> None:
        halves = split({self.canvas: 50, self.table: 50})
        self.lay_out(stacked(self.notices, halves, grow=halves), *controls)

    def show_features(self, names: Sequence[str], result: ResultTable) -> None:
        self._names = names
        self.table.show_result(result)
        self._selection_changed()

    def select(self, lines: Ints, add: bool = False) -> None:
        self.session.select_features([self._names[line] for line in lines.tolist()], add=add)

    def mark(self, lines: Ints) -> None:
        self.table.mark(lines)

    def showEvent(self, event: QShowEvent) -> None:
        self._selection_changed()

    def _with_notices(self, figure: Figure) -> Figure:
        texts = (notice.text for notice in self.notices.notices)
        return replace(figure, caption=" ".join([figure.caption, *texts]))

    def _selection_changed(self) -> None:
        if self.isVisible() and self._names:
            selected = set(self.session.feature_selection)
            self.mark(np.flatnonzero([name in selected for name in self._names]))
