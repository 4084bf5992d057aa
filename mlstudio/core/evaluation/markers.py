"""An existing column judged as it stands: higher values speak for the positive class."""

from dataclasses import replace

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.dataset import Dataset
from mlstudio.core.evaluation.decisions import preset_decisions
from mlstudio.core.evaluation.folds import Folds, outcome_of
from mlstudio.core.evaluation.held_out import HeldOut, Rehearsal
from mlstudio.core.evaluation.schemes import Rule, Threshold
from mlstudio.core.messages import InputError, Notice, counted
from mlstudio.core.table import Kind, Table


def marker_values(table: Table, name: str) -> Floats:
    """A number per row. Of two categories, the later by name is the higher."""
    column = table.position(name)
    if table.kinds[column] is not Kind.NUMBER and len(table.levels[column]) != 2:
        raise InputError(
            f"“{table.names[column]}” holds words, which have no order. A marker must be a column "
            "of numbers, or of two categories."
        )
    return table.values[:, column]


def judge_marker(dataset: Dataset, folds: Folds, values: Floats, name: str) -> HeldOut:
    """A marker has no decision of its own, so it gets Youden's threshold, chosen in the folds."""
    outcome = outcome_of(dataset)
    if not outcome.classes:
        raise InputError(
            f"A marker tells classes apart, but “{outcome.name}” is a number. Choose an outcome "
            "with classes."
        )
    tested = folds.tested
    positions = tested[~np.isnan(values[tested])]
    rehearsals = marker_rehearsals(dataset, folds, values)
    if not len(positions) or not all(len(rehearsal.y) for rehearsal in rehearsals):
        raise InputError(f"“{name}” is missing for nearly all samples. Choose another marker.")
    lacking = len(tested) - len(positions)
    text = f"“{name}” is judged without the {counted(lacking, 'sample')} where it is missing."
    scores = marker_scores(dataset, values[positions])[None]
    notices = (Notice("missing", text, (name,)),) if lacking else ()
    held_out = HeldOut(name, name, positions, scores, np.empty(0), np.nan, notices=notices)
    youden = preset_decisions(dataset, folds, held_out, rehearsals, Threshold(Rule.YOUDEN), 1)
    return replace(held_out, predicted=youden.called.astype(float), turn=youden.threshold)


def marker_rehearsals(dataset: Dataset, folds: Folds, values: Floats) -> list[Rehearsal]:
    trains = (folds.fold(number).train for number in range(folds.count))
    return [marker_rehearsal(dataset, folds, values, train) for train in trains]


def marker_rehearsal(dataset: Dataset, folds: Folds, values: Floats, train: Ints) -> Rehearsal:
    outcome = outcome_of(dataset)
    known = train[~np.isnan(outcome.values[train] + values[train])]
    scores = marker_scores(dataset, values[known])
    return Rehearsal(outcome.values[known], scores, folds.weights(outcome, known))


def marker_scores(dataset: Dataset, values: Floats) -> Floats:
    outcome = outcome_of(dataset)
    return np.outer(values, np.where(np.arange(len(outcome.classes)) == outcome.positive, 1, -1))
