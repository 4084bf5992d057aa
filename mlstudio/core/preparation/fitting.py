"""From a table's features to numbers that a method can use, learnt from training samples only."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import block, copy_block, each_strip
from mlstudio.core.dataset import Features
from mlstudio.core.messages import InputError
from mlstudio.core.preparation.counts import Counts, PerMillion
from mlstudio.core.preparation.imputation import fill_with_medians
from mlstudio.core.preparation.indicators import Indicators, fit_indicators, with_indicators
from mlstudio.core.preparation.step import AUTO, FittedStep, Given, PreparationStep
from mlstudio.core.preparation.steps import AS_THEY_ARE, FINISHING, MEASURING, Preparation
from mlstudio.core.preparation.transforms import Scaled
from mlstudio.core.work import result_array


@dataclass(frozen=True, eq=False)
class FittedSteps:
    steps: tuple[FittedStep, ...]
    sources: Ints  # For each column that they leave, the position of its feature.

    def apply(self, x: Floats) -> Floats:
        """`x` holds the columns that they began with, and is used up."""
        for step in self.steps:
            x = _applied(step, x)
        return x


def _applied(step: FittedStep, x: Floats) -> Floats:
    if step.change:
        step.change(x)
    return x if step.keeps is None else _only(x, np.flatnonzero(step.keeps))


def _fit_steps(steps: Sequence[PreparationStep], suited: Preparation, given: Given) -> FittedSteps:
    """Takes `given` through them. A filter's columns go when no step needs them any more."""
    first, keeps = len(given.done), None

    def drop() -> None:
        nonlocal keeps
        if keeps is not None and not keeps.all():
            given.done.append(dropping := FittedStep(keeps=keeps))
            given.x, given.sources = _applied(dropping, given.x), given.sources[keeps]
        keeps = None

    for step in steps:
        sees = step.sees_dropped
        if not (sees(given) if callable(sees) else sees):
            drop()
        value = getattr(suited, step.setting, None)
        if not (given.x.size and (fitted := step.fit(given, value))):
            continue
        if fitted.change and not fitted.is_applied:
            fitted.change(given.x)
        if fitted.keeps is not None:
            keeps = fitted.keeps if keeps is None else keeps & fitted.keeps
            fitted = replace(fitted, keeps=None)
        given.done.append(fitted)
    drop()
    return FittedSteps(tuple(given.done[first:]), given.sources)


def fit_measuring(
    preparation: Preparation,
    features: Features,
    train: Ints | None = None,
    group: float = Given.group,
) -> tuple[FittedSteps, Floats]:
    """Also returns the training samples so measured, with their gaps and perhaps not copied.

    A test gives the size of its smallest `group`, and the filter of counts is then stricter.
    """
    numeric, values, suited = features.numeric, features.values, preparation.suited(features)
    is_idle = suited.before_filling() == AS_THEY_ARE and not features.has_undetected
    if train is None and not features.levels and is_idle:
        return FittedSteps((), numeric), values
    x = _room(values, train, numeric)
    is_usual = preparation.transform == AUTO
    given = Given(features, x, numeric, suited.transform, suited.normalise, is_usual, train, group)
    return _fit_steps(MEASURING, suited, given), given.x


def kept_counts(
    measuring: FittedSteps, features: Features, train: Ints | None = None
) -> Counts | None:
    """The counts behind `fit_measuring`'s values; None unless it took them per million."""
    step = next((each for each in measuring.steps if isinstance(each, PerMillion)), None)
    sources = measuring.sources
    return Counts(block(features.values, train, sources), step.depths, sources) if step else None


def _room(values: Floats, rows: Ints | None, numeric: Ints, spare: int = 0) -> Floats:
    """The numeric features, then spare columns. Every step works within this one array."""
    shape = len(values if rows is None else rows), len(numeric) + spare
    room = result_array(shape, "F") if rows is None else np.empty(shape, order="F")
    copy_block(room[:, : len(numeric)], values, rows, numeric)
    return room


def _only(x: Floats, columns: Ints) -> Floats:
    """These columns close their ranks at the start of `x`."""
    if len(columns) < x.shape[1]:
        copy_block(x[:, : len(columns)], x, None, columns)
    return x[:, : len(columns)]


@dataclass(frozen=True, eq=False)
class FittedPreparation:
    """Prepared columns are the numeric features that vary, then the indicators of categories."""

    x: Floats  # The training samples, prepared.
    features: Features
    preparation: Preparation  # With what the kind of measurement brought.
    measuring: FittedSteps
    finishing: FittedSteps
    indicators: tuple[Indicators, ...]

    @property
    def steps(self) -> tuple[FittedStep, ...]:
        return self.measuring.steps + self.finishing.steps

    @property
    def numeric_count(self) -> int:
        return len(self.finishing.sources)

    @property
    def spread(self) -> Floats:
        """What each prepared column was divided by."""
        spread = np.ones(self.x.shape[1])
        for step in self.steps:
            if isinstance(step, Scaled):
                spread[: self.numeric_count] *= step.spread
        return spread

    def apply(self, values: Floats, rows: Ints | None = None) -> Floats:
        """Prepare any samples. A category unseen in training has 0 in all its indicators."""
        numeric = self.features.numeric
        room = _room(values, rows, numeric, sum(map(len, self.indicators)))
        x = self.finishing.apply(self.measuring.apply(room[:, : len(numeric)]))
        # Few features without a gap in training have one here, so their medians wait until now.
        each_strip(lambda strip: fill_with_medians(x[:, strip], self.x[:, strip]), x)
        return with_indicators(room, self.numeric_count, self.indicators, values, rows)

    @cached_property
    def sources(self) -> Ints:
        """For each prepared column, the position of the feature that it comes from."""
        numeric = self.finishing.sources
        return np.concatenate([numeric, *(np.full(len(i), i.feature) for i in self.indicators)])

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = self.features.names
        return self.features.named(self.sources[: self.numeric_count]) + tuple(
            f"{names[i.feature]} = {level}"
            for i in self.indicators
            for level in i.levels(self.features)
        )

    @cached_property
    def categories(self) -> tuple[range, ...]:
        """The indicator columns of each categorical feature."""
        edges = np.cumsum([self.numeric_count, *(len(i) for i in self.indicators)]).tolist()
        return tuple(map(range, edges, edges[1:]))


def fit_preparation(
    preparation: Preparation, features: Features, train_positions: Ints | None = None
) -> FittedPreparation:
    """Learn every step from the training samples (all of them, when None)."""
    values, numeric = features.values, features.numeric
    indicators = tuple(fit_indicators(preparation.most_missing, features, train_positions))
    room = _room(values, train_positions, numeric, sum(map(len, indicators)))
    suited, x = preparation.suited(features), room[:, : len(numeric)]
    course = suited.transform, suited.normalise, preparation.transform == AUTO
    given = Given(features, x, numeric, *course, train_positions, for_models=True)
    measuring, finishing = (_fit_steps(steps, suited, given) for steps in (MEASURING, FINISHING))
    if not len(given.sources) and not indicators:
        if train_positions is not None:
            fit_preparation(preparation, features)  # Perhaps it is so in the whole table.
            raise InputError(
                "The features vary in so few samples that one fold has nothing to learn from once "
                "those are held out. Add features, or samples in which they vary."
            )
        raise InputError(
            "No feature is left to work with: each is constant, empty or dropped by a filter. "
            "Choose other features, or loosen the preparation."
        )
    x = with_indicators(room, len(given.sources), indicators, values, train_positions)
    return FittedPreparation(x, features, suited, measuring, finishing, indicators)
