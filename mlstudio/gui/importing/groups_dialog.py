"""Putting samples in groups by part of their names, or by typing."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from mlstudio.analyses.source import loaded, name_parts
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.step_dialog import StepDialog
from mlstudio.gui.widgets.controls import Chooser, button, label, named, row, titled
from mlstudio.jobs.states import Done, Failed, State
from mlstudio.readers.groups import Groups, NamePart, Naming, sizes_text
from mlstudio.readers.source import Source

_HINT = (
    "Type in the Group column, paste a column from a spreadsheet, or select samples and name them."
)


class GroupsDialog(StepDialog):
    def __init__(
        self, parent: QWidget, session: Session, source: Source, use: Callable[[Source], object]
    ) -> None:
        super().__init__(parent, session, "Name the groups")
        self._naming, self._is_new = Naming((), ()), source.groups is None
        self._has_more = False
        self.groups = source.groups or Groups()
        self.part = Chooser(self._take_part, 30)
        self.column = QLineEdit(self.groups.column)
        self.typed = named(QLineEdit(placeholderText="Group"), "Group for the selected samples")
        self.typed.setMinimumWidth(180)
        self.typed.returnPressed.connect(self._name_selected)
        self.table = self._make_table()
        self.summary = label("Reading the names…", "heading", wrap=True)

        def use_groups() -> None:
            name = self.column.text().strip() or Groups.column
            use(replace(source, groups=replace(self.groups, column=name)))

        self._use = button("Use these groups", lambda: self.finish(use_groups), look="primary")
        self._use.setEnabled(False)
        without = replace(source, groups=None)
        remove = button("Remove the groups", lambda: self.finish(lambda: use(without)))
        self.lay_out(
            titled("From the names", self.part, "Parts of the names that several samples share."),
            titled("Call the column", self.column, "The name of the new column of groups."),
            label(_HINT, "muted", wrap=True),
            self.table,
            row(self.typed, button("Name the selected samples", self._name_selected)),
            self.summary,
            grow=self.table,
            left=[] if self._is_new else [remove],
            right=self._use,
        )
        self.resize(560, 600)
        self.ask(name_parts(without), loaded(without))

    def _make_table(self) -> QTableWidget:
        table = named(QTableWidget(0, 2), "Samples and their groups")
        table.setHorizontalHeaderLabels(["Sample", "Group"])
        table.setColumnWidth(0, 280)
        table.horizontalHeader().setStretchLastSection(True)
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 7)
        table.verticalHeader().hide()
        table.setTabKeyNavigation(False)
        table.itemChanged.connect(lambda item: self._type({item.row(): item.text()}))
        paste = QShortcut(QKeySequence.StandardKey.Paste, table, self._paste)
        paste.setContext(Qt.ShortcutContext.WidgetShortcut)
        return table

    def show_states(self, *states: State) -> None:
        names, read = states
        if isinstance(names, Failed):
            self.summary.setText(names.message)
        if not (isinstance(names, Done) and isinstance(read, Done)):
            return
        self._naming = naming = names.result
        self._has_more = read.result.table.row_count > len(naming.names)
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(naming.names))
            for place, name in enumerate(naming.names):
                self.table.setItem(place, 0, item := QTableWidgetItem(name))
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.table.setItem(place, 1, QTableWidgetItem())
        if self._is_new and naming.parts:
            self.groups = replace(self.groups, part=naming.parts[0][0])
        self._fill()

    def _take_part(self, part: NamePart | None) -> None:
        self.groups = replace(self.groups, part=part, typed=())
        self._fill()

    def _name_selected(self) -> None:
        self._type({index.row(): self.typed.text() for index in self.table.selectedIndexes()})

    def _paste(self) -> None:
        lines = QApplication.clipboard().text().splitlines()
        places = range(max(0, self.table.currentRow()), self.table.rowCount())
        self._type({at: line.split("\t")[-1] for at, line in zip(places, lines, strict=False)})

    def _type(self, groups: dict[int, str]) -> None:
        typed = {self._naming.names[place]: group.strip() for place, group in groups.items()}
        self.groups = replace(self.groups, typed=tuple((dict(self.groups.typed) | typed).items()))
        self._fill()

    def _fill(self) -> None:
        self.part.offer(
            [*self._naming.parts, (None, "Nothing: I will type the groups")], self.groups.part
        )
        groups = self.groups.of(self._naming.names)
        with QSignalBlocker(self.table):
            for place, group in enumerate(groups):
                self.table.item(place, 1).setText(group)  # type: ignore[union-attr]
        sizes = Counter(filter(None, groups))
        rest = f"; {groups.count(''):,} in no group" if "" in groups else ""
        listed = f"Of the first {len(groups):,} samples: " if self._has_more else ""
        self.summary.setText(listed + sizes_text(sizes) + rest if sizes else "No groups yet")
        self._use.setEnabled(bool(sizes))
