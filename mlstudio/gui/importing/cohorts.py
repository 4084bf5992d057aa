"""Opening a training table and new samples at once, with or without a sample sheet."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from mlstudio.core.messages import InputError
from mlstudio.gui.controls import literal
from mlstudio.gui.opening import Opening
from mlstudio.gui.session import OPENING, Errand, Session
from mlstudio.project.cohorts import checked_alike, named_for_training
from mlstudio.project.data import DataSettings
from mlstudio.project.prediction import PredictionSettings
from mlstudio.project.project import starting
from mlstudio.project.source import loaded
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source


def open_cohorts(
    parent: QWidget,
    session: Session,
    tables: Sequence[Source],
    sheet: Source | None = None,
    if_unalike: Callable[[InputError], object] | None = None,
) -> None:
    def learn_from(training: Source) -> None:
        new = tables[1 - tables.index(training)]
        _open(session, replace(training, samples=sheet), new)

    def choose(_: None) -> None:
        if training := named_for_training(tables):
            learn_from(training)
            return
        box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setWindowTitle("Choose the training samples")
        box.setText("Which file should the model learn from?\nThe other will be predicted.")
        for table in tables:
            choice = box.addButton(literal(table.name), QMessageBox.ButtonRole.AcceptRole)
            choice.clicked.connect(lambda _=False, table=table: learn_from(table))
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        box.open()

    check = Errand("Reading the files", checked_alike(*tables), choose, (), OPENING, if_unalike)
    session.errand_asked.emit(check)


def _open(session: Session, source: Source, new: Source) -> None:
    def show(read: Loaded) -> None:
        project = replace(starting(DataSettings(source), read), prediction=PredictionSettings(new))
        opened = partial(session.dock_asked.emit, "Predict")
        session.opening_asked.emit(Opening(project, f"Open {source.name}", opened))

    session.run(f"Opening {source.name}", loaded(source), show, slot=OPENING)
