"""Hierarchies of many points without a distance matrix.

Ward's linkage, and the average linkage of unit vectors, depend only on each cluster's mean and
size. Under both, two clusters that are each other's nearest can be merged whatever happens
elsewhere. So all such pairs are merged in one round, and neighbours come from matrix products.
"""

import numpy as np

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.tree import by_height
from mlstudio.core.work import report, run_tasks

_FAR = 1e200  # Not infinite, which would turn to NaN in a product.
_BLOCK_CELLS = 1_000_000


class _Forest:
    """The clusters that are left. A merged pair lives on in the first one's slot."""

    def __init__(self, x: Floats, ward: bool) -> None:
        self.ward = ward
        self.merges: list[Floats] = []
        self.heights = np.zeros(2 * len(x) - 1)  # By node.
        self.node_count = len(x)
        self.nodes = np.arange(len(x))
        self.sizes = np.ones(len(x))
        self.alive = np.ones(len(x), bool)
        self.nearest = np.full(len(x), -1)  # -1 while it is not known.
        # Each mean, then two columns that make one product give the squared distances.
        self.rows = np.column_stack([x, self._offsets(x), np.ones(len(x))])

    def _offsets(self, means: Floats) -> Floats:
        return np.einsum("ij,ij->i", means, means) if self.ward else np.ones(len(means))

    def look_around(self, slots: Ints) -> None:
        own = self.rows[slots]
        costs = np.column_stack([-2 * own[:, :-2], own[:, -1], own[:, -2]]) @ self.rows.T
        if self.ward:
            inverse = 1 / self.sizes
            for row, slot in zip(costs, slots, strict=True):
                row /= inverse + inverse[slot]
        costs[np.arange(len(slots)), slots] = np.inf
        self.nearest[slots] = costs.argmin(axis=1)

    def distances(self, a: Ints, b: Ints) -> Floats:
        one, other = self.rows[a, :-2], self.rows[b, :-2]
        if not self.ward:
            return 1 - np.einsum("ij,ij->i", one, other)
        squares = ((one - other) ** 2).sum(axis=1)
        return np.sqrt(2 * squares / (1 / self.sizes[a] + 1 / self.sizes[b]))

    def merge(self, a: Ints, b: Ints) -> None:
        sizes = self.sizes[a] + self.sizes[b]
        left, right = self.nodes[a], self.nodes[b]
        # Rounding must not put a merge below its own branches.
        heights = np.max([self.distances(a, b), self.heights[left], self.heights[right]], axis=0)
        self.merges.append(np.column_stack([left, right, heights, sizes]))
        self.nodes[a] = self.node_count + np.arange(len(a))
        self.heights[self.nodes[a]] = heights
        self.node_count += len(a)
        means = self.rows[a, :-2]
        means += (self.rows[b, :-2] - means) * (self.sizes[b] / sizes)[:, None]
        self.rows[a, :-2], self.rows[a, -2], self.sizes[a] = means, self._offsets(means), sizes
        self.rows[b, -2], self.alive[b] = _FAR, False
        merged = np.zeros(len(self.alive), bool)
        merged[a] = merged[b] = True
        self.nearest[merged | merged[self.nearest]] = -1

    def close_ranks(self, slots: Ints) -> Ints:
        """Drop the empty slots once they are many, and say where `slots` are then."""
        alive = self.alive
        if alive.mean() > 0.9:
            return slots
        moved = alive.cumsum() - 1
        self.nearest = np.where(self.nearest < 0, -1, moved[self.nearest])[alive]
        self.rows, self.nodes, self.sizes = self.rows[alive], self.nodes[alive], self.sizes[alive]
        self.alive = alive[alive]
        return moved[slots]


def mutual_linkage(x: Floats, ward: bool) -> Floats:
    """SciPy's linkage matrix: Ward's, or else average linkage at 1 − dot product."""
    forest = _Forest(x - x.mean(axis=0) if ward else x, ward)
    _merge_repeats(forest, x)
    asking: Ints = np.flatnonzero(forest.alive)
    while forest.node_count < len(forest.heights):
        asking = forest.close_ranks(asking)
        step = max(32, _BLOCK_CELLS // len(forest.rows))
        blocks = [asking[first : first + step] for first in range(0, len(asking), step)]
        if len(blocks) > 8:
            run_tasks(forest.look_around, blocks, f"Joining {forest.alive.sum():,} branches")
        else:
            report("Joining branches", forest.node_count / len(x) - 1)
            for block in blocks:
                forest.look_around(block)
        asking = _merge_mutual(forest)
    return by_height(np.concatenate(forest.merges))


def _merge_mutual(forest: _Forest) -> Ints:
    """Merge what can be merged, and say whose neighbours must be found next."""
    nearest = forest.nearest
    known = np.flatnonzero(nearest >= 0)
    a = known[(nearest[nearest[known]] == known) & (known < nearest[known])]
    if not len(a) and (nearest[nearest[known]] >= 0).all():
        # Ties can point round in a ring, any link of which will do.
        a = known[[forest.distances(known, nearest[known]).argmin()]]
    forest.merge(a, nearest[a])
    # Asking only those that someone points at keeps a hub's followers from asking every round.
    wanted = nearest[nearest >= 0]
    return np.union1d(a, wanted[nearest[wanted] < 0])


def _merge_repeats(forest: _Forest, x: Floats) -> None:
    """Equal points would all name the same neighbour, and join it one in a round."""
    groups = np.unique(x, axis=0, return_inverse=True)[1].ravel()
    slots = np.argsort(groups, kind="stable")
    while True:
        sorted_groups = groups[slots]
        ranks = np.arange(len(slots)) - sorted_groups.searchsorted(sorted_groups)
        if not len(seconds := np.flatnonzero(ranks % 2)):
            return
        forest.merge(slots[seconds - 1], slots[seconds])
        slots = np.delete(slots, seconds)
