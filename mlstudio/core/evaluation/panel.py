"""A panel to take to the bench: its members, their stand-ins, and what each size is worth."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.assessment import Assessment, assess
from mlstudio.core.evaluation.cross_validation import (
    ScoredFold,
    fold_tasks,
    gathered,
    run_with,
    scored,
)
from mlstudio.core.evaluation.folds import Folds
from mlstudio.core.evaluation.prepared_fold import prepare_fold
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.preparation.fitting import FittedPreparation
from mlstudio.core.work import advising, report, send_tasks

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30)
ALIKE = 0.6  # The least correlation of a stand-in with the member that it could replace.
_MOST_STAND_INS = 3


@dataclass(frozen=True, eq=False)
class Panel:
    names: tuple[str, ...]  # Chosen on all the samples, the heaviest first.
    chosen_in: Floats  # The share of the folds whose own panel had it.
    stand_ins: tuple[tuple[tuple[str, float], ...], ...]  # Other features, and their correlations.
    size: int  # As asked for.
    sizes: tuple[int, ...]
    scores: tuple[Assessment, ...]  # Of each size, chosen afresh in every fold.
    with_all: Assessment  # Of the same learner on all the features.


def find_panel(dataset: Dataset, folds: Folds, recipe: Recipe) -> Panel:
    assert recipe.selection
    features = dataset.features
    size = min(recipe.selection.count, len(features.names))
    recipe = replace(recipe, ranks_only=True)
    sizes = sorted({size, *(each for each in _SIZES if each <= len(features.names))})
    recipe.check_size(dataset, folds)
    task, tasks = partial(_of_fold, dataset, folds, recipe, sizes), fold_tasks(folds)
    with advising(recipe.advice):
        found = send_tasks(task, tasks, "Trying panels of each size", features.values.size)
    *scores, with_all = (
        assess(dataset, folds, gathered(dataset, folds, recipe, results))
        for results in zip(*found, strict=True)
    )
    report("Choosing the panel on all samples")
    prepared = prepare_fold(dataset, folds, recipe, folds.everything)
    assert prepared.selector
    (members,) = prepared.selector.panels(prepared.training.y, [size])
    names, chosen = features.named(members), dict(scores[sizes.index(size)].chosen)
    return Panel(
        names,
        np.array([chosen.get(name, 0.0) for name in names]),
        _stand_ins(prepared.selector.tamed, prepared.fitted, members),
        size,
        tuple(sizes),
        tuple(scores),
        with_all,
    )


def _of_fold(
    dataset: Dataset, folds: Folds, recipe: Recipe, sizes: list[int], task: tuple[int, int]
) -> list[ScoredFold]:
    """One path gives every size."""
    fold = folds.fold(*task)
    prepared = prepare_fold(dataset, folds, recipe, fold)
    outcomes, selector = prepared.outcome.values, prepared.selector
    assert selector
    panels = selector.panels(prepared.training.y, sizes)
    return [
        scored(prepared, run_with(prepared, fold, outcomes, kept))
        for kept in (*map(selector.of_features, panels), None)
    ]


def _stand_ins(
    x: Floats, fitted: FittedPreparation, members: Ints
) -> tuple[tuple[tuple[str, float], ...], ...]:
    """The numeric features outside the panel that follow each member most closely."""
    sources, found = fitted.sources[: fitted.numeric_count], []
    x, outside = x[:, : len(sources)], ~np.isin(sources, members)
    for member in members:
        # A category has no column here, and so no stand-in.
        alike = x[:, sources == member].sum(axis=1) @ x / len(x) * outside
        best = np.argsort(-abs(alike), kind="stable")[:_MOST_STAND_INS]
        found.append(
            tuple((fitted.names[c], float(alike[c])) for c in best if abs(alike[c]) >= ALIKE)
        )
    return tuple(found)
