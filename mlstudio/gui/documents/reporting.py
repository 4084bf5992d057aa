"""Writing the report of the open project."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mlstudio.analyses.evaluation_steps import permutation_test
from mlstudio.analyses.shown import PARTS, is_set_up, parts_of, with_shown
from mlstudio.analyses.tried import with_tried
from mlstudio.core.messages import joined
from mlstudio.export.report.findings import gather
from mlstudio.export.report.page import write_answered
from mlstudio.gui.documents.saving import choose_target, save
from mlstudio.gui.tasks.session import Remedy, Session
from mlstudio.gui.tasks.stepwise import work_through
from mlstudio.project.project import Project


def recorded(session: Session) -> Project:
    """The project with what has been tried and worked with, for a file or a report."""
    project = replace(
        with_tried(session.project, session.tried), selected=session.feature_selection
    )
    more = ["permutations"] if session.scheduler.has(permutation_test(project)) else []
    seen = parts_of(project, session.asked[path := project.data.source.path])
    used = parts_of(project, session.used[path] | {s.function for s in session.scheduler.wanted})
    return with_shown(project, ["data", *more, *used, *filter(partial(is_set_up, project), seen)])


def save_report(parent: QWidget, session: Session) -> None:
    if path := choose_target(parent, session, "report", {".html": "Web page"}, "Write a report"):
        _write(session, path)


def _write(session: Session, path: Path, *more: str) -> None:
    """Of the project as it is now, whatever is changed while the report is being made."""
    session.used[file := session.project.data.source.path].update(more)
    project = recorded(session)
    seen = parts_of(project, session.asked[file]).difference(project.shown)
    left = {part: words for part, (words, *_) in PARTS.items() if part in seen}

    def write(answers: tuple[object, ...]) -> None:
        save(session, path, write_answered, project, answers)
        if seen - {"components"}:  # A file opens on those, so nobody chose to see them.
            text = f"The report leaves out what you only looked at: {joined([*left.values()])}."
            adding = [Remedy(f"Add {left[at]}", partial(_write, session, path, at)) for at in left]
            session.offered.emit(text, adding)

    work_through(session, "Working out the report", partial(gather, project), write)
