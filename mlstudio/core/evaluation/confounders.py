"""What else could explain a score: what a column reaches alone, and the model within it."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import block, by_strips, group_means, spread_rows
from mlstudio.core.dataset import Dataset, Term
from mlstudio.core.evaluation.folds import Folds, outcome_of
from mlstudio.core.evaluation.headline import auc_headline
from mlstudio.core.evaluation.held_out import HeldOut
from mlstudio.core.measurement import is_undetected
from mlstudio.core.splits import deal, renumbered, units_per_class
from mlstudio.core.statistics import auc
from mlstudio.core.statistics.batches import auc_alone, strata_of
from mlstudio.core.statistics.estimate import Estimate

GAPS = "(gaps)"  # In place of a column: which cells are missing.
_MOST = 6
_LEAST_AUC, _LEAST_OF_GAPS = 0.6, 0.7
_MOST_ROWS = 5_000


@dataclass(frozen=True)
class Confounder:
    column: str
    alone: float  # Its own AUC.
    within: Estimate  # The model's, among samples that are alike in it.
    is_taken_out: bool = False  # The headline is within it already.


def confounders(
    dataset: Dataset, folds: Folds, held_out: HeldOut, headline: Estimate
) -> tuple[Confounder, ...]:
    """The strongest first."""
    outcome, positions = outcome_of(dataset), held_out.positions
    if not (outcome.classes and held_out.converged):
        return ()
    y, found = outcome.values[positions], []
    taken_out = {name for notice in folds.batches.notices for name in notice.columns}
    rivals = [(term, _alone(term.of(positions), y)) for term in dataset.rivals[:_MOST]]
    if not held_out.is_marker:
        rivals += _gaps(dataset, folds, positions)
    for term, alone in rivals:
        if term.name in taken_out:
            found.append(Confounder(term.name, alone, headline, is_taken_out=True))
        elif alone >= _LEAST_AUC:
            within = auc_headline(outcome, folds, held_out, strata_of(term)).estimate
            found.append(Confounder(term.name, alone, within))
    return tuple(sorted(found, key=lambda each: -each.alone))


def _alone(term: Term, y: Floats) -> float:
    """A quantity is taken in whichever direction suits it."""
    known = ~np.isnan(term.values)
    if term.levels or len(np.unique(y[known])) != 2:
        return auc_alone(strata_of(term), y)
    area = auc.pairs(term.values[known], y[known] == y[known].max()).auc
    return max(area, 1 - area)


def _gaps(dataset: Dataset, folds: Folds, positions: Ints) -> list[tuple[Term, float]]:
    """Each sample's class as other folds would guess it from its missing cells alone."""
    outcome, values = outcome_of(dataset), dataset.features.values
    rows = positions[spread_rows(len(positions), _MOST_ROWS)]
    columns = np.flatnonzero(by_strips(lambda x: np.isnan(x[rows]).sum(axis=0), values))
    classes = renumbered(outcome.strata[rows])
    if not len(columns) or np.bincount(classes).min() < 5:
        return []
    x = block(values, rows, columns[spread_rows(len(columns), 2_000)])
    gaps = 1.0 * (np.isnan(x) & ~is_undetected(x))  # What is below detection was measured.
    dealt = deal(classes, folds.units[rows], 5, (0, 6))
    scores = np.zeros((len(rows), classes.max() + 1))
    for fold in range(dealt.max() + 1):
        train = dealt != fold
        if len(np.unique(classes[train])) < scores.shape[1]:
            return []
        rates = group_means(gaps[train], classes[train])
        scores[~train] = (gaps[~train] - rates.mean(axis=0)) @ (rates - rates.mean(axis=0)).T
    alone = auc.mean_auc(scores, classes * 1.0, range(scores.shape[1]), dealt)
    by_chance = np.sqrt(1 / (3 * units_per_class(folds.units[rows], classes, 1).min()))
    if not alone >= max(_LEAST_OF_GAPS, 0.5 + 1.5 * by_chance):
        return []
    guesses = np.full(len(outcome.values), np.nan)
    guesses[rows] = scores.argmax(axis=1)
    return [(Term(GAPS, guesses, outcome.classes), alone)]
