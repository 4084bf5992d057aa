"""What is selected, and what can be done with it. It stands in the status bar."""

from PySide6.QtWidgets import QLineEdit, QWidget

from mlstudio.analyses import data
from mlstudio.core.messages import counted
from mlstudio.export.table_file import write_samples
from mlstudio.gui.documents.saving import export_table
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import abreast, button, keep_room, label, named
from mlstudio.study.added import AddedColumn
from mlstudio.study.samples import RowSet


class SelectionBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.count = label()
        help = "Type a name and press Enter to keep the selection as a column."
        self.name = QLineEdit(placeholderText="Name them…")
        self.name.setMaximumWidth(140)
        named(self.name, "Name of the selection", help)
        self.name.returnPressed.connect(self._keep)
        self._for_samples = (
            self.name,
            button("Exclude", self._exclude, "Leave these samples out of every analysis.", "link"),
            button("Export…", self._export, "Save these samples as CSV or for Excel.", "link"),
        )
        clear, space = button("Clear", session.deselect, "Esc", "link"), QWidget()
        abreast(space, self.count, *self._for_samples, clear, grow=space, within=self)
        keep_room(self)  # Or every plot would shift at the first selection.
        self.hide()
        session.selection_changed.connect(self._describe)
        session.feature_selection_changed.connect(self._describe)

    def _describe(self) -> None:
        samples, features = len(self._session.selection), len(self._session.feature_selection)
        parts = [counted(n, noun) for n, noun in ((samples, "sample"), (features, "feature")) if n]
        self.count.setText(" and ".join(parts) + " selected")
        for widget in self._for_samples:
            widget.setVisible(bool(samples))
        self.setVisible(bool(parts))

    def _keep(self) -> None:
        session, name = self._session, self.name.text().strip()
        settings = session.project.data
        loaded = session.result(data.table(settings))
        if not name or loaded is None:
            return
        if name in loaded.table:
            session.announced.emit(f"There is already a column called “{name}”. Use another name.")
            return
        column = AddedColumn.selection(name, loaded.work.in_file(session.selection))
        session.edit("Name the selection", data=settings.with_column(column))
        session.announced.emit(f"“{name}” is now a column, to colour or compare by.")
        self.name.clear()

    def _exclude(self) -> None:
        session, rows = self._session, self._session.selection
        if loaded := session.result(data.table(session.project.data)):
            without = session.project.data.excluding(loaded.work.in_file(rows))
            session.edit(f"Exclude {counted(len(rows), 'sample')}", data=without)
            session.deselect()

    def _export(self) -> None:
        table, rows = data.table(self._session.project.data), RowSet.of(self._session.selection)
        export_table(self, self._session, "selection", write_samples, table, rows)
