"""Many binary trees at once, a level at a time, so that few steps hold Python's lock."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import strips

_UNIT = 2**30  # Running sums are kept in whole numbers, which NumPy adds up ten times as fast.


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


class Entries(NamedTuple):
    """An entry is one sample in one tree."""

    rows: Ints
    nodes: Ints  # Counted from 0 within a level, so at first the trees.
    sums: Any  # A row of weights, and then one of weighted values for each target.

    def within(self, wanted: Bools) -> "Entries":
        """Those of some nodes, which are counted afresh."""
        kept, numbers = np.flatnonzero(wanted[self.nodes]), wanted.cumsum() - 1
        return Entries(self.rows[kept], numbers[self.nodes[kept]], self.sums.take(kept, axis=1))


class Sorting:
    """Tries every cut of `tried` features drawn for each node, by least squares (Breiman, 2001).

    Values are told apart as 32-bit floats. Targets are to be of about size 1, and the weights are
    to total under 2^23. `ridge` is added to each node's weight, which shrinks its value.
    """

    def __init__(self, x: Floats, tried: int, depth: int | None, leaf: int, ridge: int = 0) -> None:
        self.cells, (self.length, self.width) = x.ravel("F"), x.shape
        self.tried, self.depth, self.leaf, self.ridge = tried, depth, leaf, ridge
        # Whole numbers in the order of the values. Adding 0 turns -0 into 0.
        bits = np.add(self.cells.clip(-1e38, 1e38), 0, dtype=np.float32).view(np.int32)
        self.ranks = bits ^ (bits >> 31 & 0x7FFFFFFF)

    def grow(self, entries: Entries, random: np.random.Generator) -> Trees:
        levels = list[Any]()
        while len(entries.rows):
            totals = np.array([np.bincount(entries.nodes, row) for row in entries.sums], float)
            features, cuts = np.zeros(totals.shape[1], int), np.full(totals.shape[1], np.inf)
            if len(levels) != self.depth:
                self._ask(_centred(entries, totals), features, cuts, random)
            asks = cuts < np.inf
            to_next_level, firsts = np.arange(len(asks), 0, -1), 2 * asks.cumsum() - 2
            values = (totals[1:] / (totals[0] + self.ridge)).T
            levels.append((features, cuts, np.where(asks, to_next_level + firsts, 0), values))
            rows, nodes, sums = entries.within(asks)
            above = self.cells[features[asks][nodes] * self.length + rows] > cuts[asks][nodes]
            entries = Entries(rows, 2 * nodes + above, sums)
        return Trees.of(levels)

    def _ask(
        self, level: Entries, features: Ints, cuts: Floats, random: np.random.Generator
    ) -> None:
        """Fills in the question of each node that is mixed and large enough."""
        sizes, waiting, tried = np.bincount(level.nodes), np.zeros(len(cuts), bool), self.tried
        waiting[level.nodes[level.sums[1:].any(axis=0)]] = True
        waiting &= sizes >= 2 * self.leaf
        while waiting.any():
            drawn = _dealt(self.width, tried, int(waiting.sum()), random).T
            features[waiting], cuts[waiting] = self._best(
                level.within(waiting), sizes[waiting], drawn
            )
            waiting &= (cuts == np.inf) & (tried < self.width)  # None varied, so more are drawn.
            tried = min(4 * tried, self.width)

    def _best(self, entries: Entries, sizes: Ints, drawn: Ints) -> tuple[Ints, Floats]:
        """Each node's feature and cut. Of features that are equally good, the first drawn wins."""
        gains, orders = self._gains(entries, sizes, drawn)
        each, starts = np.arange(len(sizes)), sizes.cumsum() - sizes
        tops = np.maximum.reduceat(gains, starts, axis=1)
        hands = (tops >= tops.max(axis=0) * 0.9999).argmax(axis=0)  # Sums drift by rounding.
        top = tops[hands, each]
        own_gains = gains[hands.repeat(sizes), np.arange(gains.shape[1])]
        hits = np.flatnonzero(own_gains == top.repeat(sizes))
        at, features = hits[np.searchsorted(hits, starts)], drawn[hands, each]
        either_side = self.cells[features * self.length + entries.rows[orders[hands, [at, at + 1]]]]
        return features, np.where(top > 0, either_side.mean(axis=0), np.inf)

    def _gains(self, entries: Entries, sizes: Ints, drawn: Ints) -> tuple[Floats, Ints]:
        """For each row of `drawn`: the gain of a cut after each entry once sorted, and that order.

        Within a node it goes with (the centred sum below)² / (weight below * weight above).
        """
        count, ridge = len(entries.rows), self.ridge * _UNIT
        weights = np.bincount(entries.nodes, entries.sums[0]).astype(np.int64)
        before = (weights.cumsum() - weights - ridge).repeat(sizes)
        after = (weights.cumsum() + ridge).repeat(sizes)
        above = sizes.cumsum().repeat(sizes) - np.arange(1, count + 1)
        roomy = np.minimum(above, sizes.repeat(sizes) - above) >= self.leaf
        gains, orders = np.zeros((len(drawn), count), "f4"), np.empty((len(drawn), count), "i4")
        for some in strips(5 * count, len(drawn)):  # Five arrays of a strip are in use at once.
            cells = (drawn[some] * self.length).take(entries.nodes, axis=1) + entries.rows
            order, differs = _sorted(entries.nodes, len(sizes), self.ranks.take(cells))
            weight, *targets = (row.take(order).cumsum(axis=1) for row in entries.sums)
            gain = sum(np.square(target, dtype="f4") for target in targets) + 1
            gain /= np.multiply(weight - before, after - weight, dtype="f4") + 1
            gains[some, :-1], orders[some] = gain[:, :-1] * (differs & roomy[:-1]), order
        return gains, orders


def _centred(entries: Entries, totals: Floats) -> Entries:
    """In whole numbers, with targets whose running sums return to 0 at the end of each node."""
    means = totals / totals[0]
    means[0] = 0
    sums = entries.sums - entries.sums[0] * means.take(entries.nodes, axis=1)
    return entries._replace(sums=(sums * _UNIT).astype(np.int64))


def _sorted(nodes: Ints, node_count: int, ranks: Ints) -> tuple[Ints, Bools]:
    """Each row's order by node and then by rank, and where an entry differs from the next.

    Node, rank and position share the 63 bits of one key, which sorts far sooner than `lexsort`.
    That is exact up to 65,535 entries, and so for any forest. More can cost ranks their last bits.
    """
    low, high = len(nodes).bit_length(), 63 - node_count.bit_length()
    keys = (ranks >> max(0, low + 32 - high)).astype(np.int64) << low
    keys += (nodes << high) + (1 << high - 1) + np.arange(len(nodes))  # Ranks can be negative.
    keys.sort()
    order = keys & (1 << low) - 1
    keys >>= low
    return order, keys[:, 1:] != keys[:, :-1]
