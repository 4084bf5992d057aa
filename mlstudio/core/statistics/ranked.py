"""What a ranking of features holds, whichever test made it."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.dataset import Dataset
from mlstudio.core.messages import Notice
from mlstudio.core.notices import NoticeKind
from mlstudio.core.statistics.filters import FILTERS
from mlstudio.core.statistics.model_test import Sides

SIGNIFICANT = 0.05  # Of the FDR.


@dataclass(frozen=True, eq=False)
class Group:
    """Of each feature, over independent observations."""

    name: str
    means: Floats
    counts: Ints  # Of those in which it was detected.


@dataclass(frozen=True, eq=False)
class Pair:
    """Two classes out of several, from the same model."""

    contrast: str
    sides: Sides
    effects: Floats
    p: Floats
    fdr: Floats  # Never below that of the test of all classes.


@dataclass(frozen=True, eq=False)
class Ranking:
    """Best first. NaN stands where a feature could not be scored."""

    key: str
    test: str  # What was done, in a few words.
    names: tuple[str, ...]
    scores: Floats
    p: Floats | None = None
    fdr: Floats | None = None
    effects: Floats | None = None
    effect_title: str = ""
    contrast: str = ""  # "treated against control"
    notices: tuple[Notice, ...] = ()
    statistic: str = "Variance"  # What the scores are.
    comparisons: tuple[str, ...] = ()  # What each feature's effect and p compare.
    # Where more than two classes are tested at once: those, and each feature's highest.
    classes: tuple[str, ...] = ()
    highest: Ints | None = None
    intervals: Floats | None = None  # Two rows: the ends of each effect's 95% interval.
    averages: Floats | None = None  # Over all observations.
    groups: tuple[Group, ...] = ()
    pairs: tuple[Pair, ...] = ()
    # 1 for a feature seen in the first class alone (or lacking in one of several), -1 in the other.
    only: Ints | None = None
    methods: tuple[str, ...] = ()  # For the report.
    of_categories: str = ""  # The end of `test` that is about the categorical features.
    spreads: Floats | None = None  # Of hazard ratios: each feature's SD, which makes them compare.

    @property
    def test_of_numbers(self) -> str:
        return self.test.removesuffix(self.of_categories)

    @property
    def tested(self) -> Bools:
        return ~np.isnan(self.scores if self.p is None else self.p)

    @property
    def significant(self) -> int:
        return int(self.hits().sum())

    @property
    def shifts(self) -> Floats | None:
        """The effects on a scale where 0 is none, and up and down are alike."""
        if self.effects is None or self.spreads is None:
            return self.effects
        with np.errstate(divide="ignore"):
            shifts = np.log2(self.effects) * self.spreads
        edge = 1.15 * abs(shifts).max(where=np.isfinite(shifts), initial=1)
        return shifts.clip(-edge, edge)

    def hits(self, fdr: float = SIGNIFICANT, least_effect: float = 0) -> Bools:
        """A feature with no effect to go by passes on its FDR."""
        if self.fdr is None or self.shifts is None:
            return np.zeros(len(self.names), bool)
        return (self.fdr < fdr) & ~(abs(self.shifts) < least_effect)

    @property
    def uses_outcome(self) -> bool:
        return FILTERS[self.key].uses_outcome


Record = TypeVar("Record", Ranking, Group, Pair)


def in_order(record: Record, order: Ints) -> Record:
    """With all that is given for each feature in this order."""
    changes: dict[str, Any] = {}
    for name, held in vars(record).items():
        if isinstance(held, np.ndarray):
            changes[name] = held[..., order]
        elif held and name in ("names", "comparisons"):
            changes[name] = tuple(map(held.__getitem__, order.tolist()))
        elif name in ("groups", "pairs"):
            changes[name] = tuple(in_order(each, order) for each in held)
    return replace(record, **changes)


def cautions(dataset: Dataset) -> list[Notice]:
    """What is known of the data that bears on any ranking."""
    kinds = NoticeKind.CIRCULAR, NoticeKind.TEST_LOCKED
    return [notice for notice in dataset.notices if notice.kind in kinds]
