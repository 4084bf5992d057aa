"""Short descriptions of columns: missing cells, histograms and boxes."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import each_strip, extremes
from mlstudio.core.table import Table

BINS = 16
_MOST_ROWS_BINNED = 20_000  # A histogram the size of a word looks the same with more.


@dataclass(frozen=True, eq=False)
class ColumnSummaries:
    missing: Ints
    lowest: Floats
    highest: Floats
    histograms: Ints  # Columns by bins. Up to `BINS` categories get a bin each.


@dataclass(frozen=True)
class Box:
    """Tukey's: the whiskers end at the last values within 1.5 box lengths."""

    count: int
    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float


def summarise(table: Table) -> ColumnSummaries:
    values = table.values
    lowest, highest = extremes(values)
    width = np.where(highest > lowest, (highest - lowest) / BINS, 1)
    width[[column for column, levels in table.levels.items() if len(levels) <= BINS]] = 1

    def of_strip(strip: slice) -> Ints:
        own = values[:, strip]
        bins = (own[:: max(1, len(own) // _MOST_ROWS_BINNED)] - lowest[strip]) / width[strip]
        bins = np.fmin(np.minimum(bins, BINS - 1), BINS).astype(np.intp)  # Missing goes last.
        bins += np.arange(own.shape[1]) * (BINS + 1)
        counts = np.bincount(bins.ravel("K"), minlength=own.shape[1] * (BINS + 1))
        return np.c_[counts.reshape(-1, BINS + 1)[:, :BINS], np.isnan(own).sum(axis=0)]

    found = np.vstack(each_strip(of_strip, values, least=8))
    return ColumnSummaries(found[:, BINS].copy(), lowest, highest, found[:, :BINS].copy())


def box(values: Floats) -> Box | None:
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    lower, median, upper = np.quantile(known, (0.25, 0.5, 0.75))
    reach = 1.5 * (upper - lower)
    within = known[(known >= lower - reach) & (known <= upper + reach)]
    return Box(len(known), within.min(), lower, median, upper, within.max())


def group_spreads(x: Floats, y: Floats, groups: Ints) -> dict[int, tuple[Floats, Floats]]:
    """The mean and covariance in the plane of each group with three or more points."""
    known = (groups >= 0) & ~np.isnan(x) & ~np.isnan(y)
    if not known.all():
        x, y, groups = x[known], y[known], groups[known]
    counts = np.bincount(groups)
    means = np.array([np.bincount(groups, values) for values in (x, y)]) / counts.clip(1)
    dx, dy = x - means[0][groups], y - means[1][groups]
    xx, xy, yy = (np.bincount(groups, product) for product in (dx * dx, dx * dy, dy * dy))
    covariances = np.array([[xx, xy], [xy, yy]]) / (counts - 1).clip(1)
    return {g: (means[:, g], covariances[..., g]) for g in np.flatnonzero(counts >= 3).tolist()}
