"""The line at the foot of the window: messages, and what can be done with the selection."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QLineEdit, QStatusBar, QWidget

from mlstudio.analyses import data
from mlstudio.core.messages import counted
from mlstudio.export.table_file import write_samples
from mlstudio.gui.documents.saving import export_table
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import abreast, button, keep_room, label, named
from mlstudio.gui.widgets.outside import open_outside
from mlstudio.study.added import AddedColumn
from mlstudio.study.samples import RowSet

_SHOWN_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._exported = QUrl()
        self._open = button("Open the file", self._show_file, "Show what was saved.", "link")
        self._open.setParent(self)  # It follows the message, which has no place in the layout.
        self._open.hide()
        self.messageChanged.connect(self._open.hide)
        session.announced.connect(lambda text: self.showMessage(text, _SHOWN_MS))
        session.exported.connect(self._offer)
        session.opening_asked.connect(self.clearMessage)  # It would be taken for the next file's.

    def _offer(self, path: Path) -> None:
        font = self.fontMetrics()
        text = font.elidedText(f"Saved {path}", Qt.TextElideMode.ElideMiddle, self.width() // 2)
        self.showMessage(text)
        self._open.adjustSize()
        self._open.move(font.horizontalAdvance(text) + 16, self.height() - self._open.height() - 2)
        self._open.raise_()
        self._exported = QUrl.fromLocalFile(path)
        self._open.show()

    def _show_file(self) -> None:
        open_outside(self._exported)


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
