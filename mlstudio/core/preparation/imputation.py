"""Filling missing cells from training samples."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import block, by_strips, extremes, medians, spread_rows, strips
from mlstudio.core.measurement import Measurement, is_undetected
from mlstudio.core.messages import Notice, counted
from mlstudio.core.notices import NoticeKind
from mlstudio.core.preparation.step import AUTO, FittedStep, Given
from mlstudio.core.preparation.transforms import TRANSFORMS, Floored
from mlstudio.core.work import advising, run_tasks

NEIGHBOURS = 5
MOST_DONORS = 2_000  # Keeps the work linear in the number of samples.
_AT_ONCE = 250  # Samples.


@dataclass(frozen=True, eq=False)
class Filling(FittedStep):
    """Its words only name what a gap is filled with: categories have gaps too."""


def fill_gaps(given: Given, method: str) -> Filling:
    x, measured = given.x, given.features.measured
    if method == "neighbours":
        words = f"the mean of the {NEIGHBOURS} nearest samples"
        if len(x) > MOST_DONORS:
            words += f" among {MOST_DONORS:,} spread through the table"
        return Filling(words, Donors(x).fill, mixes_features=True)
    may_be_low = given.is_usual and measured in (Measurement.INTENSITIES, Measurement.LOGS)
    if method == "half-minimum" or (method == AUTO and may_be_low and _lie_in_the_faint(x)):
        halves = _half_minima(given, method)
        return Filling("half the feature’s minimum", partial(_fill_with, fill=halves))
    fill = by_strips(lambda strip: fill_with_medians(strip, strip), x)
    change = None if np.isnan(fill).all() else partial(_fill_with, fill=fill)
    return Filling("the feature’s median", change, is_applied=True)


def _half_minima(given: Given, method: str) -> Floats:
    """On the scale of the measurements. Half of a negative would be more."""
    lowest = extremes(given.x)[0]
    for at, step in enumerate(given.done):
        if isinstance(step, Floored):
            floors = step.floors
            for later in given.done[at:]:
                floors = floors if later.keeps is None or len(floors) == 1 else floors[later.keeps]
            # Nothing is less than a zero.
            return np.maximum(lowest - 1, np.log2(floors)) if step.zeros else lowest - 1
    if given.are_logs and method == AUTO:
        return lowest - 1
    if TRANSFORMS[given.transform].logged:
        return np.where(lowest == 0, 0, lowest - 1)
    return np.minimum(lowest, lowest / 2)


def _lie_in_the_faint(x: Floats) -> bool:
    """Whether gaps are far commoner in the lower half of the features, as when none was seen."""
    if not (gaps := by_strips(lambda strip: np.isnan(strip).sum(axis=0), x)).any():
        return False
    order = np.argsort(medians(x))
    faint, bright = (np.minimum(gaps, 3)[half].sum() for half in np.array_split(order, 2))
    return bool(faint > 1.5 * bright + 3 * np.sqrt(gaps.clip(0, 3).sum()))


@dataclass(frozen=True, eq=False, kw_only=True)
class BelowLimit(FittedStep):
    """Of cells that were below the limit of detection."""

    fill: Floats


def undetected_as_zero(given: Given, where: str) -> BelowLimit | None:
    """Of amounts. A logarithm then puts them below all that was detected."""
    is_asked = where == "low" and TRANSFORMS[given.transform].needs_amounts
    if not (is_asked and given.features.has_undetected):
        return None
    return replace(_placed(given.x, np.zeros(given.x.shape[1]), "zero"), notice=None)


def undetected_beyond(given: Given, where: str) -> BelowLimit | None:
    """Of other values, once they are normalised, so that it is one value in all samples."""
    is_asked = where == "low" and not TRANSFORMS[given.transform].needs_amounts
    if not (is_asked and (given.features.has_undetected or given.normalise == "reference")):
        return None
    return _beyond_the_detected(given.x, given.features.measured)


def _beyond_the_detected(x: Floats, measured: str) -> BelowLimit:
    """At half the least amount that was detected, on the values' own scale."""
    lowest, highest = extremes(x)
    if measured == Measurement.CT:
        return _placed(x, highest + 1, "one cycle after the feature’s latest")
    if measured == Measurement.LOGS:
        return _placed(x, lowest - 1, "one below the feature’s lowest logarithm")
    fill = np.where(lowest < 0, lowest - (highest - lowest) / 10, lowest / 2)
    return _placed(x, fill, "half the feature’s smallest value")


def with_undetected(values: Floats, measured: str, undetected: str) -> Floats:
    """One feature as a marker, of which only the order counts."""
    x = np.array(values[:, None], float)
    if undetected == "low" and (change := _beyond_the_detected(x, measured).change):
        change(x)
    return x[:, 0]


def _placed(x: Floats, fill: Floats, what: str) -> BelowLimit:
    def change(x: Floats) -> None:
        np.copyto(x, fill, where=is_undetected(x))

    if not (count := int(np.count_nonzero(is_undetected(x)))):
        return BelowLimit("", change, fill=fill)
    cells = counted(count, "value that was", "values that were")
    text = f"{cells} not detected {'counts' if count == 1 else 'count'} as {what}."
    words = f"Values that were not detected ({count:,}) were taken as {what}."
    return BelowLimit(words, change, notice=Notice(NoticeKind.UNDETECTED, text), fill=fill)


def _fill_with(x: Floats, fill: Floats) -> None:
    """One value for the gaps of each column."""
    np.copyto(x, fill, where=np.isnan(x))


def fill_with_medians(x: Floats, training: Floats) -> Floats:
    """Returns the medians, but NaN for the columns that had no gap and so needed none."""
    missing, fill = np.isnan(x), np.full(x.shape[1], np.nan)
    if len(gapped := np.flatnonzero(missing.any(axis=0))):
        fill[gapped] = medians(
            block(training, columns=gapped) if len(gapped) < len(fill) else training
        )
        np.copyto(x, fill, where=missing)
    return fill


class Donors:
    """Fills a gap with the mean of the nearest training samples that have the value."""

    def __init__(self, training: Floats) -> None:
        self.centre, self.spread = by_strips(
            lambda x: np.array([np.nanmean(x, axis=0), np.nanstd(x, axis=0)]), training
        )
        self.values = block(training, spread_rows(len(training), MOST_DONORS))

    def fill(self, x: Floats) -> None:
        def fill_some(rows: Ints) -> None:
            own = block(x, rows)
            self._lend(own, np.argsort(self._distances(own)))
            x[rows] = own

        gapped = np.flatnonzero(np.isnan(x).any(axis=1))
        parts = [gapped[first : first + _AT_ONCE] for first in range(0, len(gapped), _AT_ONCE)]
        with advising("Filling with the median takes a moment."):
            run_tasks(fill_some, parts, "Filling gaps from the nearest samples")

    def _distances(self, x: Floats) -> Floats:
        """Mean squared difference in z-scores, over the features that both samples have."""
        squares, shared = np.zeros((2, len(x), len(self.values)))
        for strip in strips(len(self.values), x.shape[1], least=200):
            a, b = (
                (z[:, strip] - self.centre[strip]) / self.spread[strip] for z in (x, self.values)
            )
            has_a, has_b = 1.0 - np.isnan(a), 1.0 - np.isnan(b)
            a[has_a == 0], b[has_b == 0] = 0, 0
            shared += has_a @ has_b.T
            squares += np.hstack([a * a, has_a, -2 * a]) @ np.hstack([has_b, b * b, b]).T
        squares[shared == 0] = np.inf
        return np.divide(squares, shared, out=squares)

    def _lend(self, x: Floats, nearest_first: Ints) -> None:
        columns, rows = np.nonzero(np.isnan(x.T))
        totals, found = np.zeros(len(rows)), np.zeros(len(rows))
        wanting = np.arange(len(rows))
        for neighbour in nearest_first.T:
            offered = self.values[neighbour[rows[wanting]], columns[wanting]]
            totals[wanting] += np.nan_to_num(offered)
            found[wanting] += ~np.isnan(offered)
            wanting = wanting[found[wanting] < NEIGHBOURS]
            if not len(wanting):
                break
        x[rows, columns] = np.where(found > 0, totals / np.maximum(found, 1), self.centre[columns])
