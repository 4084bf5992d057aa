"""A hierarchy, laid out for drawing and cutting."""

from dataclasses import dataclass

import numpy as np

from mlstudio.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered leaves first, then merges in the order in which they were made."""

    children: Ints  # Merges by two: the left node and the right.
    heights: Floats  # By merge. With centroid linkage they can go down.
    first: Ints  # By node: the place of its leftmost leaf.
    sizes: Ints  # By node.
    places: Floats  # By node: where its stem is drawn. Leaves stand at 0, 1, 2…

    @classmethod
    def of(cls, linkage: Floats, weights: Floats) -> "Tree":
        """From SciPy's linkage matrix. The branch with the lower mean weight goes left."""
        count = len(weights)
        pairs = linkage[:, :2].astype(int).tolist()
        sizes, totals = [1] * count, weights.tolist()
        for pair in pairs:
            pair.sort(key=lambda node: totals[node] / sizes[node])
            sizes.append(sizes[pair[0]] + sizes[pair[1]])
            totals.append(totals[pair[0]] + totals[pair[1]])
        first = [0] * len(sizes)
        for node in reversed(range(count, len(sizes))):
            left, right = pairs[node - count]
            first[left], first[right] = first[node], first[node] + sizes[left]
        places = [float(place) for place in first[:count]]
        for left, right in pairs:
            places.append((places[left] + places[right]) / 2)
        children = np.array(pairs, int).reshape(-1, 2)
        return cls(children, linkage[:, 2].copy(), *map(np.array, (first, sizes, places)))

    @property
    def leaf_count(self) -> int:
        return len(self.heights) + 1

    @property
    def order(self) -> Ints:
        """The leaves from left to right."""
        return np.argsort(self.first[: self.leaf_count])

    @property
    def inversions(self) -> int:
        """How many merges lie lower than one of the two branches that they join."""
        below = self._node_heights()[self.children].max(axis=1)
        return int((self.heights < below * (1 - 1e-9)).sum())

    def span(self, node: int) -> slice:
        """The places of a node's leaves."""
        return slice(int(self.first[node]), int(self.first[node] + self.sizes[node]))

    def cut(self, k: int) -> Ints:
        """Each leaf's cluster once the last k − 1 merges are undone.

        Unlike a cut at a height, this gives k clusters despite ties and inversions. The larger
        part of a split keeps its number, so colours stay put while the cut moves.
        """
        by_place = np.zeros(self.leaf_count, np.int16)
        for number, (left, right) in enumerate(self.children[::-1][: k - 1], start=1):
            by_place[self.span(left if self.sizes[left] < self.sizes[right] else right)] = number
        return by_place[self.first[: self.leaf_count]]

    def count_at(self, height: float) -> int:
        """How many clusters there are when merging stops at the first merge above `height`."""
        return 1 + int((np.maximum.accumulate(self.heights) > height).sum())

    def cut_height(self, k: int) -> float:
        """Midway between the last merge that is kept and the first that is undone."""
        levels = np.maximum.accumulate(np.r_[0, self.heights, 1.06 * self.heights.max()])
        return float(levels[-k - 1] + levels[-k]) / 2

    def brackets(self) -> tuple[Floats, Floats]:
        """Places and heights, merges by four: the corners of each merge's bracket."""
        below = self._node_heights()[self.children]
        heights = np.column_stack([below[:, 0], self.heights, self.heights, below[:, 1]])
        return self.places[self.children].repeat(2, axis=1), heights

    def _node_heights(self) -> Floats:
        return np.concatenate([np.zeros(self.leaf_count), self.heights])


def by_height(linkage: Floats) -> Floats:
    """A linkage matrix with its merges sorted, lowest first, and its nodes numbered to match."""
    count = len(linkage) + 1
    order = np.argsort(linkage[:, 2], kind="stable")
    number = np.concatenate([np.arange(count), count + np.argsort(order)])
    return np.column_stack([number[linkage[order, :2].astype(int)], linkage[order, 2:]])
