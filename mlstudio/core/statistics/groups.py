"""Groups side by side: the tests that a plot by group shows, and a paper's “Table 1”."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.dataset import Dataset, Features, Term
from mlstudio.core.measurement import Measurement
from mlstudio.core.messages import InputError, Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.steps import AS_THEY_ARE, Preparation
from mlstudio.core.statistics.design import study_design
from mlstudio.core.statistics.filters import MODEL
from mlstudio.core.statistics.question import MOST_LEVELS, Question
from mlstudio.core.statistics.ranked import Ranking
from mlstudio.core.statistics.ranking import answered, rank_features

_SKEWED = 1  # Beyond this, a mean and its SD describe a group badly.


@dataclass(frozen=True, eq=False)
class GroupTests:
    """Of every feature, so that looking at another needs no new work."""

    groups: tuple[str, ...]
    within: dict[str, Ranking]  # By the level of the second factor; under "" without one.
    interaction: Ranking | None = None
    notices: tuple[Notice, ...] = ()


def grouped_by(dataset: Dataset, groups: Term) -> Dataset:
    """With these groups in the outcome's place."""
    outcome = Outcome(groups.name, groups.values, groups.levels, len(groups.levels) - 1)
    return replace(_not_adjusted_for(groups.name, dataset), outcome=outcome)


def _not_adjusted_for(name: str, dataset: Dataset) -> Dataset:
    others = tuple(term for term in dataset.adjusted if term.name != name)
    batches = dataset.batches if dataset.batches and dataset.batches.name != name else None
    return replace(dataset, adjusted=others, batches=batches)


def tests_of_groups(
    dataset: Dataset, preparation: Preparation, split: Term | None, key: str | None, moderated: bool
) -> GroupTests:
    """What cannot be tested is left out: the plot is worth seeing without it."""
    outcome, within, interaction = dataset.outcome, {}, None
    if not (outcome and 2 <= len(outcome.classes) <= MOST_LEVELS):
        return GroupTests((), {})
    for at, level in enumerate(split.levels if split else ("",)):
        own = np.where(split.values == at, outcome.values, np.nan) if split else outcome.values
        with suppress(InputError):
            part = replace(dataset, outcome=replace(outcome, values=own))
            within[level] = rank_features(part, preparation, key, moderated=moderated)
    if split and len(within) > 1:
        with suppress(InputError):
            interaction = answered(dataset, preparation, Question(outcome, "", None, split))
    told = (notice for notice in dataset.notices if notice.kind is NoticeKind.TEST_LOCKED)
    return GroupTests(outcome.classes, within, interaction, tuple(told))


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjustment for the number of tests."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


@dataclass(frozen=True, eq=False)
class Characteristic:
    """The last axis has all observations together, and then each group."""

    name: str
    levels: tuple[str, ...]
    # The count of each level; or the mean and SD; or else the median and its two quartiles.
    figures: Floats
    known: Ints
    p: float = np.nan
    test: str = ""


@dataclass(frozen=True, eq=False)
class Characteristics:
    groups: tuple[str, ...]
    sizes: Ints
    lines: tuple[Characteristic, ...]
    unit: str  # The column of the subjects, if repeats were put together.


def characteristics(
    dataset: Dataset, columns: Sequence[Term], ranking: Ranking | None = None
) -> Characteristics:
    """Each subject counts once in a group, with its mean and its first known category.

    A feature has the p of the `ranking`, unless that would set a test of means beside medians.
    """
    outcome, units = dataset.outcome, dataset.subjects
    classes = outcome.classes if outcome else ()
    if len(classes) > MOST_LEVELS:
        raise InputError(f"A table holds up to {MOST_LEVELS} groups. Choose another column.")
    y = outcome.values if outcome and classes else np.zeros(len(dataset.rows))
    design = study_design(y, len(classes), units.codes if units else None)
    members = [np.ones(len(design.y), bool), *(design.y == at for at in range(len(classes)))]

    def lines() -> Iterator[Characteristic]:
        for column in columns:
            values = design.gathered(column.values[:, None])[:, 0]
            if column.levels:
                known = np.flatnonzero(~np.isnan(column.values[design.samples]))
                cells, first = np.unique(design.cells[known], return_index=True)
                values = values.copy()
                values[cells] = column.values[design.samples[known[first]]]
            if not np.isnan(values).all():
                line = _described(replace(column, values=values), members)
                yield _tested(line, column, dataset, ranking) if classes else line

    if not (found := tuple(lines())):
        raise InputError("No column describes the samples. Join a sample sheet that has some.")
    unit = units.name if units and len(design.y) < len(design.samples) else ""
    return Characteristics(classes, np.sum(members, axis=1), found, unit)


def _described(column: Term, members: Sequence[Bools]) -> Characteristic:
    parts = [column.values[own & ~np.isnan(column.values)] for own in members]
    figures: list[Any]
    if column.levels:
        figures = [np.bincount(part.astype(int), minlength=len(column.levels)) for part in parts]
    elif _is_skewed(parts[1:] or parts):
        figures = [np.quantile(part if len(part) else np.nan, (0.5, 0.25, 0.75)) for part in parts]
    else:
        figures = [
            np.array(
                [own.mean() if len(own) else np.nan, own.std(ddof=1) if own[1:].size else np.nan]
            )
            for own in parts
        ]
    known = np.array([*map(len, parts)])
    return Characteristic(column.name, column.levels, np.array(figures).T, known)


def _tested(
    line: Characteristic, column: Term, dataset: Dataset, found: Ranking | None
) -> Characteristic:
    """A column that is no feature is tested by itself, in the same design."""
    features, own = dataset.features, _not_adjusted_for(line.name, dataset)
    is_skewed = not (line.levels or own.adjusted) and len(line.figures) == 3
    of_means = found and found.key == MODEL.key and features.measured == Measurement.PLAIN
    with suppress(InputError):
        if not (found and line.name in found.names) or (is_skewed and of_means):
            alone = Features(
                (line.name,), column.values[:, None], {0: line.levels} if line.levels else {}
            )
            key = "rank" if is_skewed else None
            found = rank_features(replace(own, features=alone), AS_THEY_ARE, key)
        if found.p is not None:
            test = found.test_of_numbers
            if found.of_categories and line.name in (features.names[at] for at in features.levels):
                test = found.of_categories.removeprefix(", or ").capitalize()
            return replace(line, p=found.p[found.names.index(line.name)], test=test)
    return line


def _is_skewed(parts: Sequence[Floats]) -> bool:
    """Within groups, whose differences would otherwise count."""
    away = np.concatenate([np.zeros(1), *(part - part.mean() for part in parts if len(part))])
    return bool(abs(np.mean(away**3)) > _SKEWED * away.std() ** 3)
