"""The study, what was done on opening, and the columns, table and preparation."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFormLayout, QTabWidget, QWidget

from mlstudio.analyses import data, explore
from mlstudio.core.arrays import Ints
from mlstudio.core.messages import Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import SURVIVAL
from mlstudio.core.table import Kind, Role
from mlstudio.gui.importing import actions
from mlstudio.gui.panel_parts.remedies import remedies
from mlstudio.gui.panels.data.columns import ColumnList
from mlstudio.gui.panels.data.naming_dialog import table_remedies
from mlstudio.gui.panels.data.preparation import PreparationList
from mlstudio.gui.panels.data.sequence import SequenceView
from mlstudio.gui.panels.data.study import StudyView
from mlstudio.gui.tasks.notices import NoticeList, is_pressing
from mlstudio.gui.tasks.result_view import ResultView
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.watcher import Ask, Watcher
from mlstudio.gui.widgets.column_options import column_options, name_options
from mlstudio.gui.widgets.controls import Chooser, button, label, named, row, stack, stacked
from mlstudio.project.project import Project
from mlstudio.readers.loaded import Loaded
from mlstudio.study.editing.suspects import summary

_NUMBER_READINGS = ((True, "a quantity"), (False, "classes"))
# These change only scores and tests, and are told beside them.
_TOLD_ELSEWHERE = (NoticeKind.SUBJECTS,)


class DataPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.study = StudyView(session, self._toggle_outcome)
        self.outcome = Chooser(self._choose_outcome, 10)
        self.reading = Chooser(self._choose_reading, 10)
        self.positive = Chooser(
            session.setter("data.roles.positive", "Change the positive class"), 10
        )
        self.notices = NoticeList(self._remedies, most=2, quiet=True)
        self.columns = ColumnList(session, self._set_role)
        self.tabs = tabs = QTabWidget()
        tabs.setMinimumHeight(220)
        tabs.addTab(self.columns, "Columns")
        tabs.addTab(PreparationList(session), "Preparation")
        tabs.tabBar().setAccessibleName("Views of the data")
        self.sequence: SequenceView | None = None
        self._comparison = self._choices()
        files = self._file_links()
        parts = self.study, self._comparison, self.notices, files, tabs
        content = stacked(*parts, grow=tabs)
        self.view = ResultView(session, content, self._draw, lambda project: project.data)
        stack(self, self.view, grow=self.view)
        session.outcome_asked.connect(self._ask_outcome)
        Watcher(session, self, self._draw_notices, lambda project: project.data)
        Watcher(session, self.columns, self._draw_columns, lambda project: project.data)

    def show_new_samples(self, lines: Ints) -> None:
        if self.sequence and self.tabs.indexOf(self.sequence) >= 0:
            self.sequence.show_new_samples(lines)
            self.tabs.setCurrentWidget(self.sequence)

    def _toggle_outcome(self) -> None:
        self._comparison.setVisible(self._comparison.isHidden() or not self.outcome.value)

    def _ask_outcome(self) -> None:
        self._comparison.show()
        self.outcome.showPopup()

    def _file_links(self) -> QWidget:
        def link(title: str, act: Callable[[QWidget, Session], object], help: str) -> QWidget:
            return button(f"{title}…", partial(act, self, self._session), help, "link")

        help = "See and correct how the file was read."
        self._layout_link = link("Layout", actions.show_layout, help)
        help = "Choose the words, motifs and folding that become features."
        self._sequences_link = link("Sequences", actions.choose_sequence_features, help)
        return row(
            self._layout_link,
            self._sequences_link,
            link(
                "Sample sheet", actions.add_sample_sheet, "Join a file that describes the samples."
            ),
            link("Groups", actions.name_groups, "Take groups from the sample names, or type them."),
        )

    def _choices(self) -> QWidget:
        self._form = QFormLayout(choices := QWidget(visible=False), verticalSpacing=4)
        self._form.setContentsMargins(0, 0, 0, 0)
        detected = "The class or event to detect: sensitivity is the share of it found."
        for title, chooser, help in (
            ("Outcome", self.outcome, "The column to predict, and to colour the samples by."),
            ("Read as", self.reading, "Whether its numbers are amounts or codes for classes."),
            ("Positive", self.positive, detected),
        ):
            self._form.addRow(label(title, "muted", help=help), named(chooser, title, help))
        return choices

    def _draw(self, project: Project, ask: Ask) -> None:
        loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
        table = loaded.table
        self._suit_sequences(loaded)
        if roles.outcome is None:
            self._comparison.show()
        outcome = "" if roles.outcome is None else table.names[roles.outcome]
        self.outcome.offer(column_options(table, roles, "none"), outcome)
        self.reading.offer(_NUMBER_READINGS, not roles.classes)
        values, is_survival = roles.classes, roles.kind is SURVIVAL
        if is_survival and roles.outcome is not None:
            values = table.categories(roles.outcome)[1]
        self.positive.offer(name_options(values), roles.positive)
        title = "Event" if is_survival else "Positive"
        self._form.labelForField(self.positive).setProperty("text", title)
        numeric = roles.outcome is not None and table.kinds[roles.outcome] is Kind.NUMBER
        self._form.setRowVisible(self.reading, numeric and not is_survival)
        self._form.setRowVisible(self.positive, bool(values))
        self.study.draw(project, ask)

    def _suit_sequences(self, loaded: Loaded) -> None:
        source = self._session.project.data.source
        self._layout_link.setVisible(not loaded.is_fasta)
        self._sequences_link.setVisible(bool(loaded.sequences) or source.sequences.column == "")
        if loaded.sequences:
            self.sequence = self.sequence or SequenceView(self._session)
            if self.tabs.indexOf(self.sequence) < 0:
                self.tabs.setCurrentIndex(self.tabs.insertTab(0, self.sequence, "Fold"))
        elif self.sequence and self.tabs.indexOf(self.sequence) == 0:
            self.tabs.removeTab(0)

    def _draw_columns(self, project: Project, ask: Ask) -> None:
        loaded, roles = ask(data.table(project.data)), ask(data.roles(project.data))
        step = explore.column_summaries(project.data)
        self.columns.show_columns(loaded, roles, self._session.result(step))
        ask(step)

    def _draw_notices(self, project: Project, ask: Ask) -> None:
        if not self._session.result(data.table(project.data)):
            self.notices.set_notices(())  # Their buttons would act on another file.
        found = [*ask(data.file_notices(project.data)), *ask(data.roles(project.data)).notices]
        found += summary(ask(data.suspect_values(project.data)))
        ask.soon(
            data.suited_options(project.data)
        )  # So that Find knows them before their tab is opened.
        step = data.prepared(project.data)
        if prepared := self._session.result(step):
            found += prepared.notices
        # With no outcome yet, the notes say what to do next.
        self.notices.quiet = ask(data.roles(project.data)).outcome is not None
        own = (notice for notice in found if notice.kind not in _TOLD_ELSEWHERE)
        self.notices.set_notices(sorted(own, key=lambda n: (not n.is_caution, not is_pressing(n))))
        ask(step)

    def _remedies(self, notice: Notice) -> Sequence[Remedy]:
        session = self._session
        found = actions.remedies(self, session, notice) or remedies(session, notice)
        return [*found, *table_remedies(self, session, notice)]

    def _choose_outcome(self, name: str) -> None:
        if name:
            self._set_role([name], Role.OUTCOME)
        else:
            self._session.change("data.roles", "Use no outcome", outcome="", positive=None)

    def _choose_reading(self, is_quantity: bool) -> None:
        text = "Change the outcome"
        self._session.change("data.roles", text, numeric_outcome=is_quantity, positive=None)

    def _set_role(self, names: list[str], role: Role) -> None:
        self._session.edit(f"Use as {role}", data=self._session.project.data.with_role(names, role))
