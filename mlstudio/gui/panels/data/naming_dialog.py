"""Choosing the annotation that names the features."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from mlstudio.analyses import data
from mlstudio.analyses.source import loaded, previewed
from mlstudio.analyses.step import Step
from mlstudio.core.messages import Notice
from mlstudio.core.notices import Action
from mlstudio.gui.panels.data.rule_dialog import RuleDialog, open_dialog
from mlstudio.gui.tasks.notices import buttons_for
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.widgets.controls import Chooser, button, row
from mlstudio.jobs.states import Done, Failed, State
from mlstudio.project.project import Project
from mlstudio.readers.source import Source
from mlstudio.study.editing.feature_names import annotation_titles


class FeatureNamesDialog(RuleDialog):
    def fill(self, names: Sequence[str]) -> None:
        self.origin, self.column = Chooser(self._read, 30), Chooser(self.changed, 30)
        self.add("From", self.origin)
        self.add("Name them by", self.column)
        self.form.addRow(row(button("Another file…", self._choose_file, look="link")))
        self._origins: dict[Source | None, str] = {None: "The columns beside the measurements"}
        self._is_reading = False
        self._read(self.rules.feature_file)

    def _choose_file(self) -> None:
        start = str(QSettings().value("folder", ""))
        if path := QFileDialog.getOpenFileName(self, "Names of the features", start)[0]:
            self._read(Source.of(path))

    def _read(self, file: Source | None) -> None:
        own, self._is_reading = self.having(feature_file=file).data, True
        self._origins.setdefault(file, file.name if file else "")
        self.origin.offer(tuple(self._origins.items()), file)
        self.column.offer((), None)
        self.ok.setEnabled(False)
        found = Step(annotation_titles, loaded(own.source), data.feature_sheet(own))
        self.ask(found, previewed((file or own.source).file))

    def show_states(self, *states: State) -> None:
        if not self._is_reading:
            return super().show_states(*states)
        found, preview = states
        if isinstance(preview, Done):
            file = (self.origin.value or self.session.project.data.source).file
            for sheet in set(preview.result.sheets) - {preview.result.sheet}:
                self._origins[file.corrected(sheet=sheet)] = f"“{sheet}” in {file.name}"
            self.origin.offer(tuple(self._origins.items()), self.origin.value)
        self.told.setText(found.message if isinstance(found, Failed) else "")
        if isinstance(found, Done) and isinstance(preview, Done | Failed):
            self.column.offer(found.result, found.result[0][0])
            self._is_reading = False
            self.changed()
        return None

    def project(self) -> Project | None:
        title = self.column.value
        return title and self.having(feature_file=self.origin.value, feature_names=title)


def table_remedies(parent: QWidget, session: Session, notice: Notice) -> list[Remedy]:
    naming = partial(open_dialog, parent, session, FeatureNamesDialog, "Name the features")
    show = partial(session.dock_asked.emit, "Table")
    return buttons_for(notice, {Action.NAME_FEATURES: naming, Action.SHOW_TABLE: show})
