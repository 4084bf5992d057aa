"""The small buttons that take a figure or a table out of the window."""

from collections.abc import Callable

from PySide6.QtCore import QLocale, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMenu, QToolButton

from mlstudio.analyses.step import Step
from mlstudio.export.table_file import table_text, write_result_table
from mlstudio.figures.result_table import ResultTable
from mlstudio.gui.documents.saving import export_table
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.widgets.controls import tip
from mlstudio.resource_files import RESOURCES

COPY_HELP = "Copy this table with all its digits, to paste into a spreadsheet."
EXPORT_HELP = "Save this table as CSV or as an Excel workbook."


class ExportButton(QToolButton):
    def __init__(self, name: str, help: str, icon: str = "export") -> None:
        super().__init__()
        self.setIcon(QIcon(str(RESOURCES / f"{icon}.svg")))
        self.setIconSize(QSize(13, 13))
        self.setAccessibleName(name)
        self.setToolTip(tip(help))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setStyleSheet("QToolButton { padding: 0; }")
        self.setFixedHeight(19)


class TableButton(ExportButton):
    """For a table that has no room for links of its own."""

    def __init__(self, name: str, copy: Callable[[], object], export: Callable[[], object]) -> None:
        super().__init__(f"Export the {name}", f"Copy or export the {name}.")
        self.options = QMenu(self, toolTipsVisible=True)
        for text, help, act in (("Copy", COPY_HELP, copy), ("Export…", EXPORT_HELP, export)):
            action = self.options.addAction(text)
            action.setToolTip(tip(help))
            action.triggered.connect(lambda _=False, act=act: act())
        self.clicked.connect(lambda: self.options.popup(self.mapToGlobal(self.rect().bottomLeft())))


def table_export_button(
    session: Session, name: str, current: Callable[[], ResultTable | Step[ResultTable] | None]
) -> TableButton:
    """`current` gives the table as it is now, or the step that makes a long one."""

    def copied(text: str) -> None:
        QApplication.clipboard().setText(text)
        session.announced.emit(f"Copied the {name}.")

    def copy() -> None:
        if isinstance(result := current(), Step):
            session.run("Copying", Step(table_text, result, QLocale().decimalPoint()), copied)
        elif result is not None:
            copied(table_text(result, QLocale().decimalPoint()))

    def export() -> None:
        if (result := current()) is not None:
            export_table(made, session, name, write_result_table, result)

    made = TableButton(name, copy, export)
    return made
