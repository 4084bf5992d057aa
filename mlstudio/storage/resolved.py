"""What the guesses and the fits came to when a project was saved, and whether they still do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np

from mlstudio.analyses import data
from mlstudio.analyses import evaluation_steps as steps
from mlstudio.analyses.source import loaded
from mlstudio.analyses.step import Ask, Step
from mlstudio.core.arrays import Ints
from mlstudio.core.columns import spread_rows
from mlstudio.core.evaluation.assessment import Assessment, ClassAssessment
from mlstudio.core.evaluation.folds import Folds
from mlstudio.core.messages import InputError, Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.table import Role
from mlstudio.project.data import DataSettings
from mlstudio.project.project import Project
from mlstudio.readers.layout.parts import Corrections
from mlstudio.readers.loaded import Loaded
from mlstudio.study.roles import Roles

_CHECKED_SAMPLES = 20
_MOST_ASSIGNMENTS = 2_000_000
_TOLERANCE = 1e-4  # Of the scores' size. Solvers stop at other points on other machines.


@dataclass(frozen=True)
class ResolvedTable:
    layout: Corrections
    rows: int
    columns: int
    missing: int
    total: float  # Of the cells' inverse hyperbolic sines, which cannot overflow.


@dataclass(frozen=True)
class ResolvedRoles:
    other_columns: tuple[tuple[str, Role], ...]  # The rest are features.
    positive: str | None  # None for a number, or without an outcome.
    subjects: int | None


@dataclass(frozen=True)
class ResolvedEvaluation:
    folds: tuple[bytes, ...]  # Per repeat, each sample's fold as a 16-bit number.
    headline: float | None
    predictions: tuple[tuple[int, float], ...]  # Row id and held-out score of a few samples.


@dataclass(frozen=True)
class Resolved:
    """A part is None if it had not been worked out, so that nobody had seen it."""

    table: ResolvedTable | None = None
    roles: ResolvedRoles | None = None
    evaluation: ResolvedEvaluation | None = None


def steps_to_resolve(project: Project) -> list[Step[Any]]:
    own = project.data
    evaluation = steps.folds(project), steps.assessment(project)
    return [loaded(own.source), data.table(own), data.roles(own), *evaluation]


def resolved(project: Project, at_hand: Callable[[Step[Any]], Any]) -> Resolved:
    """`at_hand` gives a step's result, or None."""
    read, table, roles, folds, found = map(at_hand, steps_to_resolve(project))
    return Resolved(
        read and _table(read),
        table and roles and _roles(table, roles),
        folds and found and _evaluation(folds, found),
    )


def as_resolved(project: Project, then: Resolved, ask: Ask) -> tuple[Project, list[Notice]]:
    """The project, with the saved layout and roles fixed wherever today's guesses differ."""
    own, notices = project.data, []
    if then.table and _layout_now(own, ask) != then.table.layout:
        own = replace(own, source=replace(own.source, corrections=then.table.layout.fixed()))
        notices.append(_kept("layout of the file"))
    if then.roles and (fixed := _with_roles(own, then.roles, ask)) != own:
        own = fixed
        notices.append(_kept("roles of the columns"))
    return replace(project, data=own), notices


def differences(then: Resolved, now: Resolved) -> Iterator[str]:
    if then.table and not (now.table and _same_table(then.table, now.table)):
        yield "the data are read differently"
    saved, positive = (each.roles and each.roles.positive for each in (then, now))
    if saved and positive and saved != positive:
        yield f"the positive class was “{saved}” and is now “{positive}”"
    elif then.roles and then.roles != now.roles:
        yield "the columns’ roles or the subjects differ"
    if not (before := then.evaluation):
        return
    if not (after := now.evaluation):
        yield "the model can no longer be evaluated"
        return
    if before.folds != after.folds:
        yield "the samples fall into other folds"
    if not _close(before.headline, after.headline):
        old, new = ("none" if e.headline is None else f"{e.headline:.5g}" for e in (before, after))
        yield f"the headline score was {old} and is now {new}"
    scores = [dict(each.predictions) for each in (before, after)]
    if scores[0].keys() != scores[1].keys() or not _close(*([*s.values()] for s in scores)):
        yield "the predictions that were saved as a check differ"


def _table(read: Loaded) -> ResolvedTable:
    values = read.table.values
    blocks = np.array_split(values, 1 + values.size // 1_000_000, int(values.flags.f_contiguous))
    missing, total = np.sum([(np.isnan(b).sum(), np.nansum(np.arcsinh(b))) for b in blocks], 0)
    return ResolvedTable(_layout(read), len(values), values.shape[1], int(missing), float(total))


def _layout(read: Loaded) -> Corrections:
    if read.layout is None:
        return Corrections()
    return Corrections(read.sheet or None, read.encoding or None, **vars(read.layout))


def _roles(table: Loaded, roles: Roles) -> ResolvedRoles:
    pairs = zip(table.table.names, roles.of_column, strict=True)
    others = tuple(pair for pair in pairs if pair[1] is not Role.FEATURE)
    return ResolvedRoles(others, roles.positive, roles.subjects.count if roles.subjects else None)


def _evaluation(folds: Folds, found: Assessment) -> ResolvedEvaluation:
    few, headline = spread_rows(len(found.rows), _CHECKED_SAMPLES), found.headline.estimate.value
    value = float(headline) if np.isfinite(headline) else None
    return ResolvedEvaluation(_packed(folds), value, _scores(found, few))


def partly_redone(
    then: ResolvedEvaluation, folds: Folds, part: Assessment | None
) -> ResolvedEvaluation:
    """As it was saved, but with today's folds, and today's scores of the samples in `part`."""
    scores = dict(then.predictions)
    if part:
        scores.update(_scores(part, np.flatnonzero(np.isin(part.rows, list(scores)))))
    return replace(then, folds=_packed(folds), predictions=tuple(scores.items()))


def _packed(folds: Folds) -> tuple[bytes, ...]:
    repeats = folds.assignment[: max(1, _MOST_ASSIGNMENTS // folds.assignment.shape[1])]
    return tuple(repeat.astype("<i2").tobytes() for repeat in repeats)


def _scores(found: Assessment, some: Ints) -> tuple[tuple[int, float], ...]:
    scores = found.sweep.scores if isinstance(found, ClassAssessment) else found.predicted
    return tuple(zip(found.rows[some].tolist(), np.nan_to_num(scores[some]).tolist(), strict=True))


def _kept(what: str) -> Notice:
    return Notice(
        NoticeKind.SAVED_GUESS, f"Kept the saved {what}, where this release would guess another."
    )


def _layout_now(own: DataSettings, ask: Ask) -> Corrections | None:
    try:
        return _layout(ask(loaded(own.source)))
    except InputError:
        return None


def _with_roles(own: DataSettings, then: ResolvedRoles, ask: Ask) -> DataSettings:
    """Only what differs is fixed, so that the guards that still act still say so."""
    table = ask(data.table(own))
    # A column that is no longer read, such as a row of units, shows in the check of the results.
    saved = {name: role for name, role in then.other_columns if name in table.table}
    then = replace(then, other_columns=tuple(saved.items()))
    guesses = cache(lambda settings: _roles(table, ask(data.roles(settings))))

    def now() -> ResolvedRoles:
        return guesses(own)

    single = {Role.OUTCOME: "outcome", Role.SUBJECT: "subject"}
    for role, part in single.items():
        before, after = (
            next((name for name, its in roles.other_columns if its is role), "")
            for roles in (then, now())
        )
        if before != after:
            own = own.with_role([before], role) if before else own.with_roles(**{part: ""})
    if now().positive != then.positive:
        fixed = own.with_roles(positive=then.positive, numeric_outcome=then.positive is None)
        if guesses(fixed).positive == then.positive:  # Not if that class has no samples.
            own = fixed
    if then.subjects is None and now().subjects:
        own = own.with_roles(subject="")
    guessed = dict(now().other_columns)
    for role in Role:
        wanted = (name for name in saved | guessed if saved.get(name, Role.FEATURE) is role)
        if moved := [name for name in wanted if guessed.get(name, Role.FEATURE) is not role]:
            own = own.with_role(moved, role)
    return own


def _same_table(then: ResolvedTable, now: ResolvedTable) -> bool:
    is_close = abs(then.total - now.total) <= 1e-10 * (abs(then.total) + now.rows * now.columns)
    counts = attrgetter("rows", "columns", "missing")
    return is_close and counts(then) == counts(now)


def _close(before: Any, after: Any) -> bool:
    old, new = np.array(before, float), np.array(after, float)
    size = np.abs(np.nan_to_num(old)).max(initial=0)
    return np.allclose(old, new, rtol=0, atol=_TOLERANCE * size + 1e-12, equal_nan=True)
