"""What every learner declares, and what it learns from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.model import Answer, Classes, Model
from mlstudio.core.outcome import Task
from mlstudio.core.parameters import Fixed, Parameter
from mlstudio.core.splits import deal
from mlstudio.core.table import Texts

Values = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Training:
    """Prepared samples to learn from: numbers only, none missing."""

    x: Floats
    y: Floats  # Class positions or numbers; NaN only for a learner that `uses_unlabelled`.
    class_count: int  # 0 for a number. A class may have no sample here.
    positive: int
    seed: int
    # How many prepared features there are. `x` has fewer columns after a row-space rotation.
    width: int
    categories: tuple[range, ...] = ()  # The indicator columns of each categorical feature.
    # For a learner that `reads_sequences`. Then `x` has one column, of positions in these.
    sequences: Texts | None = None
    units: Ints | None = None  # Samples that inner splits never part. None if each stands alone.
    # Below 1 where these samples chose the features, and so make them look better than they are.
    trust: float = 1.0
    is_spare: bool = False  # Only one `trial` is left to do, which may overwrite the samples.

    def part(self, some: Ints) -> "Training":
        units = None if self.units is None else self.units[some]
        return replace(self, x=self.x[some], y=self.y[some], units=units)

    @cached_property
    def unit_count(self) -> int:
        return len(self.x) if self.units is None else len(np.unique(self.units))

    @property
    def has_repeats(self) -> bool:
        """A lone unit cannot be left out, so its samples have to stand in for units."""
        return 1 < self.unit_count < len(self.x)

    @property
    def worth(self) -> float:
        """How much of an independent sample each is, if those of a unit are much alike."""
        return self.unit_count / len(self.x) if self.has_repeats else 1.0

    def inner_folds(self, count: int) -> list[tuple[Ints, Ints]]:
        """The samples to learn from and those to leave out, for a learner that tunes itself."""
        every = np.arange(len(self.x))
        units = self.units if self.has_repeats and self.units is not None else every
        dealt = deal(self.codes if self.class_count else 0 * every, units, count, (self.seed, 8))
        return [(every[dealt != fold], every[dealt == fold]) for fold in range(dealt.max() + 1)]

    def best_of(self, losses: Callable[["Training", "Training"], ArrayLike]) -> int:
        """Which setting loses least on inner folds, given those to learn from and to score."""
        totals = [
            np.asarray(losses(part, self.part(own)))
            for rest, own in self.inner_folds(5)
            if len(rest) and np.ptp((part := self.part(rest)).y)
            if not self.class_count or np.isin(self.y[own], part.y).all()
        ]
        return int(np.argmin(np.sum(totals, axis=0))) if totals else 0

    @cached_property
    def classes(self) -> Classes:
        return Classes(np.unique(self.y[~np.isnan(self.y)]).astype(int), self.class_count)

    @cached_property
    def codes(self) -> Ints:
        """Each sample's position among the classes present; -1 without an outcome."""
        return np.where(np.isnan(self.y), -1, np.searchsorted(self.classes.present, self.y))

    @cached_property
    def spread(self) -> float:
        """The features' total variance: the scale of squared distances, whatever the rotation."""
        some = self.x[:: 1 + len(self.x) // 100_000]
        return (float(some.var(axis=0, ddof=1).sum()) if len(some) > 1 else 0.0) or 1.0

    @property
    def wide(self) -> bool:
        return self.width > len(self.x)

    @property
    def very_wide(self) -> bool:
        return self.width > 5 * len(self.x)


# Given samples that differ only in their outcomes from call to call, one answer per candidate.
Trial = Callable[[Training], list[Answer]]


@dataclass(frozen=True)
class Limit:
    """The largest table that a method handles in reasonable time and memory."""

    instead: str  # What to use on a larger one.
    samples: int


@dataclass(frozen=True)
class Learner:
    key: str  # Scripts and saved settings use it.
    title: str
    summary: str
    task: Task
    parameters: tuple[Parameter, ...]
    fit: Callable[[Training, Values], Model]
    family: str = ""
    method: str = ""  # Of one that is in no textbook: what a report's methods have to say.
    # Scores are probabilities, which turn at 0.5. Otherwise they are margins, which turn at 0.
    probabilities: bool = True
    # Even on wide data, new samples' probabilities average to the classes' shares in training.
    keeps_shares: bool = False
    uses_unlabelled: bool = False
    reads_sequences: bool = False  # In place of the features.
    # With these values it sees only distances and dot products, so wide data may be rotated
    # into its row space once and the result is the same.
    rotation_invariant: Callable[[Values], bool] = lambda values: False
    limit: Limit | None = None
    # Does the work that candidates and relabellings share, given the samples to be scored.
    # It returns None where there is nothing to share.
    trial: Callable[[Training, Floats, Sequence[Values]], Trial | None] | None = None
    scores_once: bool = False  # Its `trial` scores once, for all settings and labellings.
    # For parameters whose grid holds multiples of a value that depends on the data: that value.
    grid_units: Callable[[Training], Mapping[str, float]] = lambda training: {}
    complexity: str = ""  # The parameter that trades a loose fit for a close one.


@dataclass(frozen=True)
class LearnerChoice:
    """A learner as the user set it up."""

    key: str
    fixed: Fixed = ()

    def without(self, *names: str) -> "LearnerChoice":
        """With these parameters left to their defaults."""
        return LearnerChoice(self.key, tuple(pair for pair in self.fixed if pair[0] not in names))
