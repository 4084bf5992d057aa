"""Many binary trees at once, a level at a time, so that few steps hold Python's lock."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.columns import strips

_UNIT = 2**30  # Running sums are kept in whole numbers, which NumPy adds up ten times as fast.
_BINS, _GRIDS = 32, 4


@dataclass(frozen=True, eq=False)
class Trees:
    count: int  # The first nodes are their roots.
    features: Ints
    cuts: Floats  # Infinite at a leaf.
    jumps: Ints  # From a node to the first of its two children; 0 at a leaf.
    values: Floats  # Nodes by targets.

    @classmethod
    def of(cls, levels: list[tuple[Ints, Floats, Ints, Floats]]) -> "Trees":
        return cls(len(levels[0][0]), *map(np.concatenate, zip(*levels, strict=True)))

    def leaves(self, x: Floats) -> Floats:
        """Their values, as trees by samples by targets."""
        cells, moving = x.ravel(), np.arange(self.count * len(x))
        at = ends = np.arange(self.count).repeat(len(x))
        rows = (moving - at * len(x)) * x.shape[1]
        while len(moving):
            for _ in range(3):
                at = at + self.jumps[at] + (cells[rows + self.features[at]] > self.cuts[at])
            ends[moving], going = at, np.flatnonzero(self.jumps[at])
            moving, at, rows = moving[going], at[going], rows[going]
        return self.values.take(ends, axis=0).reshape(self.count, len(x), -1)


def _dealt(width: int, tried: int, count: int, random: np.random.Generator) -> Ints:
    """`count` hands of `tried` features, from as many shuffled decks as that takes."""
    if count <= (hands := width // tried):
        return random.choice(width, (count, tried), replace=False)
    decks = random.permuted(np.tile(np.arange(width), (-(-count // hands), 1)), axis=1)
    return decks[:, : hands * tried].reshape(-1, tried)[:count]


class Sorting:
    """Tries every cut of `tried` features drawn for each node, by least squares (Breiman, 2001)."""

    def __init__(self, x: Floats, tried: int, depth: int | None, leaf: int, ridge: int = 0) -> None:
        self.cells, self.shape, self.tried = x.ravel("F"), x.shape, tried
        self.depth, self.leaf, self.ridge = depth, leaf, ridge  # Ridge is added to a node's weight.
        # Whole numbers in the order of the values. Adding 0 turns -0 into 0.
        bits = np.add(self.cells.clip(-1e38, 1e38), 0, dtype=np.float32).view(np.int32)
        self.ranks = bits ^ (bits >> 31 & 0x7FFFFFFF)

    def grow(self, rows: Ints, nodes: Ints, sums: Floats, random: np.random.Generator) -> Trees:
        """From entries: a sample, its tree, and in `sums` its weight and its weighted targets."""
        levels, (length, width) = list[Any](), self.shape
        while len(rows):
            totals, sizes = np.array([np.bincount(nodes, row) for row in sums]), np.bincount(nodes)
            means, tried = totals / totals[0], self.tried
            means[0] = 0  # Centred, the targets' running sums return to 0 at each node's end.
            whole = ((sums - sums[0] * means.take(nodes, axis=1)) * _UNIT).astype(np.int64)
            waiting = np.zeros(len(sizes), bool)
            waiting[nodes[whole[1:].any(axis=0)]] = len(levels) != self.depth
            waiting &= sizes >= 2 * self.leaf
            features, cuts = 0 * sizes, np.full(len(sizes), np.inf)
            while count := waiting.sum():
                own, places = np.flatnonzero(waiting[nodes]), waiting.cumsum() - 1
                drawn = _dealt(width, tried, count, random).T
                entries = rows[own], places[nodes[own]], whole.take(own, axis=1)
                features[waiting], cuts[waiting] = self._best(drawn, sizes[waiting], *entries)
                waiting &= (cuts == np.inf) & (tried < width)  # None varied, so more are drawn.
                tried = min(4 * tried, width)
            asks = cuts < np.inf
            firsts, going = 2 * asks.cumsum() - 2, np.flatnonzero(asks[nodes])
            jumps = np.where(asks, firsts + np.arange(len(asks), 0, -1), 0)
            levels.append((features, cuts, jumps, (totals[1:] / (totals[0] + self.ridge)).T))
            rows, nodes, sums = rows[going], nodes[going], sums.take(going, axis=1)
            nodes = firsts[nodes] + (self.cells[features[nodes] * length + rows] > cuts[nodes])
        return Trees.of(levels)

    def _best(self, drawn: Ints, sizes: Ints, rows: Ints, nodes: Ints, whole: Ints) -> Any:
        """Each node's feature and cut. A key holds node, value and entry, so one sort does all."""
        count, length, each = len(rows), self.shape[0], np.arange(len(sizes))
        own, starts = each.repeat(sizes), sizes.cumsum() - sizes  # Of the entries once sorted.
        weights, ridge = np.bincount(nodes, whole[0]).astype(np.int64), self.ridge * _UNIT
        before, after = (weights.cumsum() - weights - ridge)[own], (weights.cumsum() + ridge)[own]
        low, high = count.bit_length(), 63 - len(sizes).bit_length()
        tags, lost = (nodes << high) + (1 << high - 1) + np.arange(count), max(0, low + 32 - high)
        gains, orders = np.zeros((len(drawn), count), "f4"), np.empty((len(drawn), count), "i4")
        for some in strips(5 * count, len(drawn)):  # Five arrays of a strip are in use at once.
            ranks = self.ranks.take((drawn[some] * length).take(nodes, axis=1) + rows) >> lost
            keys = (ranks.astype(np.int64) << low) + tags
            keys.sort()
            orders[some] = order = keys & (1 << low) - 1
            keys >>= low
            left, *targets = (row.take(order).cumsum(axis=1) for row in whole)
            gain = sum(np.square(target, dtype="f4") for target in targets) + 1
            gain /= np.multiply(left - before, after - left, dtype="f4") + 1
            gains[some, :-1] = gain[:, :-1] * (keys[:, 1:] != keys[:, :-1])
        below = np.arange(1, count + 1) - starts[own]
        best = gains.max(axis=0) * (np.minimum(below, sizes[own] - below) >= self.leaf)
        hits = np.flatnonzero(best == np.maximum.reduceat(best, starts)[own])
        at = hits[np.searchsorted(hits, starts)]
        slots = gains[:, at].argmax(axis=0)
        either_side = self.cells[drawn[slots, each] * length + rows[orders[slots, [at, at + 1]]]]
        return drawn[slots, each], np.where(best[at] > 0, either_side.mean(axis=0), np.inf)


class Binning:
    """Tries a few cuts of every feature. One sparse product sums the bins of a level's nodes.

    Rounds take turns with interleaved grids of cuts, which lie closer together in the tails.
    """

    def __init__(self, x: Floats, depth: int) -> None:
        from scipy.sparse import csc_array

        (count, width), self.depth, self.grids = x.shape, depth, []
        shares = np.sin(np.linspace(0, np.pi / 2, (_BINS - 1) * _GRIDS + 2)[1:-1]) ** 2
        self.cuts, self.bins = np.full((width, _BINS * _GRIDS), np.inf), np.empty(x.T.shape, "u1")
        for column, cuts, bins in zip(x.T, self.cuts, self.bins, strict=True):
            levels, codes, sizes = np.unique(column, return_inverse=True, return_counts=True)
            middles = np.append((levels[:-1] + levels[1:]) / 2, np.inf)
            cuts[: len(shares)] = middles[np.searchsorted(sizes.cumsum(), shares * count)]
            bins[:] = np.searchsorted(cuts, levels)[codes]
        for grid in range(_GRIDS):
            passed = (self.bins.T + _GRIDS - 1 - grid) // _GRIDS  # How many of this grid's cuts.
            cells = (passed * np.int32(width) + np.arange(-width, 0, dtype="i4"))[passed > 0]
            ends = np.append(0, np.count_nonzero(passed, axis=1).cumsum()).astype("i4")
            ones = np.ones(len(cells), "f4")
            self.grids.append(csc_array((ones, cells, ends), (_BINS * width, count)))

    def grow(self, sums: Floats, turn: int) -> tuple[Trees, Floats]:
        """From weights and weighted targets, each trees by samples; with the samples' values."""
        width, count, grid, levels = len(self.bins), sums.shape[2], turn % _GRIDS, list[Any]()
        nodes, rows = np.indices(sums.shape[1:])

        def above_cuts(spread: Floats) -> Floats:
            in_bins = (self.grids[grid] @ spread.reshape(count, -1)).reshape(_BINS, -1)
            above = np.tri(_BINS, dtype="f4").T @ in_bins
            return above.reshape(_BINS * width, -1).T.reshape(2, -1, _BINS * width).copy()

        totals, above = sums.sum(axis=2), above_cuts(sums.transpose(2, 0, 1))
        for level in range(1, self.depth + 1):
            size, sides = totals.shape[1], np.stack([totals[..., None] - above, above], axis=2)
            gains = (sides[1] ** 2 / (sides[0] + 1)).sum(axis=1)
            gains[:, -1] *= 1.0001  # The last cut parts nothing, and rounding is not to beat it.
            best, each = gains.argmax(axis=1), np.arange(size)
            bins, features = best // width * _GRIDS + grid, best % width
            levels.append((features, self.cuts[features, bins], each + size, np.zeros((size, 1))))
            goes = self.bins.take((features * count)[nodes] + rows) > bins[nodes]
            totals = sides[:, each, :, best].transpose(1, 0, 2).reshape(2, -1)
            if level < self.depth:  # One child's bins are the parent's less the other's.
                spread, places = np.zeros(count * 2 * size, "f4"), rows * (2 * size) + nodes
                spread[places], spread[places + size] = sums * goes
                right = above_cuts(spread)
                above = np.stack([above - right, right], axis=2).reshape(2, 2 * size, -1)
            nodes = 2 * nodes + goes
        values, none = totals[1] / (totals[0] + 1), np.zeros(totals.shape[1], int)
        return Trees.of([*levels, (none, none + np.inf, none, values[:, None])]), values[nodes]
