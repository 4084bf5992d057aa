"""Saving a project, opening it as it was, and checking that its results still hold."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.source import loaded
from mlstudio.analyses.step import Ask, Step, compute, replaying
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.folds import TRAIN_ONLY, Folds
from mlstudio.core.messages import InputError, Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.project.project import Project
from mlstudio.storage.archive import UNCHANGED, Contents, libraries, read_archive, write_archive
from mlstudio.storage.corrections import corrections
from mlstudio.storage.migrations import VERSION
from mlstudio.storage.resolved import (
    Resolved,
    as_resolved,
    differences,
    partly_redone,
    resolved,
    steps_to_resolve,
)
from mlstudio.storage.seen import Seen

_MOST_CHECKED_WHOLE = 100_000  # Cells.


@dataclass(frozen=True)
class Stored:
    project: Project
    resolved: Resolved
    libraries: tuple[tuple[str, str], ...]  # The versions that it was saved with.
    notices: tuple[Notice, ...]
    version: int  # Of the format.


def save_project(project: Project, path: Path, ask: Ask, seen: Seen | None = None) -> None:
    """Evaluates the model if that has not been done, to save the check."""
    write_archive(project, resolved(project, partial(_or_none, ask)), path, seen=seen)


def read_project(path: Path, folder: Path, ask: Ask | None = None) -> Stored:
    """The project's data are unpacked below `folder`, which must outlast it."""
    return settled(read_archive(path, folder), path.name, ask or partial(compute, cache={}))


def settled(contents: Contents, name: str, ask: Ask) -> Stored:
    """The project of a file, with its table read and its saved guesses in force."""
    try:
        project, notices = as_resolved(contents.settings, contents.resolved, ask)
        ask(loaded(project.data.source))
        if contents.resolved.roles:
            notices += corrections(project, contents.version, ask)
    except InputError as error:
        raise InputError(f"“{name}” cannot be opened. {error}") from error
    project = steps.with_marks_renamed(project, UNCHANGED, steps.fingerprint(project))
    return Stored(project, contents.resolved, contents.libraries, tuple(notices), contents.version)


def settled_from(contents: Contents, name: str, answers: tuple[object, ...]) -> Stored:
    return settled(contents, name, replaying(answers))


class Depth(Enum):
    """How much of the evaluation a check works out again."""

    FOLDS = auto()  # Who is held out, which takes no fit.
    ONE_FOLD = auto()
    WHOLE = auto()


def enough_to_predict(stored: Stored) -> Depth:
    """The file holds the data and the seed, so only other software can fit another model."""
    if stored.version == VERSION and stored.libraries == libraries():
        return Depth.FOLDS
    table, is_marker = stored.resolved.table, bool(stored.project.evaluation.marker)
    is_large = table and table.rows * table.columns > _MOST_CHECKED_WHOLE
    return Depth.ONE_FOLD if is_large and not is_marker else Depth.WHOLE


def checked(stored: Stored, ask: Ask, depth: Depth = Depth.WHOLE) -> list[Notice]:
    wanted = check_inputs(stored, depth)
    return check(stored, depth, tuple(_or_none(ask, step) for step in wanted))


def check_inputs(stored: Stored, depth: Depth) -> tuple[Step[Any], ...]:
    """Only what had been worked out at saving is worked out again."""
    then, (read, table, roles, folds, found) = stored.resolved, steps_to_resolve(stored.project)
    wanted = [read, table, roles] if then.roles else [read]
    if then.evaluation:
        wanted.append(folds)
        if depth is Depth.ONE_FOLD and then.evaluation.predictions:
            row, dataset = then.evaluation.predictions[0][0], steps.judged_dataset(stored.project)
            found = found.replacing(folds, Step(_fold_of, dataset, folds, row))
        if depth is not Depth.FOLDS:
            wanted.append(found)
    return tuple(wanted)


def _fold_of(dataset: Dataset, folds: Folds, row: int) -> Folds:
    """Only the fold that holds this row out."""
    dealt = folds.assignment[:1]
    own = np.isin(dealt, dealt[0, dataset.rows == row]) & (dealt >= 0)
    return replace(folds, assignment=np.where(own, 0, np.minimum(dealt, TRAIN_ONLY)))


def check(stored: Stored, depth: Depth, results: tuple[Any, ...]) -> list[Notice]:
    """`results` are those of `check_inputs`, with None for one that failed."""
    then = stored.resolved
    at_hand = dict(zip(check_inputs(stored, depth), results, strict=True))
    now = resolved(stored.project, at_hand.get)
    if then.evaluation and depth is not Depth.WHOLE and all(results):
        folds = at_hand[steps.folds(stored.project)]
        part = results[-1] if depth is Depth.ONE_FOLD else None
        now = replace(now, evaluation=partly_redone(then.evaluation, folds, part))
    if not (found := list(differences(then, now))):
        return list(stored.notices)
    today = dict(libraries())
    changed = [f"{k} {v} (now {today[k]})" for k, v in stored.libraries if today.get(k, v) != v]
    text = f"The results are not as they were saved: {'; '.join(found)}."
    if changed:
        text += f" The project was saved with {', '.join(changed)}."
    return [*stored.notices, Notice(NoticeKind.RESULTS_DIFFER, text)]


def _or_none(ask: Ask, step: Step[Any]) -> Any:
    try:
        return ask(step)
    except InputError:
        return None
