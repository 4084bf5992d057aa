"""One model's held-out samples at the threshold in force."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Ints
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.assessment import ClassAssessment
from mlstudio.core.evaluation.folds import Folds, outcome_of
from mlstudio.core.evaluation.held_out import HeldOut, InnerPredictions
from mlstudio.core.evaluation.rates import confusion
from mlstudio.core.evaluation.schemes import Rule, Threshold
from mlstudio.core.evaluation.thresholds import ThresholdSweep


@dataclass(frozen=True, eq=False)
class Decisions:
    called: Ints
    counts: Ints
    threshold: float  # The median, where each fold chose its own.
    # The same preset chosen on the very samples that it is judged on, and what that claims.
    naive_threshold: float
    naive_counts: Ints


@dataclass(frozen=True, eq=False)
class OperatingPoint:
    found: ClassAssessment
    rule: Rule
    threshold: float  # As the user sees it: for a marker, in its own units.
    counts: Ints
    preset: Decisions | None = None
    optimistic: bool = False  # The threshold was picked on the samples that it is judged on.

    @classmethod
    def of(
        cls, found: ClassAssessment, threshold: Threshold, preset: Decisions | None = None
    ) -> "OperatingPoint":
        if preset:
            return cls(found, threshold.rule, found.sign * preset.threshold, preset.counts, preset)
        if threshold.rule is Rule.BY_HAND and threshold.scale in ("", found.scale):
            counts = found.sweep.counts(found.sign * threshold.value)
            blind = found.is_test and not threshold.on_test
            return cls(found, Rule.BY_HAND, threshold.value, counts, optimistic=not blind)
        rule = Rule.OWN if found.is_marker else threshold.start
        return cls(found, rule, found.sign * found.turn, found.counts)

    @property
    def has_one_threshold(self) -> bool:
        """Whether the calls follow from one number that is not simply the learner's own."""
        if self.rule is Rule.BALANCED:
            return len(self.found.classes) == 2
        return self.rule is not Rule.OWN

    @property
    def called(self) -> Ints:
        """Each held-out sample's class. Unlike the counts, this takes a pass over them all."""
        if self.preset:
            return self.preset.called
        if self.rule is Rule.BY_HAND:
            return self.found.sweep.called(self.found.sign * self.threshold)
        return self.found.predicted.astype(np.int64)

    def rows_in(self, true: int, called: int) -> Ints:
        """The table's rows in one cell of the matrix. A test file's samples have none."""
        rows = self.found.rows[(self.found.observed == true) & (self.called == called)]
        return rows[rows >= 0]


def preset_decisions(
    dataset: Dataset,
    folds: Folds,
    held_out: HeldOut,
    inner_predictions: Sequence[InnerPredictions],
    preset: Threshold,
    beta: float,
) -> Decisions:
    """Each fold's samples are judged at the threshold that its training samples suggest."""
    outcome = outcome_of(dataset)
    positive, size = outcome.positive, len(outcome.classes)
    y, scores = outcome.values[held_out.positions], held_out.scores[0]
    weights = folds.weights(outcome, held_out.positions)
    sweep = ThresholdSweep.of(scores, y.astype(np.int64), positive, weights)
    thresholds = np.array([each.threshold(positive, preset, beta) for each in inner_predictions])
    # A fold that reads a marker the other way round calls the samples on the other side.
    turned = np.array([each.sign * held_out.sign for each in inner_predictions])
    fold = folds.assignment[0, held_out.positions]
    called = np.where(turned[fold] * sweep.scores >= thresholds[fold], positive, sweep.otherwise)
    counts = confusion(y, called, size, weights)
    naive = InnerPredictions(y, scores, weights).threshold(positive, preset, beta)
    median = float(np.median(turned * thresholds))
    return Decisions(called, counts, median, naive, sweep.counts(naive))
