"""Boosting's trees from binned features. One sparse product sums the bins of a whole level."""

from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.learners.growing import Trees

_CUTS, _GRIDS = 32, 4  # Rounds take turns with interleaved grids. The last cut parts nothing.


class Binning:
    """Tries a few cuts of every feature, which lie closer together in the tails."""

    def __init__(self, x: Floats, depth: int) -> None:
        (self.count, self.width), self.depth = x.shape, depth
        shares = np.sin(np.linspace(0, np.pi / 2, (_CUTS - 1) * _GRIDS + 2)[1:-1]) ** 2
        self.cuts = np.full((self.width, _CUTS * _GRIDS), np.inf)
        self.bins = np.empty(x.T.shape, np.uint8)  # How many of all grids' cuts a value is above.
        for column, cuts, bins in zip(x.T, self.cuts, self.bins, strict=True):
            levels, codes, sizes = np.unique(column, return_inverse=True, return_counts=True)
            middles = np.append((levels[:-1] + levels[1:]) / 2, np.inf)
            cuts[: len(shares)] = middles[np.searchsorted(sizes.cumsum(), shares * self.count)]
            bins[:] = np.searchsorted(cuts, levels)[codes]
        self.grids = [self._indicators(grid) for grid in range(_GRIDS)]

    def _indicators(self, grid: int) -> Any:
        """(Cuts by features) by samples: 1 at the highest cut that a value is above, if any."""
        from scipy.sparse import csc_array

        passed = (self.bins.T + _GRIDS - 1 - grid) // _GRIDS
        cells = ((passed.astype("i4") - 1) * self.width + np.arange(self.width, dtype="i4"))[
            passed > 0
        ]
        ends = np.r_[0, np.count_nonzero(passed, axis=1).cumsum()].astype("i4")
        return csc_array((np.ones(len(cells), "f4"), cells, ends), (_CUTS * self.width, self.count))

    def _above_cuts(self, grid: int, sums: Floats, nodes: Ints, size: int) -> Floats:
        """The weights and the targets of `size` nodes above each cut: 2 by nodes by cuts."""
        spread = np.zeros(self.count * 2 * size, "f4")
        places = np.arange(self.count) * (2 * size) + nodes
        spread[places], spread[places + size] = sums
        in_bins = self.grids[grid] @ spread.reshape(self.count, -1)
        above = np.tri(_CUTS, dtype="f4").T @ in_bins.reshape(_CUTS, -1)
        return above.reshape(-1, 2, size).transpose(1, 2, 0).copy()

    def grow(self, sums: Floats, turn: int) -> tuple[Trees, Floats]:
        """From weights and weighted targets, each trees by samples; with the samples' values."""
        grid, levels, size = turn % _GRIDS, list[Any](), sums.shape[1]
        nodes, rows = np.arange(size).repeat(self.count).reshape(size, -1), np.arange(self.count)
        totals, above = sums.sum(axis=2), self._above_cuts(grid, sums, nodes, size)
        for level in range(1, self.depth + 1):
            best, totals = _best_cuts(totals, above)
            features, cuts = best % self.width, best // self.width * _GRIDS + grid
            jumps = np.arange(size, 2 * size)
            levels.append((features, self.cuts[features, cuts], jumps, np.zeros((size, 1))))
            goes_up = self.bins.take((features * self.count)[nodes] + rows) > cuts[nodes]
            if level < self.depth:  # One child's sums are the parent's less the other's.
                upper = self._above_cuts(grid, sums * goes_up, nodes, size)
                above = np.stack([above - upper, upper], axis=2).reshape(2, 2 * size, -1)
            nodes, size = 2 * nodes + goes_up, 2 * size
        values, none = totals[1] / (totals[0] + 1), np.zeros(size, int)
        levels.append((none, np.full(size, np.inf), none, values[:, None]))
        return Trees.of(levels), values[nodes]


def _best_cuts(totals: Floats, above: Floats) -> tuple[Ints, Floats]:
    """Each node's cut with the most gain, and the totals of the children that it makes."""
    sides = np.stack([totals[..., None] - above, above], axis=2)
    gains = (sides[1] ** 2 / (sides[0] + 1)).sum(axis=1)
    gains[:, -1] *= 1.0001  # A cut has to beat no cut by more than rounding.
    best = gains.argmax(axis=1)
    return best, np.take_along_axis(sides, best[None, :, None, None], axis=3).reshape(2, -1)
