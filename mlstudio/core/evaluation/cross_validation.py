"""Running a recipe on every fold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.evaluation.folds import UNUSED, Fold, Folds, outcome_of, rebalanced
from mlstudio.core.evaluation.held_out import Automatic, HeldOut, InnerPredictions
from mlstudio.core.evaluation.prepared_fold import PreparedFold, prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.selection import PANEL, Reduction
from mlstudio.core.learners.catalogue import LEARNERS
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.model import Answer
from mlstudio.core.messages import Notice, listed
from mlstudio.core.notices import NoticeKind
from mlstudio.core.parameters import settled
from mlstudio.core.work import advising, send_tasks

# With how many features there were, and the names of those selected.
ScoredFold = tuple[Answer, LearnerChoice, int, list[str]]


@dataclass(frozen=True, eq=False)
class FoldResult:
    choice: LearnerChoice
    answer: Answer
    kept: Reduction | None


def run_fold(prepared: PreparedFold, fold: Fold, outcomes: Floats) -> FoldResult:
    """Select, tune, fit and score. `outcomes` are the whole dataset's, real or permuted."""
    return run_with(prepared, fold, outcomes, prepared.select(outcomes[prepared.train]))


def run_with(
    prepared: PreparedFold, fold: Fold, outcomes: Floats, kept: Reduction | None
) -> FoldResult:
    y = outcomes[prepared.train]
    choice = prepared.choose(y, kept)
    (answer,) = prepared.answers([choice], y, kept)
    if prepared.folds.one_at_a_time and prepared.outcome.classes:
        even = rebalanced(
            prepared.folds, Fold(prepared.train, fold.test), outcomes, prepared.recipe.seed
        )
        if not even.all():
            (fair,) = prepared.part(np.flatnonzero(even), prepared.test).answers(
                [choice], y[even], kept
            )
            answer = replace(
                answer,
                scores=fair.scores,
                converged=answer.converged and fair.converged,
                separated=answer.separated or fair.separated,
            )
    return FoldResult(choice, answer, kept)


def scored(prepared: PreparedFold, found: FoldResult) -> ScoredFold:
    columns, rule = found.kept.columns if found.kept else None, prepared.recipe.selection
    names = [] if columns is None else [prepared.fitted.names[c] for c in columns]
    if columns is not None and rule and rule.method == PANEL:  # It takes a category whole.
        names = list(prepared.fitted.features.named(np.unique(prepared.fitted.sources[columns])))
    return found.answer, found.choice, prepared.training.width, names


def _scored_fold(
    dataset: Dataset, folds: Folds, recipe: Recipe, task: tuple[int, int]
) -> ScoredFold:
    fold = folds.fold(*task)
    prepared = prepare_fold(dataset, folds, recipe, fold)
    found = run_fold(prepared.rotated().for_last_use(), fold, prepared.outcome.values)
    return scored(prepared, found)


def fold_tasks(folds: Folds) -> list[tuple[int, int]]:
    """Each fold's number and repeat."""
    return [(n, r) for r, dealt in enumerate(folds.assignment) for n in range(dealt.max() + 1)]


def hold_out(dataset: Dataset, folds: Folds, recipe: Recipe) -> HeldOut:
    recipe.check_size(dataset, folds)
    if recipe.select_once:
        dataset, recipe = _selected_once(dataset, folds, recipe), replace(recipe, selection=None)
    task = partial(_scored_fold, dataset, folds, recipe)
    with advising(recipe.advice):
        results = send_tasks(task, fold_tasks(folds), "Evaluating", dataset.features.values.size)
    return gathered(dataset, folds, recipe, results)


def gathered(
    dataset: Dataset, folds: Folds, recipe: Recipe, results: Sequence[ScoredFold]
) -> HeldOut:
    outcome, tested, tasks = outcome_of(dataset), folds.tested, fold_tasks(folds)
    repeats = len(folds.assignment)
    answers, choices, widths, names = zip(*results, strict=True)
    scores = np.zeros((repeats, len(tested), max(1, len(outcome.classes))))
    predicted = np.zeros((repeats, len(tested)))
    for (number, repeat), answer in zip(tasks, answers, strict=True):
        places = folds.assignment[repeat, tested] == number
        scores[repeat, places], predicted[repeat, places] = answer.scores, answer.predicted
    chosen = Counter(name for part in names for name in part)
    return HeldOut(
        recipe.key,
        recipe.title,
        tested,
        scores,
        predicted[0],
        turn=recipe.turn,
        probabilities=recipe.probabilities and bool(outcome.classes),
        features=max(widths),
        converged=all(answer.converged for answer in answers),
        selection=recipe.selection.title if recipe.selection else "",
        tuned=recipe.tune or recipe.is_auto,
        choices=choices[: folds.count],
        chosen=tuple((name, count / len(tasks)) for name, count in chosen.most_common()),
        notices=(
            *fit_notices(recipe, answers),
            *(recipe.selection.notices if recipe.selection else ()),
            *_inside_the_folds(recipe),
            *_unseen_categories(dataset.features, folds),
        ),
        automatic=() if recipe.is_auto else _automatic(choices, answers),
        hazards=tuple(answer.hazard for answer in answers[: folds.count] if answer.hazard),
    )


def _automatic(choices: Sequence[LearnerChoice], answers: Sequence[Answer]) -> Automatic:
    taken: dict[str, set[Any]] = {}
    for choice, answer in zip(choices, answers, strict=True):
        asked = dict(settled(LEARNERS[choice.key].parameters, choice.fixed))
        for name, value in answer.automatic:
            if name in asked and asked[name] in (None, "auto"):
                taken.setdefault(name, set()).add(value)
    return tuple((name, tuple(sorted(values))) for name, values in taken.items())


def predict_inner(
    dataset: Dataset, folds: Folds, recipe: Recipe, held_out: HeldOut
) -> list[InnerPredictions]:
    """Cross-validate again within each fold's training samples, with the settings it chose."""
    task = partial(_inner_of_fold, dataset, folds, recipe)
    chosen = list(enumerate(held_out.choices))
    return send_tasks(task, chosen, "Running the inner folds", dataset.features.values.size)


def _inner_of_fold(
    dataset: Dataset, folds: Folds, recipe: Recipe, task: tuple[int, LearnerChoice]
) -> InnerPredictions:
    number, choice = task
    return inner_predictions_of(prepare_fold(dataset, folds, recipe, folds.fold(number)), choice)


def inner_predictions_of(prepared: PreparedFold, choice: LearnerChoice) -> InnerPredictions:
    prepared = prepared.rotated([[choice]])
    y, inner = prepared.training.y, prepared.inner_folds
    scores = [prepared.inner_answers([[choice]], y, fold)[0].scores for fold in inner]
    tested = np.concatenate([fold.test for fold in inner])
    weights = prepared.folds.weights(prepared.outcome, prepared.train[tested])
    return InnerPredictions(y[tested], np.concatenate(scores), weights)


def _selected_once(dataset: Dataset, folds: Folds, recipe: Recipe) -> Dataset:
    prepared = prepare_fold(dataset, folds, recipe, folds.everything)
    reduction = prepared.select(prepared.training.y)
    assert reduction is not None
    kept, features = np.unique(prepared.fitted.sources[reduction.columns]), dataset.features
    levels = {at: features.levels[c] for at, c in enumerate(kept.tolist()) if c in features.levels}
    chosen = Features(features.named(kept), features.values[:, kept], levels, features.measured)
    return replace(dataset, features=chosen)


def fit_notices(recipe: Recipe, answers: Sequence[Answer]) -> tuple[Notice, ...]:
    """Of fits that stopped early, or whose likelihood had no maximum."""

    def where(count: int) -> str:
        return f" in {count:,} of {len(answers):,} fits" if len(answers) > 1 else ""

    notices = []
    if stopped := sum(not answer.converged for answer in answers):
        text = f"{recipe.title} did not converge{where(stopped)}, so its scores are not to be "
        notices.append(Notice(NoticeKind.NOT_CONVERGED, f"{text}relied on. {recipe.remedy}"))
    if separated := sum(answer.separated for answer in answers):
        text = (
            f"Firth’s estimate was used{where(separated)}, since the features separate some "
            "training samples perfectly and the plain likelihood has no maximum."
        )
        notices.append(Notice(NoticeKind.SEPARATION, text))
    return tuple(notices)


def _inside_the_folds(recipe: Recipe) -> list[Notice]:
    text = "The features were selected afresh in each fold, without its held-out samples."
    is_selected = recipe.selection and recipe.selection.uses_outcome
    return [Notice(NoticeKind.SELECTION, text)] if is_selected else []


def _unseen_categories(features: Features, folds: Folds) -> list[Notice]:
    """A category is unseen when all its samples are held out together."""
    used = folds.assignment[0] != UNUSED
    numbers, found = folds.assignment[0, used], []
    for feature, levels in features.levels.items():
        codes = features.values[used, feature]
        known = ~np.isnan(codes)
        lowest, highest = np.full(len(levels), folds.count), np.full(len(levels), -1)
        np.minimum.at(lowest, codes[known].astype(np.intp), numbers[known])
        np.maximum.at(highest, codes[known].astype(np.intp), numbers[known])
        unseen = np.flatnonzero((lowest == highest) & (lowest >= 0))
        found += [f"{features.names[feature]} = {levels[code]}" for code in unseen]
    text = (
        f"{listed(found, 3)} occurred in held-out samples but not in training, and counted as "
        "none of the known categories."
    )
    return [Notice(NoticeKind.UNSEEN_CATEGORY, text)] if found else []
