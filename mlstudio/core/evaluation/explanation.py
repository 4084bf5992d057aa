"""Why a model says what it says: its coefficients, and what it loses without each feature."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import spread_rows
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.folds import Fold, Folds, outcome_of
from mlstudio.core.evaluation.headline import judged_classes, merit
from mlstudio.core.evaluation.prepared_fold import PreparedFold, prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.selection import Reduction, Selection
from mlstudio.core.evaluation.terms import terms_of
from mlstudio.core.learners.catalogue import LEARNERS, fit
from mlstudio.core.learners.learner import LearnerChoice, Training
from mlstudio.core.learners.model import Coefficients, Model
from mlstudio.core.messages import InputError, counted
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.references import USUAL_REFERENCES, References
from mlstudio.core.splits import shuffled
from mlstudio.core.statistics.estimate import Z
from mlstudio.core.work import run_tasks

MOST_SHUFFLED = 100  # Features per fold.
_MOST_SHUFFLED_IF_WIDE = 30
_MOST_HELD_OUT = 2000
_SHUFFLES = 5
_MOST_ODDS = 100


@dataclass(frozen=True, eq=False)
class Weights:
    """A line per feature and class, the heaviest first. Limits are NaN where theory gives none."""

    names: tuple[str, ...]
    terms: tuple[str, ...]  # What is weighed: the feature, or a logarithm of it.
    classes: tuple[str, ...]  # The class that each line speaks for; empty for a number.
    weights: Floats  # Per unit of the prepared feature: a standard deviation, if it is scaled.
    per_unit: Floats  # Per unit of the feature before scaling.
    low: Floats  # Of `per_unit`.
    high: Floats
    log_odds: bool
    intercepts: tuple[tuple[str, float], ...]  # For each class, on the scale of `per_unit`.
    against: str = ""  # What the class of each line is set against.
    firth: bool = False  # They are Firth's estimates, as the likelihood has no maximum.
    reshaped: bool = False  # Features are held within limits, and some are logged.


@dataclass(frozen=True, eq=False)
class Importance:
    """By how much the headline worsens when a feature's held-out values are shuffled."""

    names: tuple[str, ...]  # The most important first.
    mean: Floats
    lowest: Floats  # Over the folds.
    highest: Floats
    screened: int  # If not 0, each fold tried only this many of its most promising features.


@dataclass(frozen=True, eq=False)
class FinalModel:
    choice: LearnerChoice
    training: Training
    model: Model
    columns: Ints  # The prepared columns that it draws on.
    components: Reduction | None  # What still has to be made of them.

    @cached_property
    def coefficients(self) -> Coefficients | None:
        return None if self.components else self.model.coefficients()

    def scores(self, x: Floats) -> Floats:
        """`x` has only its `columns`."""
        return self.model.scores(self.components.apply(x) if self.components else x)

    def reshaped(self, x: Floats) -> Floats:
        """What its coefficients multiply."""
        reshaping = self.coefficients and self.coefficients.reshaping
        return reshaping.apply(x) if reshaping else x


def final_model(prepared: PreparedFold) -> FinalModel:
    y = prepared.training.y
    kept = prepared.select(y)
    choice, training = prepared.rotated().choose(y, kept), prepared.labelled(y, kept)
    if not (model := fit(choice, training)).converged:
        raise InputError(
            f"{LEARNERS[choice.key].title} did not converge, so there is nothing to explain. "
            f"{prepared.recipe.remedy}"
        )
    if kept and kept.columns is not None:
        return FinalModel(choice, training, model, kept.columns, None)
    return FinalModel(choice, training, model, np.arange(prepared.training.width), kept)


def weights(
    dataset: Dataset, folds: Folds, recipe: Recipe, references: References = USUAL_REFERENCES
) -> Weights | None:
    """Of the model that learns from all samples but those of a test set; None if it has none."""
    outcome = outcome_of(dataset)
    recipe.check_size(dataset, folds)
    prepared = prepare_fold(dataset, folds, recipe, folds.everything)
    final = final_model(prepared)
    if (found := final.coefficients) is None:
        return None
    terms = terms_of(prepared, final.columns, found, references, prepared.train[:1])
    shown, reach = np.flatnonzero(~terms.is_reference), np.nan
    # Theory's errors do not hold for features that were picked by the outcome.
    if found.errors is not None and not recipe.selection:
        plain = replace(final.training, x=final.training.x[:, terms.places[shown]], categories=())
        reach = _reach(final.choice, plain, folds.units[prepared.train]) / terms.spread[shown]
    values = (terms.weights * terms.spread)[:, shown]
    rows, places = np.unravel_index(np.argsort(-abs(values), None, "stable"), values.shape)
    per_unit, low, high = (
        (terms.weights[:, shown] + by)[rows, places] for by in (0, -reach, reach)
    )
    names, logged = terms.labels, terms.logged(terms.labels)
    return Weights(
        tuple(names[place] for place in shown[places]),
        tuple(logged[place] for place in shown[places]),
        tuple(terms.classes[row] for row in rows) if terms.classes else (),
        values[rows, places],
        per_unit,
        low,
        high,
        found.log_odds,
        tuple(zip(terms.classes or ("",), terms.intercepts.tolist(), strict=True)),
        against=_other_side(outcome),
        firth=final.model.separated,
        reshaped=bool(np.isfinite(terms.limits).any()),
    )


def _reach(choice: LearnerChoice, training: Training, units: Ints) -> Any:
    """Half of each 95% interval: Wald's, or for repeated units Liang and Zeger's (1986)."""
    from scipy.special import stdtrit

    model, count = fit(choice, training), len(np.unique(units))
    if (again := model.coefficients()) is None or again.errors is None:
        return np.nan
    reach = Z * again.errors[: training.x.shape[1]]
    if count == len(units):
        return reach
    if len(again.classes) != 1 or count <= training.x.shape[1] + 1:
        return np.nan
    x, (one,) = np.c_[training.x, np.ones(len(units))], again.classes
    p, totals = model.scores(training.x)[:, one], np.zeros((units.max() + 1, x.shape[1]))
    np.add.at(totals, units, x * ((training.y == one) - p)[:, None])
    moves, spare = totals @ np.linalg.pinv(x.T * (p * (1 - p)) @ x), count - x.shape[1]
    errors = np.sqrt((moves**2).sum(0) * count / spare)[:-1]
    return np.maximum(reach, stdtrit(spare, 0.975) * errors)


def most_odds(samples: int) -> int:
    return min(_MOST_ODDS, samples // 3)


def odds_asked(rule: Selection | None, features: int) -> int:
    return min(len(rule.names) or rule.count, features) if rule else features


def odds_ratios(dataset: Dataset, folds: Folds, recipe: Recipe, references: References) -> Weights:
    """Of the textbook logistic regression on the same features, since a penalty shrinks them."""
    if len(outcome_of(dataset).classes) != 2:
        raise InputError("Odds ratios need an outcome with two classes. Compare two of them.")
    most = most_odds(len(folds.everything.train))
    count = odds_asked(recipe.selection, len(dataset.features.names))
    textbook = replace(
        recipe, learner=LearnerChoice("logistic", (("penalty", "none"),)), tune=False
    )
    if count > most or not (found := weights(dataset, folds, textbook, references)):
        raise InputError(
            f"These samples allow odds ratios for up to {counted(most, 'feature')} together, as "
            "they were measured. Choose the features of interest, or select a panel."
        )
    return found


def _other_side(outcome: Outcome) -> str:
    if len(outcome.classes) == 2:
        return outcome.classes[1 - outcome.positive]
    return "the others" if outcome.classes else ""


def importance(dataset: Dataset, folds: Folds, recipe: Recipe) -> Importance:
    outcome, features = outcome_of(dataset), dataset.features
    if recipe.reads_sequences:
        raise InputError(f"{recipe.title} uses no features. Choose another learner to rank them.")
    classes = judged_classes(outcome, folds)
    most = MOST_SHUFFLED if len(features.names) <= 1000 else _MOST_SHUFFLED_IF_WIDE
    recipe.check_size(dataset, folds)

    def run(number: int) -> tuple[Floats, bool]:
        fold = folds.fold(number)
        test = fold.test[spread_rows(len(fold.test), _MOST_HELD_OUT)]
        prepared = prepare_fold(dataset, folds, recipe, Fold(fold.train, test))
        final = final_model(prepared)
        columns = final.columns
        x, sources = prepared.test[:, columns], prepared.fitted.sources[columns]
        y, blocks = outcome.values[test], folds.batches.blocks[test]

        def mean_merit(stacked: Floats) -> float:
            scores = final.scores(stacked)
            parts = np.split(scores, len(stacked) // len(x))
            return float(np.mean([merit(outcome, y, part, classes, blocks) for part in parts]))

        whole, losses = mean_merit(x), np.zeros(len(features.names))
        tried = list(dict.fromkeys(sources[most_promising(prepared, columns)].tolist()))
        orders = [shuffled(len(x), recipe.seed, 7, turn) for turn in range(_SHUFFLES)]
        copies = np.tile(x, (_SHUFFLES, 1))
        for feature in tried[:most]:
            own = sources == feature  # A category's indicators move together.
            copies[:, own] = x[:, own][np.concatenate(orders)]
            losses[feature] = round(whole - mean_merit(copies), 12)
            copies[:, own] = np.tile(x[:, own], (_SHUFFLES, 1))
        return losses, len(tried) > most

    found = run_tasks(run, range(folds.count), "Shuffling features", features.values.size)
    losses, screened = zip(*found, strict=True)
    by_fold = np.array([part for part in losses if not np.isnan(part).any()])
    if not len(by_fold):
        raise InputError("No held-out samples of different classes can be compared.")
    order = np.argsort(-by_fold.mean(0), kind="stable")
    order = order[by_fold[:, order].any(axis=0)] if any(screened) or recipe.selection else order
    kept = by_fold[:, order]
    return Importance(
        features.named(order), kept.mean(0), kept.min(0), kept.max(0), most * any(screened)
    )


def most_promising(prepared: PreparedFold, columns: Ints) -> Ints:
    """The columns in order of their correlation with the outcome, in the training samples."""
    y = prepared.outcome.kind.as_numbers(prepared.training.y)
    x, y = prepared.training.x[np.ix_(~np.isnan(y), columns)], y[~np.isnan(y)]
    targets = y[:, None] == np.unique(y) if prepared.outcome.classes else y[:, None]
    products = (targets - targets.mean(0)).T @ x
    return np.argsort(-(products**2).sum(0) / (x.var(0) + 1e-300), kind="stable")
