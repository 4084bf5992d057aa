"""Whether a model or marker adds anything to what some other columns already tell.

The model enters a second one, beside those columns, as a single score. Among thousands of features
their own weights would be lost. That score is held out in inner folds, so that it looks no better
in training than it will later: pre-validation (Tibshirani and Efron, 2002).
"""

from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import log_odds
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.evaluation.assessment import Assessment, assess
from mlstudio.core.evaluation.cross_validation import fold_tasks, run_fold
from mlstudio.core.evaluation.folds import Fold, Folds, outcome_of
from mlstudio.core.evaluation.headline import difference_p, units_of
from mlstudio.core.evaluation.held_out import HeldOut
from mlstudio.core.evaluation.prepared_fold import PreparedFold, prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.learners.model import Answer
from mlstudio.core.messages import InputError, listed
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.fitting import fit_preparation
from mlstudio.core.statistics.estimate import Estimate, Z
from mlstudio.core.work import send_tasks

_SURE = 1e-9


@dataclass(frozen=True, eq=False)
class AddedValue:
    names: tuple[str, ...]
    base: Assessment  # Of those columns alone.
    own: Assessment  # Of the model or marker alone.
    together: Assessment
    gain: Estimate  # Of `together` over `base`, in the headline's unit. Positive is better.
    p: float  # Below 0.05 just when the gain's interval lies above 0.
    p_alone: float  # That `own` and `base` differ, either way.
    is_nested: bool  # The model has those columns among its own features.
    others: tuple[str, ...]  # Its features besides them; empty for a marker or a selection.


def added_value(
    dataset: Dataset,
    folds: Folds,
    known: Features,
    plain: Recipe,
    judged: Recipe | Floats,
    own: Assessment,
) -> AddedValue:
    """`judged` is a recipe or a marker's values; `plain` weighs it and the `known` columns."""
    outcome, tested, repeats = outcome_of(dataset), folds.tested, len(folds.assignment)
    if not own.converged:
        raise InputError(f"{own.title} did not converge, so there is nothing to compare.")
    tasks = fold_tasks(folds)
    task = partial(_both_answers, dataset, folds, known, plain, judged)
    answers = send_tasks(task, tasks, "Working out what it adds", dataset.features.values.size)

    def held_out(which: int, title: str) -> HeldOut:
        scores = np.zeros((repeats, len(tested), answers[0][which].scores.shape[1]))
        predicted = np.zeros((repeats, len(tested)))
        for (number, repeat), pair in zip(tasks, answers, strict=True):
            at = folds.assignment[repeat, tested] == number
            scores[repeat, at], predicted[repeat, at] = pair[which].scores, pair[which].predicted
        key, width = plain.learner.key, len(known.names) + which
        return HeldOut(key, title, tested, scores, predicted[0], plain.turn, features=width)

    without, with_it = held_out(0, f"{listed(known.names)} alone"), held_out(1, "Both together")
    base, together = assess(dataset, folds, without), assess(dataset, folds, with_it)
    gain = together.headline.estimate.value - base.headline.estimate.value
    gain *= 1 if outcome.kind.is_share else -1
    influence = together.headline.influence - base.headline.influence
    error = _error(outcome, folds, gain, influence[tested])
    z, low = gain / error if error else 0.0, gain - Z * error
    if gain > 0:
        columns = fit_preparation(plain.preparation, known, tested).x
        z = _residual_z(outcome, folds, columns, without.scores.mean(0), with_it.scores.mean(0))
        # A gain grows at most with the square of an effect, and z tells how small that may be.
        low = max(low, gain * (1 - Z / z) ** 2) if z > Z else min(low, 0.0)
    # A larger gain would also vary more, so as in Wilson's interval the upper end lies further out.
    skew = Z * error / (2 * abs(gain) + 4 * error) if error else 0.0
    high = gain + Z * error * (skew + (1 + skew**2) ** 0.5)
    if outcome.kind.is_share:  # No score passes 1.
        high = min(high, 1 - base.headline.estimate.low)
    used = dataset.features.names if isinstance(judged, Recipe) and not judged.selection else ()
    return AddedValue(
        known.names,
        base,
        own,
        together,
        Estimate(gain, low, high, 0.0),
        np.nan if np.isnan(gain) else min(1.0, 2 * NormalDist().cdf(-z)),
        difference_p(outcome, folds, base.headline, own.headline),
        isinstance(judged, Recipe) and set(known.names) <= set(dataset.features.names),
        tuple(name for name in used if name not in known.names),
    )


def _error(outcome: Outcome, folds: Folds, value: float, influence: Floats) -> float:
    """Taken about zero, as in a score test: a few units that all agree are no certainty."""
    units = units_of(outcome, folds, folds.tested)
    overlap = 2 if folds.count > 1 else 1  # As in any paired test on overlapping folds.
    return float(np.sqrt(overlap * units.variance(influence) + value**2 / len(units.kinds)))


def _residual_z(
    outcome: Outcome, folds: Folds, columns: Floats, without: Floats, with_it: Floats
) -> float:
    """Whether the score moves held-out predictions towards what the known columns got wrong.

    This is the generalised covariance measure (Shah and Peters, 2020). A test on the difference of
    two nested AUCs would miss most real gains (Pepe and others, 2013).
    """
    y, blocks = outcome.values[folds.tested], folds.batches.blocks[folds.tested, None]
    truth = outcome.kind.as_numbers(y)[:, None]
    if outcome.classes:
        truth = y[:, None] == np.arange(len(outcome.classes))
    given = [without, blocks == np.unique(blocks)]
    if 4 * columns.shape[1] < len(y):
        given.append(columns)
    basis, both = np.hstack(given), np.hstack([truth, with_it])
    missed, moved = np.hsplit(both - basis @ np.linalg.lstsq(basis, both, rcond=1e-9)[0], 2)
    products = (missed * moved).sum(1)
    error = _error(outcome, folds, products.sum(), products - products.mean())
    return float(products.sum() / error) if error else 0.0


def _both_answers(
    dataset: Dataset,
    folds: Folds,
    known: Features,
    plain: Recipe,
    judged: Recipe | Floats,
    task: tuple[int, int],
) -> tuple[Answer, Answer]:
    """From the known columns alone, and with the score beside them."""
    fold, y = folds.fold(*task), outcome_of(dataset).values
    if isinstance(judged, Recipe):
        prepared = prepare_fold(dataset, folds, judged, fold)
        known, scores = _as_prepared(known, prepared, fold), _prevalidated(prepared, fold)
    else:
        scores = judged[:, None]
    names = (*known.names, *(f"score {at}" for at in range(scores.shape[1])))
    both = replace(known, names=names, values=np.hstack([known.values, scores]))
    first, second = (
        run_fold(prepare_fold(replace(dataset, features=each), folds, plain, fold), fold, y).answer
        for each in (known, both)
    )
    return first, second


def _as_prepared(known: Features, prepared: PreparedFold, fold: Fold) -> Features:
    """Columns that are also features are logged and normalised as the rest are."""
    values, fitted = known.values.copy(), prepared.fitted
    places = {name: at for at, name in enumerate(fitted.names[: fitted.numeric_count])}
    for column, name in enumerate(known.names):
        if (at := places.get(name)) is not None:
            values[prepared.train, column] = prepared.training.x[:, at]
            values[fold.test, column] = prepared.test[:, at]
    return replace(known, values=values)


def _prevalidated(prepared: PreparedFold, fold: Fold) -> Floats:
    """For each sample, the scores of a model that has not seen it. Probabilities as log odds."""
    prepared, outcome = prepared.rotated(), prepared.outcome
    outer = run_fold(prepared, fold, outcome.values)
    scores = np.full((len(outcome.values), outer.answer.scores.shape[1]), np.nan)
    scores[fold.test] = outer.answer.scores
    for inner in prepared.inner_folds:
        (answer,) = prepared.inner_answers([[outer.choice]], prepared.training.y, inner)
        scores[prepared.train[inner.test]] = answer.scores
    if not outcome.classes:
        return scores
    if np.nanmin(scores) >= 0 and np.nanmax(scores) <= 1:
        # Votes reach 0 and 1, and would become wild values.
        edge = 0.01 if np.isin(scores[prepared.train], (0, 1)).any() else _SURE
        scores = log_odds(scores, edge)
    scores = scores.clip(-1e3, 1e3)
    return scores[:, [outcome.positive]] if len(outcome.classes) == 2 else scores
