"""Opening a data file or a project file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from mlstudio.analyses.names_at_hand import with_names
from mlstudio.analyses.source import loaded
from mlstudio.analyses.step import Step
from mlstudio.core.messages import Notice
from mlstudio.core.table import Role
from mlstudio.gui.documents.recent import Recent, files_of, named, remember
from mlstudio.gui.tasks.session import OPENING, Remedy, Session
from mlstudio.project.data import DataSettings
from mlstudio.project.examples import Example
from mlstudio.project.prediction import PredictionSettings
from mlstudio.project.project import Project, starting
from mlstudio.readers.loaded import Loaded
from mlstudio.readers.source import Source
from mlstudio.storage.seen import Seen

# A table that can be read at a glance, and holds too little for a map of its samples.
_FEW_ROWS, _FEW_COLUMNS = 50, 12


@dataclass(frozen=True)
class Opening:
    project: Project
    text: str
    then: Callable[[], object]
    file: Path | None = None  # The project file.
    leftover: Path | None = None  # Or the autosave that it is recovered from.
    seen: Seen = field(default_factory=Seen)


def open_source(
    session: Session,
    source: Source,
    remedies: Sequence[Remedy] = (),
    example: Example | None = None,
    new: Source | None = None,
) -> None:
    """The open project stays until the file has been read. `remedies` are for a failure."""
    name = named(files_of(source))

    def show(own: DataSettings) -> None:
        read = session.result(loaded(source))
        assert read
        project = replace(starting(own, read), prediction=PredictionSettings(new))
        project = example.set_up(project) if example else project
        session.opening_asked.emit(Opening(project, f"Open {name}", partial(opened, read)))

    def opened(read: Loaded) -> None:
        rows, columns = read.table.values.shape
        usual = "Table" if rows <= _FEW_ROWS and columns <= _FEW_COLUMNS else "Explore"
        session.dock_asked.emit(example.dock if example else "Predict" if new else usual)

    session.scheduler.forget(with_names(source))  # The cache may have dropped its table.
    session.run(f"Opening {name}", with_names(source), show, remedies, slot=OPENING)


def open_project(session: Session, path: Path, *, is_leftover: bool = False) -> None:
    """Once it is open, it is refitted and compared with what was saved."""
    from mlstudio.gui.tasks.stepwise import Asked, work_through
    from mlstudio.storage import stored as storing
    from mlstudio.storage.archive import Contents, read_archive

    name = "the unsaved work" if is_leftover else path.name
    text = f"Opening {name}"
    seen = Seen()
    seen.note(path)  # Before it is read, so that no later change is missed.

    def read_table(contents: Contents) -> None:
        """Step by step, so that the docks find the table and its roles in the cache."""

        def finish(asked: tuple[Asked, ...]) -> None:
            session.run(text, Step(storing.settled_from, contents, name, asked), show, slot=OPENING)

        work_through(session, text, partial(storing.settled, contents, name), finish, OPENING)

    def show(stored: storing.Stored) -> None:
        file, leftover = (None, path) if is_leftover else (path, None)
        opening = Opening(
            stored.project, f"Open {name}", partial(opened, stored), file, leftover, seen
        )
        session.opening_asked.emit(opening)

    def opened(stored: storing.Stored) -> None:
        roles, dock = stored.resolved.roles, "Explore"
        if stored.project.prediction.file:
            dock = "Predict"
        elif roles and stored.resolved.evaluation:
            is_timed = Role.TIME in dict(roles.other_columns).values()
            dock = "Regress" if roles.positive is None or is_timed else "Classify"
        session.dock_asked.emit(dock)
        if not is_leftover:
            remember(Recent((path,)))
            depth = storing.enough_to_predict(stored) if dock == "Predict" else storing.Depth.WHOLE
            checking = Step(storing.check, stored, depth, storing.check_inputs(stored, depth))
            session.run("Checking that the results are as saved", checking, tell, slot=OPENING)

    def tell(notices: list[Notice]) -> None:
        for notice in notices:
            session.cautioned.emit(notice.text)

    step = Step(read_archive, path, session.scheduler.folder)
    session.scheduler.forget(step)  # It may have been saved again since.
    session.run(text, step, read_table, slot=OPENING)
