"""Running a recipe on every fold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Floats
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.evaluation.bench import Bench, prepared_bench
from mlstudio.core.evaluation.folds import UNUSED, Fold, Folds, outcome_of, rebalanced
from mlstudio.core.evaluation.held_out import HeldOut, Rehearsal
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.features.selection import Reduction
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.learners.model import Answer
from mlstudio.core.messages import Notice, counted, listed
from mlstudio.core.work import run_tasks


@dataclass(frozen=True, eq=False)
class FoldResult:
    choice: LearnerChoice
    answer: Answer
    kept: Reduction | None


def run_fold(bench: Bench, fold: Fold, outcomes: Floats) -> FoldResult:
    """Select, tune, fit and score. `outcomes` are the whole dataset's, real or permuted."""
    y = outcomes[bench.train]
    kept = bench.select(y)
    choice = bench.choose(y, kept)
    (answer,) = bench.answers([choice], y, kept)
    if bench.folds.one_at_a_time and bench.outcome.classes:
        even = rebalanced(bench.folds, Fold(bench.train, fold.test), outcomes, bench.recipe.seed)
        if not even.all():
            (fair,) = bench.part(np.flatnonzero(even), bench.test).answers([choice], y[even], kept)
            answer = Answer(fair.scores, answer.predicted, answer.converged and fair.converged)
    return FoldResult(choice, answer, kept)


def hold_out(dataset: Dataset, folds: Folds, recipe: Recipe) -> HeldOut:
    outcome, tested = outcome_of(dataset), folds.tested
    if recipe.select_once:
        dataset, recipe = _selected_once(dataset, folds, recipe), replace(recipe, selection=None)
    repeats = len(folds.assignment)
    scores = np.zeros((repeats, len(tested), max(1, len(outcome.classes))))
    predicted = np.zeros((repeats, len(tested)))

    def run(task: tuple[int, int]) -> tuple[LearnerChoice, bool, int, list[str]]:
        repeat, number = task
        fold = folds.fold(number, repeat)
        bench = prepared_bench(dataset, folds, recipe, fold)
        found = run_fold(bench.rotated(), fold, outcome.values)
        places = np.searchsorted(tested, fold.test)
        scores[repeat, places], predicted[repeat, places] = (
            found.answer.scores,
            found.answer.predicted,
        )
        columns = found.kept.columns if found.kept else None
        names = [] if columns is None else [bench.fitted.names[c] for c in columns]
        return found.choice, found.answer.converged, bench.training.width, names

    tasks = [(r, n) for r in range(repeats) for n in range(folds.assignment[r].max() + 1)]
    results = run_tasks(run, tasks, "Evaluating", dataset.features.values.size)
    choices, converged, widths, names = zip(*results, strict=True)
    chosen = Counter(name for part in names for name in part)
    return HeldOut(
        recipe.learner.key,
        recipe.title,
        tested,
        scores,
        predicted[0],
        turn=recipe.turn,
        probabilities=recipe.probabilities and bool(outcome.classes),
        features=max(widths),
        converged=all(converged),
        selection=recipe.selection.title if recipe.selection else "",
        tuned=recipe.tune or recipe.is_auto,
        choices=choices[: folds.count],
        chosen=tuple((name, count / len(tasks)) for name, count in chosen.most_common()),
        notices=(
            *_not_converged(recipe, converged),
            *(recipe.selection.notices if recipe.selection else ()),
            *_inside_the_folds(recipe),
            *_unseen_categories(dataset.features, folds),
        ),
    )


def rehearse(dataset: Dataset, folds: Folds, recipe: Recipe, held_out: HeldOut) -> list[Rehearsal]:
    """Cross-validate again within each fold's training samples, with the settings it chose."""

    def run(number: int) -> Rehearsal:
        bench = prepared_bench(dataset, folds, recipe, folds.fold(number))
        return rehearsal_of(bench, held_out.choices[number])

    return run_tasks(
        run, range(folds.count), "Running the inner folds", dataset.features.values.size
    )


def rehearsal_of(bench: Bench, choice: LearnerChoice) -> Rehearsal:
    bench = bench.rotated([[choice]])
    y, inner = bench.training.y, bench.inner_folds
    scores = [bench.inner_answers([[choice]], y, fold)[0].scores for fold in inner]
    tested = np.concatenate([fold.test for fold in inner])
    weights = bench.folds.weights(bench.outcome, bench.train[tested])
    return Rehearsal(y[tested], np.concatenate(scores), weights)


def _selected_once(dataset: Dataset, folds: Folds, recipe: Recipe) -> Dataset:
    bench = prepared_bench(dataset, folds, recipe, folds.everything)
    reduction = bench.select(bench.training.y)
    assert reduction is not None
    kept, features = np.unique(bench.fitted.sources[reduction.columns]), dataset.features
    levels = {at: features.levels[c] for at, c in enumerate(kept.tolist()) if c in features.levels}
    return replace(
        dataset, features=Features(features.named(kept), features.values[:, kept], levels)
    )


def _not_converged(recipe: Recipe, converged: Sequence[bool]) -> list[Notice]:
    if all(converged):
        return []
    text = (
        f"{recipe.title} did not converge in {converged.count(False)} of "
        f"{counted(len(converged), 'fit')}, so its scores are not to be reported. Scale the "
        "features, or try a simpler setting or another learner."
    )
    return [Notice("not-converged", text)]


def _inside_the_folds(recipe: Recipe) -> list[Notice]:
    text = "The features were selected afresh in each fold, without its held-out samples."
    return [Notice("selection", text)] if recipe.selection and recipe.selection.uses_outcome else []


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
    return [Notice("unseen-category", text)] if found else []
