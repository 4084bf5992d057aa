"""Whether scores can be read as probabilities, and making them so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import log_odds
from mlstudio.core.evaluation.folds import Folds
from mlstudio.core.evaluation.held_out import HeldOut, InnerPredictions
from mlstudio.core.statistics.estimate import wilson

_LEAST_SLOPE = 1e-3  # On noise a falling curve could fit best, and would reverse the ranking.


@dataclass(frozen=True, eq=False)
class Reliability:
    """Samples in groups of like probability, and the share of each group that is positive."""

    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats
    sizes: Ints
    brier: float
    baseline_brier: float


def reliability(probabilities: Floats, positive: Bools, worth: float) -> Reliability:
    """`worth` is how much of an independent trial one sample is."""
    count = int(np.clip(len(positive) // 15, 3, 10))
    edges = np.quantile(probabilities, np.arange(1, count) / count)
    groups = np.searchsorted(edges, probabilities)
    sizes, predicted, observed = (
        np.bincount(groups, weights)[np.bincount(groups) > 0]
        for weights in (None, probabilities, positive)
    )
    low, high = np.array(list(map(wilson, observed / sizes, sizes * worth))).T
    brier = float(np.mean((probabilities - positive) ** 2))
    return Reliability(
        predicted / sizes, observed / sizes, low, high, sizes, brier, float(positive.var())
    )


def calibrated(
    folds: Folds, held_out: HeldOut, inner_predictions: Sequence[InnerPredictions]
) -> HeldOut:
    """Platt's scaling, fitted in each fold to the scores of its inner folds.

    Further repeats count only towards the AUC, and are left as they are.
    """
    if held_out.scores.shape[2] == 1:
        return held_out  # A number has no probability.
    scores, numbers = held_out.scores.copy(), folds.assignment[0, held_out.positions]
    for number, inner in enumerate(inner_predictions):
        here = numbers == number
        scores[0, here] = platt_scaled(inner, scores[0, here], held_out.probabilities)
    predicted = scores[0].argmax(1).astype(float)
    return replace(held_out, scores=scores, predicted=predicted, turn=0.5, probabilities=True)


def calibrated_inner(
    held_out: HeldOut, inner_predictions: Sequence[InnerPredictions]
) -> list[InnerPredictions]:
    """The inner folds' scores on the calibrated scale, to choose thresholds on."""
    return [
        replace(each, scores=platt_scaled(each, each.scores, held_out.probabilities))
        for each in inner_predictions
    ]


def platt_scaled(inner: InnerPredictions, scores: Floats, probabilities: bool) -> Floats:
    taught, asked = (_as_margins(part, probabilities).T for part in (inner.scores, scores))
    mapped = np.array([_platt(taught[c], inner.y == c, asked[c]) for c in range(len(taught))])
    return (mapped / mapped.sum(0)).T


def _as_margins(scores: Floats, probabilities: bool) -> Floats:
    return log_odds(scores, 1e-12) if probabilities else scores.clip(-1e3, 1e3)


def _platt(margins: Floats, positive: Bools, others: Floats) -> Floats:
    from scipy.optimize import minimize
    from scipy.special import expit

    ones, zeros = positive.sum(), (~positive).sum()
    targets = np.where(positive, (ones + 1) / (ones + 2), 1 / (zeros + 2))
    centre, scale = margins.mean(), margins.std() or 1.0
    z = (margins - centre) / scale

    def loss(line: Floats) -> tuple[float, Floats]:
        odds = line[0] * z + line[1]
        errors = expit(odds) - targets
        cost = np.mean(np.logaddexp(0, odds) - targets * odds)
        return cost, np.array([np.mean(errors * z), errors.mean()])

    bounds = [(_LEAST_SLOPE, None), (None, None)]
    slope, intercept = minimize(loss, [1.0, 0.0], jac=True, bounds=bounds, tol=1e-10).x
    return expit((slope * (others - centre) / scale + intercept).clip(-30, 30))
