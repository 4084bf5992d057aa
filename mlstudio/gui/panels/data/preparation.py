"""The short list of preparation steps."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from mlstudio.analyses.data import dataset, measured, prepared, roles, suited_options, table
from mlstudio.core.measurement import TITLES
from mlstudio.core.messages import counted
from mlstudio.core.notices import Action
from mlstudio.core.preparation.step import AUTO
from mlstudio.core.preparation.steps import FINISHING, MEASURING, PARAMETERS
from mlstudio.core.settings import parameters_of
from mlstudio.export.table_file import write_prepared
from mlstudio.gui.documents.saving import export_table
from mlstudio.gui.panel_parts.remedies import check_samples
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.watcher import Ask, Watcher
from mlstudio.gui.widgets.column_options import name_options
from mlstudio.gui.widgets.controls import Chooser, button, label, named, row, stack
from mlstudio.project.data import DataSettings
from mlstudio.project.project import Project
from mlstudio.study.samples import RowSet

_MEASURED = next(each for each in parameters_of(DataSettings) if each.name == "measured")


class PreparationList(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self._session = session
        self.measured = Chooser(session.setter("data.measured", "Change what was measured"), 10)
        setters = {
            each.name: session.setter(f"data.preparation.{each.name}", "Change the preparation")
            for each in PARAMETERS
        }
        self.steps = {name: Chooser(setter, 10) for name, setter in setters.items()}
        self.category = Chooser(self._show_category, 10)
        self.reference = Chooser(self._choose_reference, 10)
        self._categories: dict[str, tuple[tuple[str, ...], str]] = {}  # Levels and reference.
        self._excluded, self._result = label(), label(wrap=True)
        restore = button("Bring back", self._bring_back, "Use all samples again.", "link")
        self._exclusions = row(self._excluded, restore)
        text = "For scores, each fold learns the steps from its training samples."
        note = label(text, "muted", wrap=True)
        help = "Save the filtered, transformed and normalised values, with their gaps."
        undo = partial(setters["transform"], "none")
        self._raw = button(Action.LEAVE_VALUES.value, undo, "Undo the usual preparation.", "link")
        check = partial(check_samples, session)
        checking = button("Check the samples", check, "Find failed ones.", "link")
        links = row(self._raw, checking, button("Export these values…", self._export, help, "link"))
        parts = self._exclusions, self._form(), self._result, links, note
        self.setWidget(stack(QWidget(), *parts, spare := QWidget(), grow=spare, margin=4))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        Watcher(session, self, self._draw, lambda project: project.data)

    def _form(self) -> QWidget:
        self._rows = layout = QFormLayout(form := QWidget(), verticalSpacing=4)
        layout.setContentsMargins(0, 0, 0, 0)
        by_name = {parameter.name: parameter for parameter in PARAMETERS}
        steps = (step.setting for step in (*MEASURING, *FINISHING) if step.offered)
        for title, chooser, help in (
            (_MEASURED.title, self.measured, _MEASURED.help),
            *((by_name[name].title, self.steps[name], by_name[name].help) for name in steps),
            ("Category", self.category, "The feature whose reference level is shown below."),
            ("Reference", self.reference, "Odds ratios compare each other level with this one."),
        ):
            layout.addRow(label(title, "muted", help=help), named(chooser, title, help))
            layout.setRowVisible(chooser, False)
        return form

    def _draw(self, project: Project, ask: Ask) -> None:
        excluded = len(project.data.excluded)
        self._excluded.setText(f"{counted(excluded, 'sample')} excluded")
        self._exclusions.setVisible(bool(excluded))
        self._result.clear()
        own = project.data
        offered = ask(suited_options(own))
        for name, chooser in self.steps.items():
            self._rows.setRowVisible(chooser, name in offered)
            chooser.offer(offered.get(name, ()), getattr(own.preparation, name))
        suited = own.preparation.suited(features := ask(dataset(own)).features)
        is_changed = suited.logged or suited.normalise != "none"
        self._raw.setVisible(own.preparation.transform == AUTO and is_changed)
        guess = TITLES[ask(dataset(replace(own, measured=AUTO))).features.measured]
        guess = f"Auto: {guess if guess.startswith('Ct') else guess.lower()}"
        self.measured.offer(((AUTO, guess), *_MEASURED.options[1:]), own.measured)
        self._rows.setRowVisible(self.measured, not features.sequences)
        found = ask(prepared(project.data))
        samples, columns = counted(len(found.x), "sample"), counted(len(found.names), "column")
        self._result.setText(f"This leaves {samples} by {columns}.")
        self._categories = {}
        for each in found.indicators:
            levels, at = each.levels(features), project.data.references.place(features, each)
            self._categories[features.names[each.feature]] = levels, levels[at]
        for chooser in (self.category, self.reference):
            self._rows.setRowVisible(chooser, bool(self._categories))
        if names := tuple(self._categories):
            self._show_category(self.category.value if self.category.value in names else names[0])

    def _show_category(self, name: str) -> None:
        levels, reference = self._categories[name]
        self.category.offer(name_options(tuple(self._categories)), name)
        self.reference.offer(name_options(levels), reference)

    def _choose_reference(self, level: str) -> None:
        references = self._session.project.data.references.choosing(self.category.value, level)
        self._session.change("data", "Change the reference level", references=references)

    def _export(self) -> None:
        own = self._session.project.data
        steps = measured(own), table(own), roles(own)
        export_table(self, self._session, "prepared values", write_prepared, *steps)

    def _bring_back(self) -> None:
        text = "Bring samples back"
        self._session.change("data", text, excluded=RowSet(), reasons=(), row_reasons=())
