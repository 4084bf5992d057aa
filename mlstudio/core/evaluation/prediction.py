"""New samples scored by the recipe that was evaluated, fitted on all the training samples."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import block
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.evaluation.applicability import ApplicabilityDomain, domain
from mlstudio.core.evaluation.balance import even_scores, leans_to_large_classes, with_even_calls
from mlstudio.core.evaluation.calibration import platt_scaled
from mlstudio.core.evaluation.cross_validation import fit_notices, inner_predictions_of, run_with
from mlstudio.core.evaluation.folds import Fold, Folds, outcome_of
from mlstudio.core.evaluation.held_out import HeldOut, InnerPredictions
from mlstudio.core.evaluation.markers import marker_predictions, marker_scores
from mlstudio.core.evaluation.prepared_fold import prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Rule, Scheme, Threshold
from mlstudio.core.evaluation.selection import Reduction
from mlstudio.core.evaluation.thresholds import ThresholdSweep
from mlstudio.core.learners.catalogue import fit
from mlstudio.core.learners.learner import Training
from mlstudio.core.messages import InputError, Notice, counted, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.preparation.fitting import FittedPreparation, fit_preparation
from mlstudio.core.preparation.imputation import with_undetected
from mlstudio.core.preparation.steps import AS_THEY_ARE, Preparation
from mlstudio.core.work import report


@dataclass(frozen=True, eq=False)
class NewSamples:
    features: Features  # The training samples' and, below them, the new ones'.
    positions: Ints  # Of the new ones.
    lacking: tuple[str, ...] = ()  # Features that their file does not have.


@dataclass(frozen=True, eq=False)
class Scored:
    answers: HeldOut  # As one fold would give them.
    trained_on: int
    domain: ApplicabilityDomain
    inner: InnerPredictions | None = None  # To choose a threshold on.
    notices: tuple[Notice, ...] = ()  # On the fit.
    even: Floats | None = None  # What balanced calls set each class's score against.


def score_new(
    dataset: Dataset,
    folds: Folds,
    new: NewSamples,
    recipe: Recipe,
    calibrate: bool,
    predict_inner: bool,
    balance: bool = False,
) -> Scored:
    """A test set that is still locked stays out of training."""
    recipe.check_size(dataset, folds)
    report("Fitting the model on all training samples")
    outcome, fold = outcome_of(dataset), Fold(folds.everything.train, new.positions)
    folds = replace(folds, scheme=Scheme.TEST_FILE)
    prepared = prepare_fold(replace(dataset, features=new.features), folds, recipe, fold)
    kept = prepared.select(prepared.training.y)
    _refuse_unusable(new, prepared.fitted, kept if new.lacking else None)
    used, units = _used(prepared.fitted, kept), folds.units[prepared.train]
    alike = domain(prepared.fitted, prepared.train, new.positions, prepared.test, used, units)
    turned = prepared.rotated()
    refits = calibrate or predict_inner or not all(each.keeps_shares for each in recipe.learners)
    found = run_with(turned if refits else turned.for_last_use(), fold, outcome.values, kept)
    scores, predicted = found.answer.scores, found.answer.predicted
    probabilities = recipe.probabilities and bool(outcome.classes)
    inner, turn = None, recipe.turn
    calibrate = calibrate and bool(outcome.classes)
    if outcome.kind.has_threshold and (calibrate or predict_inner):
        inner = inner_predictions_of(prepared, found.choice)
        if calibrate:
            scores = platt_scaled(inner, scores, probabilities)
            scaled = platt_scaled(inner, inner.scores, probabilities)
            inner, predicted = replace(inner, scores=scaled), scores.argmax(1).astype(float)
            turn, probabilities = 0.5, True
    answers = HeldOut(
        recipe.key,
        recipe.title,
        new.positions,
        scores[None],
        predicted,
        turn,
        probabilities,
        features=prepared.training.width,
        converged=found.answer.converged,
        selection=recipe.selection.title if recipe.selection else "",
        tuned=recipe.tune or recipe.is_auto,
        choices=(found.choice,),
        hazards=(found.answer.hazard,) if found.answer.hazard else (),
    )
    even = None
    if balance and outcome.classes and (calibrate or leans_to_large_classes(recipe)):
        even = inner.scores.mean(0) if calibrate and inner else even_scores(turned, found.choice)
        answers = with_even_calls(answers, even, outcome.positive)
    notices = fit_notices(recipe, [found.answer])
    return Scored(answers, len(prepared.train), alike, inner, notices, even)


def score_by_marker(dataset: Dataset, folds: Folds, new: NewSamples, undetected: str) -> Scored:
    """`new` has the marker as its one feature. Its own threshold is Youden's, as in evaluation."""
    outcome, (name,) = outcome_of(dataset), new.features.names
    if not outcome.classes:
        raise InputError(
            f"A marker cannot predict “{outcome.name}”, which holds {outcome.kind.holds}."
        )
    values = with_undetected(new.features.values[:, 0], new.features.measured, undetected)
    train = folds.everything.train
    new = replace(new, features=Features((name,), values[:, None], new.features.levels))
    train = train[~np.isnan(outcome.values[train] + values[train])]
    alike = _plain_domain(new, AS_THEY_ARE, train)[2]
    inner = marker_predictions(dataset, folds, values, train)
    sign = inner.sign
    scores = marker_scores(dataset, np.where(alike.unseen, np.nan, sign * values[new.positions]))
    turn = inner.threshold(outcome.positive, Threshold(Rule.YOUDEN))
    answers = HeldOut(name, name, new.positions, scores[None], np.empty(0), turn, sign=sign)
    answers = replace(answers, predicted=called_at(answers, outcome.positive, turn))
    return Scored(answers, len(train), alike, inner)


def screen_new(new: NewSamples, recipe: Recipe) -> Scored:
    """Without an outcome, a one-class learner calls each sample usual (0) or unusual (1)."""
    train = np.arange(new.positions[0])
    fitted, x, alike = _plain_domain(new, recipe.preparation, train)
    y, width = np.full(len(train), np.nan), fitted.x.shape[1]
    training = Training(fitted.x, y, 0, 0, recipe.seed, width, fitted.categories)
    answer = fit(recipe.learner, training).answer(x)
    scores = np.c_[-answer.scores, answer.scores][None]
    key, title = recipe.learner.key, recipe.title
    answers = HeldOut(key, title, new.positions, scores, answer.predicted, 0.0, features=width)
    return Scored(answers, len(train), alike)


def called_at(answers: HeldOut, positive: int, threshold: float) -> Floats:
    """Class positions, and NaN for a sample without a score."""
    scores = answers.scores[0]
    called = ThresholdSweep.of(scores, np.zeros(len(scores), np.int64), positive).called(threshold)
    return np.where(np.isnan(scores[:, positive]), np.nan, called)


def cautions(scored: Scored) -> list[Notice]:
    alike, found = scored.domain, [*scored.domain.notices, *scored.notices]
    if count := int(alike.unlike.sum()):
        text = (
            f"{counted(count, 'sample is', 'samples are')} unlike any in training, and marked: "
            "the model has nothing to go on there, however sure its score looks."
        )
        found.append(Notice(NoticeKind.UNLIKE_TRAINING, text))
    return found


def _plain_domain(
    new: NewSamples, preparation: Preparation, train: Ints
) -> tuple[FittedPreparation, Floats, ApplicabilityDomain]:
    fitted = fit_preparation(preparation, new.features, train)
    _refuse_unusable(new, fitted, None)
    x = fitted.apply(new.features.values, new.positions)
    return fitted, x, domain(fitted, train, new.positions, x, _used(fitted, None), train)


def _used(fitted: FittedPreparation, kept: Reduction | None) -> Ints:
    return np.arange(fitted.x.shape[1]) if kept is None or kept.columns is None else kept.columns


def _needed(fitted: FittedPreparation, kept: Reduction | None) -> Ints:
    needed = fitted.sources[_used(fitted, kept)]
    for step in (step for step in fitted.steps if step.mixes_features):
        needed = np.r_[
            needed, fitted.features.numeric if step.references is None else step.references
        ]
    return np.unique(needed)


def needed_features(dataset: Dataset, folds: Folds, recipe: Recipe) -> Features:
    """Those that a new sample has to bring, with the training samples' values."""
    prepared, every = prepare_fold(dataset, folds, recipe, folds.everything), dataset.features
    if every.sequences:
        raise InputError("This model learns from sequences. Give it a file of them.")
    needed = _needed(prepared.fitted, prepared.select(prepared.training.y))
    levels = {at: every.levels[c] for at, c in enumerate(needed.tolist()) if c in every.levels}
    return Features(every.named(needed), block(every.values, prepared.train, needed), levels)


def _refuse_unusable(new: NewSamples, fitted: FittedPreparation, kept: Reduction | None) -> None:
    features, steps = new.features, fitted.steps
    needed, absent = _needed(fitted, kept), set(new.lacking)
    if lacking := [name for name in features.named(needed) if name in absent]:
        raise InputError(
            f"The new file lacks {len(lacking):,} of the {counted(len(needed), 'feature')} that "
            f"the model needs: {listed(lacking, 10)}. Name them as in the training file, or leave "
            "them out of the model’s features."
        )
    if any(step.needs_amounts for step in steps):
        numeric = np.intersect1d(needed, features.numeric)
        if len(bad := numeric[(block(features.values, new.positions, numeric) < 0).any(0)]):
            raise InputError(
                f"The new file has negative values in {listed(features.named(bad))}, which the "
                f"transform {fitted.preparation.transform} cannot take, so it seems to be on "
                "another scale. Give the values as in the training file, before any logarithm or "
                "centring."
            )
