"""What the dialogs that make rules share. Each says what its rule would do before it is taken."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from mlstudio.analyses import data
from mlstudio.core.messages import InputError
from mlstudio.gui.tasks.session import Session
from mlstudio.gui.tasks.step_dialog import StepDialog
from mlstudio.gui.widgets.controls import button, label, named
from mlstudio.jobs.states import Done, Failed, State
from mlstudio.project.columns import following
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles


class RuleDialog(StepDialog):
    """`whole` is the table with every sample, and `roles` are of the kept ones."""

    def __init__(
        self, parent: QWidget, session: Session, title: str, whole: Loaded, roles: Roles
    ) -> None:
        super().__init__(parent, session, title)
        self.whole, self.rules = whole, session.project.data.rules
        self.first = whole.work.first_name
        self.outcome = None if roles.outcome is None else whole.table.names[roles.outcome]
        self.positive = roles.positive
        self._proposed = session.project
        self._after: Loaded | None = None
        self.told = label(wrap=True)
        self.told.setMinimumHeight(4 * self.fontMetrics().height())
        self.told.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.ok = button("OK", self._take, look="primary")
        self.ok.setEnabled(False)
        self.form = QFormLayout(fields := QWidget())
        self.form.setContentsMargins(0, 0, 0, 0)
        self.lay_out(fields, self.told, grow=fields, left=(), right=self.ok)
        self.setMinimumWidth(500)
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(self._propose)
        self._is_wanted = False

    def fill(self, names: Sequence[str]) -> None:
        """Add the controls, for these columns."""
        raise NotImplementedError

    def project(self) -> Project | None:
        """With the rule as it stands in the dialog; None while it is incomplete."""
        raise NotImplementedError

    def having(self, **parts: object) -> Project:
        project, rules = self.session.project, replace(self.rules, **parts)  # type: ignore[arg-type]
        return replace(project, data=replace(project.data, rules=rules))

    def add(self, title: str, control: QWidget) -> None:
        self.form.addRow(label(title, "muted"), named(control, title))

    def box(self, title: str, text: str = "", example: str = "") -> QLineEdit:
        self.add(title, made := QLineEdit(text, placeholderText=example))
        made.textChanged.connect(self.changed)
        made.returnPressed.connect(self._take)
        return made

    def changed(self, *_: object) -> None:
        self._after, self._is_wanted = None, False
        self.ask()
        self._pause.start()

    def _propose(self) -> None:
        try:
            project, told = self.project(), ""
        except InputError as error:
            project, told = None, str(error)
        self.told.setText(told)
        self.ok.setEnabled(project is not None)
        if project:
            self._proposed = project
            self.ask(data.table(project.data))

    def show_states(self, *states: State) -> None:
        self.ok.setEnabled(not isinstance(state := states[0], Failed))
        if isinstance(state, Failed):
            self.told.setText(state.message)
        elif isinstance(state, Done):
            self._after = state.result
            before = self.session.result(data.table(self.session.project.data))
            old = {each.text for each in (before or self.whole).work.applied}
            new = [each.text for each in state.result.work.applied if each.text not in old]
            self.told.setText(" ".join(new[:1] + ["…"] * bool(new[1:])))
            if self._is_wanted:
                self._take()

    def _take(self) -> None:
        """Enter may come before the result does."""
        self._is_wanted = True
        if after := self._after:
            project = following(self._proposed, self.whole, after, self.outcome)
            self.finish(lambda: self.session.open(project, self.windowTitle()))


def open_dialog(
    parent: QWidget, session: Session, kind: type[RuleDialog], title: str, names: Sequence[str] = ()
) -> None:
    """Without `names`, a dialog that needs a column starts on the outcome."""
    own = session.project.data

    def show(whole: Loaded) -> None:
        if roles := session.result(data.roles(own)):
            dialog = kind(parent, session, title, whole, roles)
            dialog.fill(names or [dialog.outcome or whole.table.names[0]])
            dialog.open()

    if whole := session.result(data.edited(own)):
        show(whole)
    else:
        session.run("Reading the table", data.edited(own), show)
