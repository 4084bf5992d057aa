"""Filling missing cells from training samples."""

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.features.columns import block, medians, spread_rows

NEIGHBOURS = 5
MOST_DONORS = 2_000  # Keeps the work linear in the number of samples.


def fill_with_medians(x: Floats, training: Floats) -> None:
    """Only the columns that have a gap need a median, and most have none."""
    missing = np.isnan(x)
    gapped = np.flatnonzero(missing.any(axis=0))
    if len(gapped):
        fill = np.zeros(x.shape[1])
        fill[gapped] = medians(block(training, columns=gapped))
        np.copyto(x, fill, where=missing)


def fill_from_neighbours(x: Floats, training: Floats) -> None:
    """The mean of the nearest training samples that have the value, by distance in z-scores."""
    gapped = np.flatnonzero(np.isnan(x).any(axis=1))
    if not len(gapped):
        return
    centre, spread = np.nanmean(training, axis=0), np.nanstd(training, axis=0)
    donors = training[spread_rows(len(training), MOST_DONORS)]
    scaled = (donors - centre) / spread
    for rows in np.array_split(gapped, len(gapped) // 500 + 1):
        nearest_first = np.argsort(_distances((x[rows] - centre) / spread, scaled))
        x[rows] = _borrowed(x[rows], donors, nearest_first, centre)


def _distances(a: Floats, b: Floats) -> Floats:
    """Mean squared difference over the features that both samples have."""
    has_a, has_b = 1.0 - np.isnan(a), 1.0 - np.isnan(b)
    a, b = np.nan_to_num(a), np.nan_to_num(b)
    shared = has_a @ has_b.T
    squares = (a * a) @ has_b.T + has_a @ (b * b).T - 2 * a @ b.T
    return np.where(shared > 0, squares / np.maximum(shared, 1), np.inf)


def _borrowed(x: Floats, donors: Floats, nearest_first: Ints, otherwise: Floats) -> Floats:
    rows, columns = np.nonzero(np.isnan(x))
    totals, found = np.zeros(len(rows)), np.zeros(len(rows))
    wanting = np.arange(len(rows))
    for neighbour in nearest_first.T:
        offered = donors[neighbour[rows[wanting]], columns[wanting]]
        totals[wanting] += np.nan_to_num(offered)
        found[wanting] += ~np.isnan(offered)
        wanting = wanting[found[wanting] < NEIGHBOURS]
        if not len(wanting):
            break
    x[rows, columns] = np.where(found > 0, totals / np.maximum(found, 1), otherwise[columns])
    return x
