"""Scores of a confusion matrix, with their intervals and baselines."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import ratio
from mlstudio.core.statistics.estimate import Estimate, Units, jeffreys


def f_score(precision: Floats, recall: Floats, beta: float = 1.0) -> Floats:
    """Recall counts `beta` times as much as precision. Finding nothing scores 0."""
    f = ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)
    return np.where(recall == 0, 0.0, f)


def rates(
    counts: Floats | Ints, positive: int, beta: float = 1.0, prevalence: float | None = None
) -> dict[str, Floats]:
    """Every score of one matrix or of a stack of them, a row per true class.

    Precision, the negative predictive value and F are for a population with this `prevalence`.
    """
    cells = np.asarray(counts, float)
    true, called = cells.sum(-1), cells.sum(-2)
    right, total = np.diagonal(cells, axis1=-2, axis2=-1), true.sum(-1)
    positives, hits = true[..., positive], right[..., positive]
    sensitivity = ratio(hits, positives)
    false_alarm = ratio(called[..., positive] - hits, total - positives)
    common = ratio(positives, total) if prevalence is None else prevalence
    found, mistaken = common * np.nan_to_num(sensitivity), (1 - common) * np.nan_to_num(false_alarm)
    precision = ratio(found, found + mistaken)
    spread = (total**2 - (called**2).sum(-1)) * (total**2 - (true**2).sum(-1))
    agreement = right.sum(-1) * total - (true * called).sum(-1)
    return {
        "sensitivity": sensitivity,
        "specificity": 1 - false_alarm,
        "precision": precision,
        "npv": ratio(1 - common - mistaken, np.round(1 - found - mistaken, 12)),
        "f": f_score(precision, sensitivity, beta),
        "accuracy": ratio(right.sum(-1), total),
        "balanced_accuracy": ratio(np.nansum(ratio(right, true), -1), (true > 0).sum(-1)),
        "mcc": np.nan_to_num(ratio(agreement, np.sqrt(np.maximum(spread, 0)))),
    }


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the intervals and baselines of any matrix of these samples rest on."""

    worth: Floats  # Per class: how much of an independent trial one sample is.
    guessed: Ints  # The matrix of guessing the commonest class, batch by batch if those differ.
    positive: int
    stands: bool = True  # False where the matrix is no result, so that no rate is given.

    def estimates(
        self, counts: Ints, beta: float = 1.0, prevalence: float | None = None
    ) -> dict[str, Estimate]:
        values, baselines, drawn = (
            rates(matrices, self.positive, beta, prevalence)
            for matrices in (counts, self.guessed, self._plausible(counts))
        )
        shares, found = self._shares(counts, prevalence), {}
        for name in values:
            value, baseline = float(values[name]), float(baselines[name])
            if np.isnan(value) or not self.stands:
                found[name] = Estimate(baseline=baseline)
                continue
            low, high = self._limits(*shares[name]) if name in shares else _middle(drawn[name])
            found[name] = Estimate(value, min(value, low), max(value, high), baseline)
        return found

    def _shares(self, counts: Ints, prevalence: float | None) -> dict[str, tuple[Ints, Ints]]:
        """The part and the whole, per true class, of each rate that is a plain share."""
        own = np.arange(len(counts)) == self.positive
        sizes, called = counts.sum(1), counts[:, self.positive]
        passed = sizes - called
        shares = {
            "sensitivity": (called * own, sizes * own),
            "specificity": (passed * ~own, sizes * ~own),
            "accuracy": (counts.diagonal(), sizes),
        }
        if prevalence is None:
            shares |= {"precision": (called * own, called), "npv": (passed * ~own, passed)}
        return shares

    def _limits(self, part: Ints, whole: Ints) -> tuple[float, float]:
        worth = whole.sum() / (whole / self.worth).sum()
        return jeffreys(float(worth * part.sum()), float(worth * (whole - part).sum()))

    def _plausible(self, counts: Ints) -> Floats:
        """Matrices drawn from Jeffreys' posterior, for the scores that combine several shares."""
        size = len(counts)
        prior = np.where(np.eye(size), 0.5, 0.5 / (size - 1))
        draws = int(np.clip(40_000 // size**2, 200, 2000))
        shape = counts * self.worth[:, None] + prior
        cells = np.random.default_rng(0).standard_gamma(shape, (draws, size, size))
        return cells / cells.sum(-1, keepdims=True) * counts.sum(-1, keepdims=True)


def _middle(drawn: Floats) -> tuple[float, float]:
    ranked = np.sort(drawn[~np.isnan(drawn)])
    tail = len(ranked) // 40
    return float(ranked[tail]), float(ranked[-1 - tail])


def confusion(
    y: Floats | Ints, called: Floats | Ints, class_count: int, weights: Floats | None = None
) -> Ints:
    cells = y.astype(np.int64) * class_count + called.astype(np.int64)
    return whole_counts(np.bincount(cells, weights, class_count**2).reshape(class_count, -1))


def whole_counts(weighted: Floats | Ints) -> Ints:
    """Rounded so that each row keeps its total."""
    # Sums in another order must fall on the same side of a half.
    return np.diff(np.floor(weighted.cumsum(-1) + 0.500001), prepend=0).astype(np.int64)


def sample_worth(y: Ints, scores: Floats, units: Units) -> Floats:
    """For each class, 1 over the design effect: samples of a subject that score alike count once.

    It rests on the ranks of the scores, and so holds for any threshold.
    """
    worth = np.ones(scores.shape[1])
    if len(units.kinds) == len(y):
        return worth
    for c in np.unique(y):
        own = scores[y == c, c]
        ranks = np.searchsorted(np.sort(own), own).astype(float)
        ranks -= ranks.mean()
        sizes = np.bincount(units.of_sample[y == c])
        totals = np.bincount(units.of_sample[y == c], ranks)
        at_most, count = (sizes**2).sum() / len(own), np.count_nonzero(sizes)
        effect = at_most
        if count > 2 and ranks.any():
            effect = (totals**2).sum() / (ranks**2).sum() * count / (count - 1)
        worth[c] = 1 / np.clip(effect, 1, at_most)
    return worth
