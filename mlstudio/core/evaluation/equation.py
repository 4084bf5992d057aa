"""The whole of a linear model, from a sample's values to its call, checked against `predict`."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.columns import log_odds, spread_rows
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.explanation import final_model
from mlstudio.core.evaluation.folds import Fold, Folds
from mlstudio.core.evaluation.held_out import HeldOut
from mlstudio.core.evaluation.horizon import Outlook
from mlstudio.core.evaluation.prediction import NewSamples
from mlstudio.core.evaluation.prepared_fold import prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.terms import Terms, terms_of
from mlstudio.core.learners.model import posteriors
from mlstudio.core.messages import InputError
from mlstudio.core.preparation.references import References

MOST_EXAMPLES = 50
_TOLERANCE = 1e-3  # Of the scores' size. The fit that predicts may stop a little sooner or later.


@dataclass(frozen=True, eq=False)
class Equation:
    title: str
    outcome: str
    classes: tuple[str, ...]
    positive: int
    terms: Terms  # Its inputs are those of the examples.
    log_odds: bool
    threshold: float | None  # The positive class is called from this probability or score up.
    even: Floats | None  # Without a threshold: what each class's probability or score must beat.
    kind_key: str
    outlook: Outlook | None = None  # Of survival, for the examples.


def examples(dataset: Dataset, folds: Folds) -> NewSamples:
    """Some training samples, in the place of new ones."""
    train = folds.everything.train
    return NewSamples(dataset.features, train[spread_rows(len(train), MOST_EXAMPLES)])


def equation(
    dataset: Dataset,
    folds: Folds,
    recipe: Recipe,
    references: References,
    new: NewSamples | None,
    answers: HeldOut,
    by_threshold: bool,
    even: Floats | None,
    calibrated: bool,
) -> Equation:
    """`answers` are the predictions for the `examples`. With `new`, the terms hold its inputs."""
    own = examples(dataset, folds).positions
    rows = np.r_[own, new.positions[:MOST_EXAMPLES]] if new else own
    dataset = replace(dataset, features=new.features) if new else dataset
    prepared = prepare_fold(dataset, folds, recipe, Fold(folds.everything.train, own))
    final, outcome = final_model(prepared), prepared.outcome
    if (found := final.coefficients) is None:
        what = "A model of principal components" if final.components else recipe.title
        raise InputError(
            f"{what} has no equation in the features as they were measured. Choose a linear "
            "learner, or save the project and predict with that."
        )
    terms = terms_of(prepared, final.columns, found, references, rows)
    sums: Floats = terms.values[: len(own)] @ terms.weights.T + terms.intercepts
    told = answers.scores[0]
    if len(outcome.classes) == 2:
        told = told[:, [outcome.positive]]
    whole = ~np.isnan(sums).any(1)  # Gaps may be filled from other samples, by no formula.
    sums, told = sums[whole], told[whole]
    if calibrated and len(outcome.classes) == 2 and len(sums) > 2:
        slope, shift = _calibration(sums[:, 0], told[:, 0]).tolist()
        weights, intercepts = slope * terms.weights, slope * terms.intercepts + shift
        terms, sums = replace(terms, weights=weights, intercepts=intercepts), slope * sums + shift
    if answers.probabilities:
        sums = posteriors(np.c_[0 * sums, sums])[:, 1:] if told.shape[1] == 1 else posteriors(sums)
    reach = _TOLERANCE * abs(told).max(initial=0)
    if sums.shape != told.shape or not np.allclose(sums, told, 0, reach):
        remedy = "Switch calibration off" if calibrated else "Choose logistic regression"
        raise InputError(
            f"No plain equation gives this model’s predictions exactly. {remedy}, or save the "
            "project and predict with that."
        )
    return Equation(
        answers.title + (f" on {answers.selection}" if answers.selection else ""),
        outcome.name,
        outcome.classes,
        outcome.positive,
        replace(terms, inputs=terms.inputs[len(own) :]) if new else terms,
        answers.probabilities,
        answers.turn if by_threshold or len(outcome.classes) == 2 else None,
        even,
        outcome.kind.key,
    )


def _calibration(sums: Floats, probabilities: Floats) -> Floats:
    """Platt's scaling of two classes is a line in the log odds, read here off its results."""
    weight = (probabilities * (1 - probabilities)).clip(1e-15)
    basis = np.c_[sums, np.ones(len(sums))] * weight[:, None]
    return np.linalg.lstsq(basis, weight * log_odds(probabilities, 1e-15))[0]
