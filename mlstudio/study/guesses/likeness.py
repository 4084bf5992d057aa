"""Whether samples that share a column's value are alike: the one measure behind every guess."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import block, extremes, group_means, medians, spread_rows
from mlstudio.core.splits import renumbered
from mlstudio.study.guesses.profile import LOOKED_AT, Profile

Factor = Ints | Floats  # Whole-number codes of groups, or else a quantity.
SURE, LIKELY = 4.0, 2.3  # Standard errors.
_COMPARED = 200  # Features.
_FEW_GROUPS = 60
_WIDE = 20  # Features, for a sample's mean to be its loading.


@dataclass(frozen=True)
class Shift:
    """What a column does to the features."""

    z: float = 0.0  # The evidence, as a normal deviate.
    share: float = 0.0  # Of their variance: the intraclass correlation.
    is_broad: bool = False  # It surely moves many of them, as a batch does and a marker does not.


class Likeness:
    """An analysis of variance of many features at once, apart from the outcome.

    The pooled F has Box's (1954) degrees of freedom, so features that go together count as
    fewer. Their number is estimated as by Bai and Saranadasa (1996).
    """

    def __init__(
        self, profile: Profile, features: Sequence[int], outcome: Floats, classes: bool
    ) -> None:
        self._profile, self._features = profile, features
        self._known = np.flatnonzero(~np.isnan(outcome))
        self.outcome: Factor = np.nan_to_num(outcome).astype(np.intp) if classes else outcome

    @cached_property
    def columns(self) -> Ints:
        profile = self._profile
        among = profile.matrix if profile.is_matrix else self._features
        varied = profile.most_varied(among, 10 * _COMPARED)
        return varied[spread_rows(len(varied), _COMPARED)]

    def of(
        self,
        factor: Factor,
        given: Sequence[Factor] = (),
        units: Ints | None = None,
        apart_from: int = -1,
    ) -> Shift:
        """With the `given` factors taken out, and the rows of each of the `units` averaged.

        `apart_from` is the column that the factor comes from.
        """
        rows, columns = self._rows(factor), self.columns[self.columns != apart_from]
        if len(rows) < 4 or not len(columns):
            return Shift()
        x = _evened(block(self._profile.table.values, rows, columns))
        factors = [each[rows] for each in (self.outcome, *given, factor)]
        if units is not None:
            cells = renumbered(units[rows], np.unique(factors[0], return_inverse=True)[1])
            first = np.unique(cells, return_index=True)[1]
            x, factors = group_means(x, cells), [each[first] for each in factors]
        x = np.nan_to_num(x - group_means(x, np.zeros(len(x), np.intp)))
        # Uneven loading would drown a batch, unless it is what the batch does.
        views = [x, x - x.mean(axis=1, keepdims=True)] if len(columns) >= _WIDE else [x]
        return max((_shift(view, factors) for view in views), key=lambda shift: shift.z)

    def _rows(self, factor: Factor) -> Ints:
        """Of a large table, neighbours show small groups and a random draw shows large ones."""
        rows = self._known[self._known < len(factor)]  # It may be of the first rows only.
        rows = rows[~np.isnan(factor[rows])]
        if len(rows) > LOOKED_AT and not (_is_codes(factor) and factor.max() > len(rows) / 50):
            return np.sort(np.random.default_rng(0).choice(rows, LOOKED_AT, replace=False))
        return rows[:LOOKED_AT]


def _is_codes(factor: Factor) -> bool:
    return factor.dtype.kind == "i"


def _evened(x: Floats) -> Floats:
    """Amounts act by factors, so they are logged. Ranks would make effects seem to interact."""
    low, high = extremes(x)
    amounts = (low >= 0) & (high > 0)
    floors = medians(np.where(x[:, amounts] > 0, x[:, amounts], np.nan)) / 10
    x = np.array(x, float)
    x[:, amounts] = np.log(x[:, amounts] + floors)
    return x


def _shift(x: Floats, factors: Sequence[Factor]) -> Shift:
    """Of the last of the factors, beyond the others."""
    before, freedom = _residuals(x, factors[:-1])
    spread = np.sqrt((before**2).mean(axis=0))
    before = (before[:, spread > 1e-9] / spread[spread > 1e-9]).clip(-3, 3)
    after, left = _residuals(before, factors)
    if left < 2 or not (used := freedom - left) or not after.size:
        return Shift()
    errors = (after**2).sum(axis=0).clip(1e-9)
    gains = ((_residuals(before, factors[:-1])[0] ** 2).sum(axis=0) - errors).clip(0)
    products = after @ after.T if len(after) < after.shape[1] else after.T @ after
    squares = ((products**2).sum() - errors.sum() ** 2 / left) * left**2 / (left + 2) / (left - 1)
    worth = np.clip(errors.sum() ** 2 / max(squares, 1e-18), 1, min(len(errors), 10 * left))
    f = gains.sum() / errors.sum() * left / used
    z = float(deviate(f, used * worth, left * worth))
    moved = np.count_nonzero(deviate(gains / errors * left / used, used, left) > 1.645)
    size = len(x) / len(np.unique(factors[-1])) if _is_codes(factors[-1]) else len(x)
    is_broad = z > SURE and bool(moved >= max(3, len(errors) / 10))
    return Shift(z, (f - 1) / (f - 1 + size), is_broad)


def _residuals(x: Floats, factors: Sequence[Factor]) -> tuple[Floats, int]:
    """With their degrees of freedom. The factor of most groups is taken out by its means."""
    coded = [renumbered(each.astype(np.intp)) for each in factors if _is_codes(each)]
    *others, finest = sorted([np.zeros(len(x), np.intp), *coded], key=np.max)
    parts = [each[:, None] == np.arange(1, min(each.max(), _FEW_GROUPS) + 1) for each in others]
    numbers = (each[:, None] for each in factors if not _is_codes(each))
    design = np.hstack([np.empty((len(x), 0)), *parts, *map(np.nan_to_num, numbers)])
    x, rank = x - group_means(x, finest)[finest], 0
    if design.size:
        basis, sizes, _ = np.linalg.svd(design - group_means(design, finest)[finest], False)
        basis = basis[:, sizes > 1e-7]
        x, rank = x - basis @ (basis.T @ x), basis.shape[1]
    return x, len(x) - int(finest.max()) - 1 - rank


def deviate(f: Floats | float, above: float, below: float) -> Floats:
    """The normal deviate of an F ratio with these degrees of freedom (Paulson 1942)."""
    a, b, root = 2 / (9 * above), 2 / (9 * below), np.cbrt(f)
    return np.asarray(((1 - b) * root - (1 - a)) / np.sqrt(a + b * root**2))


def association(factor: Factor, outcome: Factor, rows: Ints) -> float:
    """How surely a column goes with the outcome in these rows, as a normal deviate."""
    rows = rows[~np.isnan(factor[rows])]
    if len(rows) < 4:
        return 0.0
    y = outcome[rows]
    x = y[:, None] == np.unique(y) if _is_codes(y) else y[:, None]
    (before, freedom), (after, left) = (_residuals(1.0 * x, by) for by in ([], [factor[rows]]))
    if not 0 < left < freedom:
        return 0.0
    f = ((before**2).sum() / max((after**2).sum(), 1e-9) - 1) * left / (freedom - left)
    width = max(1, x.shape[1] - 1)
    return float(deviate(max(f, 0), (freedom - left) * width, left * width))
