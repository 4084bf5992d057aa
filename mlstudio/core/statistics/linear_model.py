"""One linear model for each feature, with its own weights and gaps, all fitted at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import each_strip, group_means, group_sums, ratio, strips

_ALIASED = 1e-9  # The share of a column's squares that those before it leave unexplained.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A row per observation. Each block has its own level, which takes no column."""

    adjusting: Floats
    # What is tested: an indicator for each level but the first, or one number with a slope.
    tested: Floats
    blocks: Ints
    levels: Ints | None = None  # Of each observation; None for a slope.

    @classmethod
    def of(cls, y: Floats, classes: int, blocks: Ints | None = None) -> "LinearModel":
        """Of so many classes, or of a number if there are none."""
        blocks = np.zeros(len(y), np.intp) if blocks is None else blocks
        tested = indicators(y, classes) if classes else (y - y.mean())[:, None]
        return cls(np.empty((len(y), 0)), tested, blocks, y.astype(np.intp) if classes else None)

    @cached_property
    def columns(self) -> Floats:
        return np.c_[self.adjusting, self.tested]

    @cached_property
    def squares(self) -> Floats:
        return self.columns**2

    @property
    def level_count(self) -> int:
        return self.tested.shape[1] + 1

    @property
    def is_plain(self) -> bool:
        return not (self.adjusting.size or self.blocks.any())

    def level_sums(self, x: Floats) -> Floats:
        """Levels by columns."""
        assert self.levels is not None
        sums = group_sums(x, self.levels)
        return np.pad(sums, ((0, self.level_count - len(sums)), (0, 0)))

    @cached_property
    def normal(self) -> Floats:
        """The normal equations of a feature with no gaps and no weights."""
        sums = group_sums(self.columns, self.blocks)
        return self.columns.T @ self.columns - sums.T @ (sums / np.bincount(self.blocks)[:, None])

    @property
    def smallest_group(self) -> float:
        """How many observations the least replicated part rests on: 1 / the highest leverage."""
        if self.is_plain and self.levels is not None:
            sizes = np.bincount(self.levels)
            return float(sizes[sizes > 0].min())
        within = self.columns - group_means(self.columns, self.blocks)[self.blocks]
        leverages = (within * np.linalg.pinv(within, _ALIASED).T).sum(axis=1)
        return float(1 / (leverages + 1 / np.bincount(self.blocks)[self.blocks]).max())

    @cached_property
    def freedom(self) -> tuple[int, int]:
        """Of what is tested, and of the residuals."""
        solved = Solved(np.zeros((len(self.blocks), 1)), self)
        return int(solved.used[self.adjusting.shape[1] :].sum()), int(solved.freedom[0])


def indicators(codes: Floats, count: int) -> Floats:
    """Of all levels but the first."""
    return (codes[:, None] == np.arange(1, count)).astype(float)


class Solved:
    """Weighted least squares by Goodnight's (1979) sweeps, which pass over aliased columns."""

    def __init__(self, x: Floats, model: LinearModel, weights: Floats | None = None) -> None:
        self.model, columns, blocks = model, model.columns, model.blocks
        missing = np.isnan(x)
        gapped = missing.any()
        # Without gaps or weights one column stands for all.
        self.known = 1.0 - missing if gapped else np.ones((len(x), 1))
        self.weights = self.known if weights is None else weights * self.known
        self._is_even = weights is None and not gapped
        self.x = np.where(missing, 0, x) if gapped else x
        in_blocks = group_sums(self.weights, blocks)
        self._shares = 1 / np.where(in_blocks > 0, in_blocks, np.inf)
        centred = self.x - (means := self._block_means(self.x))
        weighted = self._weighted(centred)
        total = np.einsum("ij,ij->j", centred, weighted)
        is_noise = total <= in_blocks.sum(axis=0) * (_ROUNDING * abs(means).max(axis=0)) ** 2
        self.total = np.where(is_noise, np.nan, total)
        self.coefficients = columns.T @ weighted
        self._swept = self._normal()
        self.gains = np.zeros_like(self.coefficients)
        self.used = np.zeros(self._swept.shape[1:], bool)
        for at, size in enumerate(model.squares.T @ self.weights):
            self._sweep(at, _ALIASED * size)
        self.freedom = self.known.sum(axis=0) - (in_blocks > 0).sum(axis=0) - self.used.sum(axis=0)

    def _weighted(self, x: Floats) -> Floats:
        return x if self._is_even else x * self.weights

    def _block_means(self, x: Floats) -> Floats:
        blocks = self.model.blocks
        means = group_sums(self._weighted(x), blocks) * self._shares
        return means[blocks] if len(means) > 1 else means

    def _normal(self) -> Floats:
        if self._is_even:
            return self.model.normal[..., None].copy()
        columns, blocks = self.model.columns, self.model.blocks
        sums, squares = [], []
        for column in columns.T:
            weighted = column[:, None] * self.weights
            sums.append(group_sums(weighted, blocks))
            squares.append(columns.T @ weighted)
        return np.array(squares) - np.einsum("abj,cbj->acj", sums * self._shares, np.array(sums))

    def _sweep(self, at: int, least: Floats) -> None:
        swept, right = self._swept, self.coefficients
        column, own = swept[at].copy(), right[at].copy()
        self.used[at] = used = column[at] > least
        inverse = 1 / np.where(used, column[at], np.inf)
        step = column * inverse
        self.gains[at] = own**2 * inverse
        right -= step * own
        right[at] = own * inverse
        swept -= step[:, None] * column
        swept[at] = swept[:, at] = np.where(used, step, column)
        swept[at, at] = -inverse

    @property
    def fitted(self) -> Floats:
        explained = self.model.columns @ self.coefficients
        return explained + self._block_means(self.x - explained)

    @property
    def variance(self) -> Floats:
        left = self.total - self.gains.sum(axis=0)
        return ratio(left * (left > _ROUNDING * self.total), self.freedom)

    def extremes(self) -> Ints:
        """Each feature's highest and lowest level, among those in which it was measured."""
        model = self.model
        estimates = np.pad(self.coefficients[model.adjusting.shape[1] :], ((1, 0), (0, 0)))
        seen = model.level_sums(self.known) > 0
        return np.array([np.where(seen, e, -np.inf).argmax(0) for e in (estimates, -estimates)])

    def difference(self, sides: Ints) -> Floats:
        """One level less another, and its variance per unit of the residuals'. NaN if aliased."""
        first = self.model.adjusting.shape[1]
        levels = np.arange(1, self.model.level_count)[:, None]
        contrast = (levels == sides[0]) * 1.0 - (levels == sides[1])
        used = self.used[first:]
        through = np.einsum("a...,ab...->b...", contrast * used, self._swept[first:, first:])
        unknown = (~used & (abs(contrast - through) > 1e-6)).any(axis=0)
        size = (contrast * self.coefficients[first:]).sum(axis=0)
        variance = -(through * contrast * used).sum(axis=0)
        return np.where(unknown, np.nan, np.broadcast_arrays(size, variance))


@dataclass(frozen=True, eq=False)
class Fit:
    """Features are on the last axis."""

    variance: Floats  # Of the residuals.
    freedom: Floats
    total: Floats  # The sum of squares within blocks; NaN for a feature that does not vary.
    explained: Floats  # By what is tested, beyond all else.
    tested_freedom: Floats
    sides: Ints  # Two rows: the levels of the first difference.
    differences: Floats
    unscaled: Floats  # The variance of each, per unit of the residuals'.


def fit(
    x: Floats,
    model: LinearModel,
    sides: tuple[int, int] | None = (1, 0),
    pairs: tuple[tuple[int, int], ...] = (),
    weigh: Callable[[slice], Floats] | None = None,
) -> Fit:
    """With the difference between `sides`, or else between the extremes, and then of `pairs`."""

    def of_part(part: slice) -> Floats:
        solved = Solved(np.asarray(x[:, part], float), model, weigh(part) if weigh else None)
        ends = solved.extremes() if sides is None else np.array(sides)[:, None]
        found = np.array([solved.difference(np.asarray(each)) for each in (ends, *pairs)])
        first = model.adjusting.shape[1]
        tested = solved.gains[first:].sum(axis=0), solved.used[first:].sum(axis=0)
        rows = solved.variance, solved.freedom, solved.total, *tested, *ends
        return np.array(np.broadcast_arrays(*rows, *found[:, 0], *found[:, 1]))

    def of_strip(strip: slice) -> Floats:
        # With many columns, the equations take more room than the values.
        parts = strips(model.columns.shape[1] ** 2 // 10, strip.stop - strip.start)
        return np.hstack(
            [of_part(slice(strip.start + p.start, strip.start + p.stop)) for p in parts]
        )

    rows = np.hstack(each_strip(of_strip, x, least=3))
    variance, freedom, total, explained, tested = rows[:5]
    sizes, unscaled = np.split(rows[7:], 2)
    return Fit(variance, freedom, total, explained, tested, rows[5:7].astype(int), sizes, unscaled)
