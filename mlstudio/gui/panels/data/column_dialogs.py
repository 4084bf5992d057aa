"""The dialogs that make a rule of some columns, and the menu that opens them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from mlstudio.analyses import data
from mlstudio.core.table import Role, Table
from mlstudio.gui.panels.data.rule_dialog import RuleDialog, open_dialog
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.column_options import name_options
from mlstudio.gui.widgets.controls import Chooser, button, checkbox, label, row
from mlstudio.project.columns import with_classes_renamed
from mlstudio.project.project import Project
from mlstudio.study.editing import formula
from mlstudio.study.editing.rules import RELATIONS, ClassNames, Derived, Keep, MissingCode
from mlstudio.study.guesses.outcomes import MOST_CLASSES

_TICKED = Qt.CheckState.Checked


class RenameDialog(RuleDialog):
    def fill(self, names: Sequence[str]) -> None:
        self._old, self.name = self.first(names[0]), self.box("New name", names[0])
        self.name.selectAll()

    def project(self) -> Project | None:
        renamed = dict(self.rules.renamed) | {self._old: (new := self.name.text().strip())}
        changed = tuple(pair for pair in renamed.items() if pair[0] != pair[1])
        return self.having(renamed=changed) if new else None


class MissingDialog(RuleDialog):
    def fill(self, names: Sequence[str]) -> None:
        self._columns, self.code = tuple(map(self.first, names)), self.box("Means missing", "0")
        self.code.selectAll()
        self.changed()

    def project(self) -> Project | None:
        rule = MissingCode(self.code.text().strip(), self._columns)
        return self.having(missing=(*self.rules.missing, rule)) if rule.code else None


class FormulaDialog(RuleDialog):
    """Given several columns, it replaces each."""

    def fill(self, names: Sequence[str]) -> None:
        table, self._several = self.whole.table, names if names[1:] else ()
        self.name = self.box("Name", "each" if self._several else "", "ratio")
        self.form.setRowVisible(self.name, not self._several)
        self.formula = self.box("Formula", "each - " if self._several else "", "length / width")
        self.add("Insert", insert := Chooser(lambda n: self.formula.insert(formula.quoted(n)), 10))
        numbers = tuple(name for at, name in enumerate(table.names) if at not in table.levels)
        insert.offer(name_options(numbers), None)
        insert.setPlaceholderText("a column")
        help = f"Use + - * / ^, comparisons such as age >= 50, and {', '.join(formula.FUNCTIONS)}."
        if self._several:
            help = f"Each of the {len(names):,} columns is replaced, as by each - GAPDH."
        self.form.addRow(label(help, "muted", wrap=True))

    def texts(self) -> tuple[str, str]:
        return self.name.text().strip(), self.formula.text().strip()

    def project(self) -> Project | None:
        (name, text), table = self.texts(), self.whole.table
        if not (name and text):
            return None

        def find(typed: str) -> str | None:
            return typed if typed in table else None

        used = [token.text for token in formula.tokens(text, find) if token.text in table]
        columns = tuple(self.first(each) for each in self._several if each not in used)
        rule = Derived(name, formula.with_names(text, find, self.first), columns)
        project = self.having(derived=(*self.rules.derived, rule))
        references = used if columns else ()
        return replace(project, data=project.data.with_role(references, Role.ANNOTATION))


class CutDialog(FormulaDialog):
    def fill(self, names: Sequence[str]) -> None:
        self._column, self._several = names[0], ()
        self.limits = self.box("Cut at", example="50, 65")
        self.name = self.box("Name", f"{names[0]} class")

    def texts(self) -> tuple[str, str]:
        limits = self.limits.text().strip()
        return self.name.text().strip(), limits and f"cut({formula.quoted(self._column)}, {limits})"


class ClassesDialog(RuleDialog):
    def fill(self, names: Sequence[str]) -> None:
        table, self._column = self.whole.table, names[0]
        classes = table.categories(table.position(names[0]))[1]
        self.lines = lines = QTableWidget(len(classes), 2)
        lines.setHorizontalHeaderLabels(["Class", "New name"])
        lines.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        lines.verticalHeader().hide()
        lines.setAccessibleName("Classes")
        lines.setTabKeyNavigation(False)
        lines.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self._show([(name, name) for name in classes])
        lines.itemChanged.connect(self.changed)
        self.ordered = checkbox("The classes rise in this order", self.changed, "As stages do.")
        self.ordered.setChecked(names[0] in self.whole.work.ordered)
        help = "Give classes one name to merge them. An empty name means missing."
        moves = (
            button("Move up", lambda: self._move(-1)),
            button("Move down", lambda: self._move(1)),
        )
        for part in (label(help, "muted", wrap=True), lines, row(*moves, self.ordered)):
            self.form.addRow(part)

    def _show(self, pairs: Sequence[tuple[str, str]]) -> None:
        for at, pair in enumerate(pairs):
            old, new = map(QTableWidgetItem, pair)
            old.setFlags(old.flags() & ~Qt.ItemFlag.ItemIsEditable)
            self.lines.setItem(at, 0, old)
            self.lines.setItem(at, 1, new)

    def _pairs(self) -> list[tuple[str, str]]:
        cell = self.lines.model().index
        return [
            (cell(r, 0).data(), cell(r, 1).data().strip()) for r in range(self.lines.rowCount())
        ]

    def _move(self, by: int) -> None:
        pairs, at = self._pairs(), self.lines.currentRow()
        if at >= 0 and 0 <= at + by < len(pairs):
            pairs.insert(at + by, pairs.pop(at))
            self.ordered.setChecked(True)
            self._show(pairs)
            self.lines.setCurrentCell(at + by, 0)

    def project(self) -> Project:
        rule = ClassNames(self.first(self._column), tuple(self._pairs()), self.ordered.isChecked())
        project = self.having(classes=(*self.rules.classes, rule))
        positive = self.positive if self._column == self.outcome else None
        return with_classes_renamed(project, rule, positive)


class KeepDialog(RuleDialog):
    def fill(self, names: Sequence[str]) -> None:
        self.column, self.relation = Chooser(self._show, 10), Chooser(self.changed)
        self.add("Column", self.column)
        self.relation.offer(tuple(RELATIONS.items()), ">=")
        self.add("Keep if it", self.relation)
        self.limit, self.classes = self.box("Value"), QListWidget()
        self.add("Keep", self.classes)
        self.classes.itemChanged.connect(self.changed)
        self.classes.itemPressed.connect(self._toggle)
        self._show(names[0])

    def _toggle(self, item: QListWidgetItem) -> None:
        """A click on the name counts as one on its box, which Qt handles without this signal."""
        item.setCheckState(_TICKED if item.checkState() != _TICKED else Qt.CheckState.Unchecked)

    def _show(self, name: str) -> None:
        table, column = self.whole.table, self.whole.table.position(name)
        self.column.offer(name_options(table.names), name)
        classes = _classes_of(table, column)
        self._others = tuple(each for each in self.rules.keep if each.column != self.first(name))
        was = [k.values for k in self.rules.keep if k not in self._others and k.relation == "="]
        self.classes.clear()
        for each in classes:
            item = QListWidgetItem(each, self.classes)
            item.setCheckState(_TICKED if not was or each in was[0] else Qt.CheckState.Unchecked)
        for part in (self.relation, self.limit, self.classes):
            self.form.setRowVisible(part, (part is self.classes) == bool(classes))
        self.changed()

    def project(self) -> Project | None:
        column, limit = self.first(self.column.value), self.limit.text().strip()
        if self.classes.count():
            items = map(self.classes.item, range(self.classes.count()))
            ticked = tuple(item.text() for item in items if item.checkState() == _TICKED)
            return self.having(keep=(*self._others, Keep(column, ticked))) if ticked else None
        rule = Keep(column, (limit,), self.relation.value)
        return self.having(keep=(*self.rules.keep, rule)) if limit else None


def _classes_of(table: Table, column: int) -> tuple[str, ...]:
    """Empty for measurements and for names, which are too many to list."""
    values, levels = table.values[:, column], table.levels.get(column)
    if levels is not None:
        return tuple(levels) if len(levels) <= MOST_CLASSES else ()
    return table.categories(column)[1] if len(np.unique(values[:5000])) <= 12 else ()


def add_column_actions(menu: QMenu, parent: QWidget, session: Session, names: list[str]) -> None:
    """What can be done to these columns. Only what applies is listed."""
    read = session.result(data.table(session.project.data))
    if not (read and all(name in read.table for name in names)):  # The last file may still show.
        return
    columns, is_one = list(map(read.table.position, names)), len(names) == 1
    are_numbers = read.table.levels.keys().isdisjoint(columns)
    has_classes = is_one and _classes_of(read.table, columns[0])
    are_in_file = all(name in read.work.made_from.get(name, {name}) for name in names)
    for title, kind, applies in (
        ("Rename the column", RenameDialog, is_one),
        ("Name and order the classes", ClassesDialog, has_classes),
        ("Cut into classes", CutDialog, is_one and are_numbers),
        ("Recalculate each", FormulaDialog, not is_one and are_numbers),
        ("Declare a missing code", MissingDialog, are_in_file),
        ("Keep samples", KeepDialog, is_one),
    ):
        if applies:
            menu.addAction(f"{title}…", partial(open_dialog, parent, session, kind, title, names))
