"""The Table dock: the cells, what looks suspect in them, and the rules that were made."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QLineEdit, QListWidget, QMenu, QWidget

from mlstudio.analyses import data
from mlstudio.analyses.source import loaded
from mlstudio.analyses.step import Ask
from mlstudio.core.messages import Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Kind, Table, number_text
from mlstudio.export.table_file import write_samples
from mlstudio.gui.canvas.export_buttons import TableButton
from mlstudio.gui.documents.saving import export_table
from mlstudio.gui.importing.reloading import change_data, reload_file
from mlstudio.gui.panel_parts.remedies import remedies
from mlstudio.gui.panels.data.column_dialogs import FormulaDialog, KeepDialog, add_column_actions
from mlstudio.gui.panels.data.naming_dialog import FeatureNamesDialog
from mlstudio.gui.panels.data.rule_dialog import RuleDialog, open_dialog
from mlstudio.gui.panels.data.table import SampleGrid
from mlstudio.gui.tasks.notices import NoticeList
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.widgets.controls import abreast, button, label, literal, named, row, stack
from mlstudio.project.project import Project
from mlstudio.project.reasons import Decision, decisions, with_reason
from mlstudio.readers.loaded import Loaded
from mlstudio.study.editing.applying import number_in
from mlstudio.study.editing.rules import CellEdit
from mlstudio.study.editing.suspects import Suspect
from mlstudio.study.samples import RowSet

_RULES_SHOWN = 4
_REASON = "For the line above. Of excluded samples, select some to give only those a reason."
_STRUCK = (NoticeKind.CONTROLS, NoticeKind.SHARED_SEQUENCES)


class TablePanel(QWidget):
    _file: Table  # Before any rule.
    _read: Loaded

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._suspects: dict[Notice, Suspect] = {}
        self.grid, self.menu = SampleGrid(session, self._edit_cell), QMenu(self)
        for part in (self.grid, self.grid.horizontalHeader()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(self._offer_at)
        self.notices = NoticeList(self._remedies, most=2)
        self.rules = named(QListWidget(), "Rules")
        self.rules.setWordWrap(True)
        self.rules.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rules.currentRowChanged.connect(self._show_reason)
        self._decisions: list[Decision] = []
        self.reason = named(QLineEdit(placeholderText="Why? For the report"), "Reason", _REASON)
        self.reason.editingFinished.connect(self._give_reason)
        self._undo = button("Remove this rule", self._remove, "The other rules stay.", "link")
        below = abreast(self.reason, self._undo, grow=self.reason)
        self._made = stack(QWidget(), self.rules, below, margin=0)

        def opening(title: str, kind: type[RuleDialog], help: str) -> QWidget:
            return button(f"{title}…", partial(open_dialog, self, session, kind, title), help)

        self._column = button("This column ▾", self._offer, "Rename, cut or recode the column.")
        self._naming = opening(
            "Name the features", FeatureNamesDialog, "By gene, say, in place of accession."
        )
        tools = row(
            opening("Add a column", FormulaDialog, "By formula: a ratio, or a logarithm."),
            opening("Keep samples", KeepDialog, "A subgroup, or the groups to compare."),
            self._column,
            self._naming,
            button("Reload", partial(reload_file, self, session), "Read the file as it is now."),
            TableButton("table", self.grid.copy, self._export),
            label("Double-click a cell to edit it.", "muted"),
        )
        parts = tools, self.notices, self.grid, self._made
        content = stack(QWidget(), *parts, grow=self.grid, margin=0)
        self.view = ResultView(session, content, self._draw, lambda project: project.data)
        stack(self, self.view, grow=self.view)

    def _draw(self, project: Project, ask: Ask) -> None:
        own = project.data
        read, roles = ask(data.table(own)), ask(data.roles(own))
        found = ask(data.suspect_values(own))
        self._file, self._read = ask(loaded(own.source)).table, read
        self.grid.show_table(read, roles, data.left_out(own, ask).rows, found, own.rules.edits)
        self._suspects = {each.notice: each for each in found[:30]}
        struck = (notice for notice in roles.notices if notice.kind in _STRUCK)
        self.notices.set_notices([*struck, *self._suspects])
        self._naming.setVisible(read.turned or read.table.kinds.count(Kind.NUMBER) > 10)
        self._list(list(decisions(own, read, roles)))

    def _list(self, found: list[Decision]) -> None:
        """A new one is chosen, ready for its reason."""
        if found != self._decisions:
            new = [at for at, each in enumerate(found) if each not in self._decisions]
            self.rules.clear()
            self._decisions = found
            self.rules.addItems(list(map(str, found)))
            self.rules.setCurrentRow(new[0] if len(new) == 1 else len(found) - 1)
        lines = min(len(found), _RULES_SHOWN) + 1
        self.rules.setFixedHeight(lines * (self.fontMetrics().height() + 2) + 6)
        self._made.setVisible(bool(found))

    def _show_reason(self, line: int) -> None:
        if line >= 0:
            self.reason.setText((chosen := self._decisions[line]).reason)
            self._undo.setVisible(bool(chosen.rule))

    def _give_reason(self) -> None:
        if self.reason.isModified() and self._decisions:
            self.reason.setModified(False)
            chosen, own = self._decisions[self.rules.currentRow()], self._session.project.data
            some = np.intersect1d(
                chosen.rows.rows, self._read.work.in_file(self._session.selection)
            )
            chosen = replace(chosen, rows=RowSet.of(some) or chosen.rows)
            self._session.edit(
                "Give a reason", data=with_reason(own, chosen, self.reason.text().strip())
            )

    def _offer_at(self, at: QPoint) -> None:
        if (column := self.grid.columnAt(at.x())) >= 0:
            self._offer(column, QCursor.pos())

    def _offer(self, column: int | None = None, at: QPoint | None = None) -> None:
        if self.grid.lines.cells is None:  # The first table is still on its way.
            return
        column = max(self.grid.currentIndex().column(), 0) if column is None else column
        name = self.grid.lines.cells.titles[column]
        self.menu.clear()
        self.menu.addAction(literal(name)).setEnabled(False)
        add_column_actions(self.menu, self, self._session, [name])
        self.menu.popup(at or self._column.mapToGlobal(self._column.rect().bottomLeft()))

    def _edit_cell(self, line: int, column: int, text: str) -> None:
        table, work, text = self._read.table, self._read.work, text.strip()
        if text and column not in table.levels:
            if (number := number_in(text.replace(QLocale().decimalPoint(), "."))) is None:
                told = f"“{text}” is no number, so the cell was left as it was."
                self._session.announced.emit(told)
                return
            text = number_text(number)
        name, at = work.first_name(table.names[column]), int(work.in_file(line))
        if name not in self._file:
            self._session.announced.emit("This column is not in the file. Edit what it is made of.")
            return
        edit = CellEdit(at, name, self._file.text(at, self._file.position(name)), text)
        rules = self._session.project.data.rules.with_edits([edit])
        self._session.change("data", "Edit a cell", rules=rules)

    def _remedies(self, notice: Notice) -> Sequence[Remedy]:
        if not (found := self._suspects.get(notice)):
            return remedies(self._session, notice)
        text = f"Make it “{found.better}”" if found.better else "It means missing"
        return [
            Remedy("Show", partial(self.grid.go_to, found)),
            Remedy(text, partial(self._mend, text, found)),
        ]

    def _mend(self, text: str, found: Suspect) -> None:
        rules = found.mended(self._read, self._session.project.data.rules)
        self._session.change("data", text, rules=rules)

    def _remove(self) -> None:
        if rule := (chosen := self._decisions[self.rules.currentRow()]).rule:
            own = with_reason(self._session.project.data, chosen, "")
            rules = own.rules.without(rule.part, rule.at)
            change_data(self._session, "Remove a rule", replace(own, rules=rules))

    def _export(self) -> None:
        table = data.table(self._session.project.data)
        export_table(self, self._session, "table", write_samples, table, None)
