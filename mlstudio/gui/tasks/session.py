"""The open project with its history, the selection, and the workers behind every view."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoGroup, QUndoStack

from mlstudio.analyses import data, source
from mlstudio.analyses.step import Step
from mlstudio.core.arrays import Ints
from mlstudio.core.messages import InputError
from mlstudio.core.notices import Action
from mlstudio.core.scratch import Scratch
from mlstudio.figures.palette import class_style
from mlstudio.gui.widgets.controls import literal
from mlstudio.jobs.scheduler import GRACE_SECONDS, Scheduler
from mlstudio.jobs.states import Done
from mlstudio.project.options import with_value
from mlstudio.project.project import Attempt, Project
from mlstudio.study.roles import sample_name

Result = TypeVar("Result")
NO_ROWS: Ints = np.empty(0, int)
OPENING = "open"  # The slot of tasks that read a file. Any other is waited for on closing.
_MOST_UNDONE = 500


@dataclass(frozen=True)
class Remedy:
    text: str
    apply: Callable[[], object]
    when: Action | None = None  # Of a task: offered only if its progress or failure names this.


@dataclass(frozen=True)
class BackgroundTask:
    text: str
    step: Step[Any]
    then: Callable[[Any], object]
    remedies: Sequence[Remedy]  # Offered if it fails.
    slot: str  # A new task takes over from one in the same slot.
    refused: Callable[[InputError], object] | None = None  # In place of showing the message.


@dataclass(frozen=True)
class _Aside:
    """The user's own work, while a lesson has the window."""

    project: Project | None
    rows: Ints
    features: tuple[str, ...]


class Session(QObject):
    changed = Signal()
    selection_changed = Signal()
    feature_selection_changed = Signal()
    jobs_changed = Signal()
    task_asked = Signal(object)
    announced = Signal(str)  # A line for the status bar.
    exported = Signal(object)  # The path of a file that another program can show.
    replacing_asked = Signal(object)  # A function that reads a file, once the user has agreed.
    opening_asked = Signal(object)  # Unsaved work is asked about first.
    cautioned = Signal(str)  # A message that stays until it is closed.
    offered = Signal(str, object)  # The same, with remedies.
    faulted = Signal(str)  # The same, about an error that is in the log.
    dock_asked = Signal(str)  # One panel's way to bring up another, by its title.
    classes_asked = Signal(object)  # To name and order a column's; with no name, the outcome's.
    outcome_asked = Signal()  # For the Data dock to open its list of outcomes.
    lesson_began = Signal()
    lesson_turned = Signal()  # Tools and players go back to how a step expects them.
    lesson_ended = Signal()  # There may be no project now.
    magnified = Signal()
    put_away = Signal()  # A presented lesson has hidden parts of the docks, or brought them back.
    step_asked = Signal(int)  # Of the stepped view that shows: 1 or -1.
    play_asked = Signal()
    _woken = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.histories = QUndoGroup(self)
        self._own_history, self._lesson_history = (
            QUndoStack(self.histories, undoLimit=_MOST_UNDONE) for _ in range(2)
        )
        self._own_history.setActive(True)
        self._aside: _Aside | None = None
        self._demonstrated: Project | None = None
        self.magnification = 1.0  # Of markers and lines.
        self._scratch = Scratch()
        self.scheduler = Scheduler(self._woken.emit, self._scratch.folder)
        self.selection = NO_ROWS  # Stable row ids, ascending.
        self.feature_selection: tuple[str, ...] = ()
        self.dragging = False
        self.tried: dict[Attempt, None] = {}  # In order. Undo cannot make a score unseen.
        self.asked: dict[str, set[object]] = defaultdict(set)  # By file: what views have computed.
        self.used: dict[str, set[object]] = defaultdict(set)  # Those that `note_use` has seen.
        self._project: Project | None = None
        self._woken.connect(self._poll, Qt.ConnectionType.QueuedConnection)
        # Work that nobody wants any more sends no message, yet has to be stopped.
        self._sweep = QTimer(self, interval=int(GRACE_SECONDS * 100))
        self._sweep.timeout.connect(self.scheduler.stop_unwanted)
        self._sweep.start()

    @property
    def is_open(self) -> bool:
        return self._project is not None

    @property
    def project(self) -> Project:
        # When a lesson ends on the welcome page, its views still get a last mouse event or two.
        project = self._project or self._demonstrated
        assert project is not None, "views only draw while a project is open"
        return project

    @property
    def can_undo_change(self) -> bool:
        """Whether undoing would stay with the open file."""
        top = self.history.command(self.history.index() - 1)
        return isinstance(top, _Edit) and top._before.data.source.path == top.after.data.source.path

    @property
    def history(self) -> QUndoStack:
        return self._lesson_history if self._aside else self._own_history

    @property
    def in_lesson(self) -> bool:
        return self._aside is not None

    @property
    def own(self) -> Project | None:
        """The user's project, also while it is set aside."""
        return self._aside.project if self._aside else self._project

    def demonstrate(self, project: Project) -> None:
        """Show a lesson's project. The user's own waits, with its history and its selection."""
        if not self._aside:
            own = self._project
            self._aside = _Aside(own, self.selection, self.feature_selection)
            # Its table stays in the cache, since the file may change meanwhile.
            table = [data.table(own.data)] if own else []
            self.scheduler.want(id(self), list(filter(self.scheduler.has, table)))
            self._lesson_history.setActive(True)
            self.lesson_began.emit()
        self._lesson_history.clear()
        self.dragging, self._demonstrated = False, project
        self.deselect()
        self.lesson_turned.emit()
        self._publish(project)

    def bring_back(self) -> None:
        """End the lesson, if there is one."""
        if not (aside := self._aside):
            return
        self.deselect()
        self._aside, self._project, self.dragging = None, aside.project, False
        self._own_history.setActive(True)
        self.lesson_ended.emit()
        if aside.project:
            self.changed.emit()
            self.select(aside.rows)
            self.select_features(aside.features)
        self.scheduler.want(id(self), ())

    def magnify(self, factor: float) -> None:
        self.magnification = factor
        self.magnified.emit()

    def open(self, project: Project, text: str) -> None:
        """Opening is an edit like any other, so a slip loses nothing."""
        if self._project is None:
            self._publish(project)
        else:
            self.history.push(_Edit(self, project, text))

    def edit(self, text: str, *, dragging: bool = False, **sections: Any) -> None:
        """Replace sections of the project. A drag is one undo entry, ended by a plain edit."""
        after = replace(self.project, **sections)

        top = self.history.command(self.history.index() - 1)
        was_dragging, self.dragging = self.dragging, dragging
        if was_dragging and isinstance(top, _Edit) and top.growing:
            top.after, top.growing = after, dragging
            self._publish(after)
        elif after != self.project:
            self.history.push(_Edit(self, after, text, growing=dragging))
        elif was_dragging != dragging:
            self.changed.emit()

    def change(self, part: str, text: str, *, dragging: bool = False, **settings: Any) -> None:
        """Edit settings in one part of the project, such as "evaluation.resampling"."""
        place, record = tuple(part.split(".")), replace(attrgetter(part)(self.project), **settings)
        section = with_value(getattr(self.project, place[0]), place[1:], record)
        self.edit(text, dragging=dragging, **{place[0]: section})

    def setter(self, setting: str, text: str) -> Callable[..., None]:
        """What a control calls with its value to change one setting, such as "explore.view"."""
        part, name = setting.rsplit(".", 1)
        return lambda new, drag=False: self.change(part, text, dragging=drag, **{name: new})

    def select(self, rows: Ints, *, add: bool = False) -> None:
        """Rows that the table lacks are dropped: the last file's picture may still be showing."""
        rows = np.asarray(rows, int)
        read = self._project and (
            self.result(data.table(self._project.data))
            or self.result(source.loaded(self._project.data.source))
        )
        chosen = np.zeros(read.table.row_count if read else 0, bool)
        for some in (rows, self.selection) if add else (rows,):
            chosen[some[(some >= 0) & (some < len(chosen))]] = True
        self.selection = np.flatnonzero(chosen)
        self.selection_changed.emit()

    def deselect(self) -> None:
        self.select(NO_ROWS)
        self.select_features(())

    def select_features(self, names: Sequence[str], *, add: bool = False) -> None:
        self.feature_selection = tuple(dict.fromkeys([*self.feature_selection * add, *names]))
        self.feature_selection_changed.emit()

    def run(
        self,
        text: str,
        step: Step[Result],
        then: Callable[[Result], object],
        remedies: Sequence[Remedy] = (),
        slot: str = "",
        refused: Callable[[InputError], object] | None = None,
    ) -> None:
        """Run a step once, with progress and any failure shown at the top of the window."""
        self.task_asked.emit(BackgroundTask(text, step, then, remedies, slot or text, refused))

    def result(self, step: Step[Result]) -> Result | None:
        """The step's result if it is at hand. This starts nothing."""
        state = self.scheduler.state(step)
        return state.result if isinstance(state, Done) else None

    def at_hand(self, step: Step[Result]) -> Result:
        """As `ask`, for a plan that is given up unless its results are there."""
        if not isinstance(state := self.scheduler.state(step), Done):
            raise InputError("This has not been worked out.")
        return state.result

    def note_use(self) -> None:
        """What is showing is being edited or exported, and so belongs in the report."""
        if self.is_open:
            self.used[self.project.data.source.path] |= {s.function for s in self.scheduler.wanted}

    @property
    def classes(self) -> tuple[str, ...]:
        """Of the outcome, if they are at hand."""
        roles = self.result(data.roles(self.project.data))
        return roles.classes if roles else ()

    def class_colour(self, at: int) -> str:
        own = self.project.figures.find("".join(self.classes[at : at + 1]), "colour")
        return own.value if own else class_style(at).colour

    def choose_outcome(self) -> None:
        self.dock_asked.emit("Data")
        self.outcome_asked.emit()

    def sample_name(self, row: int) -> str:
        loaded = self.result(data.table(self.project.data))
        roles = self.result(data.roles(self.project.data))
        if loaded and roles and row < loaded.table.row_count:
            return sample_name(loaded, roles, row)
        return f"Row {row + 1:,}"

    def close(self) -> None:
        self._sweep.stop()
        self._project = None
        self.scheduler.close()
        self._scratch.remove()

    def _publish(self, project: Project) -> None:
        # Row ids are positions in the table, so they mean nothing in another one.
        other_rows = (
            self._project is not None and project.data.row_basis != self._project.data.row_basis
        )
        self._project = project
        if other_rows:
            self.deselect()
        self.changed.emit()

    def _poll(self) -> None:
        self.scheduler.poll()
        self.jobs_changed.emit()


class _Edit(QUndoCommand):
    def __init__(self, session: Session, after: Project, text: str, growing: bool = False) -> None:
        super().__init__(literal(text))
        self._session, self._before = session, session.project
        self.after, self.growing = after, growing

    def redo(self) -> None:
        self._session._publish(self.after)

    def undo(self) -> None:
        self.growing = self._session.dragging = False
        self._session._publish(self._before)
